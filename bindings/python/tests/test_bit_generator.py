import pickle

import numpy as np
import pytest
import scipy.stats
from common import assert_same

import dlrand


def generator(seed):
    return np.random.Generator(dlrand.BitGenerator(seed))


def test_it_reads_the_keys_bits_in_order(key):
    assert_same(dlrand.BitGenerator(key).random_raw(3000), dlrand.bits(key, 3000, dtype="uint64"))
    assert_same(generator(42).integers(2**32, size=3000, dtype="u4"), dlrand.bits(key, 3000))
    assert_same(generator(key).random(3000), dlrand.uniform(key, 3000, dtype="float64"))


def test_its_state_resumes_at_any_word(key):
    first, second = generator(key), generator(1)
    first.random(1025, dtype="float32")
    second.bit_generator.state = first.bit_generator.state
    third = pickle.loads(pickle.dumps(first))
    expected = first.normal(size=2000)
    assert_same(second.normal(size=2000), expected)
    assert_same(third.normal(size=2000), expected)


def test_scipy_and_spawning_follow_the_key(key):
    assert scipy.stats.kstest(scipy.stats.t(3).rvs(5000, generator(key)), "t", (3,)).pvalue > 0.01
    sobol = [scipy.stats.qmc.Sobol(2, seed=generator(seed)).random(4) for seed in (1, 1, 2)]
    assert (sobol[0] == sobol[1]).all()
    assert (sobol[0] != sobol[2]).all()
    assert len({child.random() for seed in (1, 2) for child in generator(seed).spawn(3)}) == 6


def test_a_bad_state_changes_nothing(key):
    bits = dlrand.BitGenerator(key)
    good = bits.state
    for change in ({"position": -1}, {"key": "philox:1"}, {"key": str(dlrand.key(1, "nx"))}):
        with pytest.raises(ValueError, match="position|key"):
            bits.state = {**good, "state": good["state"] | change}
    with pytest.raises(ValueError, match="not a dlrand"):
        bits.state = np.random.PCG64(1).state
    assert bits.state == good
