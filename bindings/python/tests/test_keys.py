import copy
import pickle

import numpy as np
import pytest
from common import ROOT, assert_same
from hypothesis import given
from hypothesis import strategies as st

import dlrand

GENERATORS = st.sampled_from(["philox", "threefry", "nx", "xla"])
SEEDS = st.integers(-(2**63), 2**64 - 1)


@given(SEEDS, GENERATORS)
def test_every_form_of_a_key_comes_back(seed, generator):
    key = dlrand.key(seed, generator)
    forms = {
        dlrand.Key(str(key)),
        dlrand.Key(bytes(key)),
        eval(repr(key)),
        pickle.loads(pickle.dumps(key)),
        copy.deepcopy(key),
        dlrand.wrap_key(dlrand.key_data(key), generator),
        dlrand.wrap_key(dlrand.key_data(key).tolist(), generator),
        dlrand.wrap_key(dlrand.key_data(key).view(np.uint32), generator),
        dlrand.key([seed], generator)[0],
    }
    assert forms == {key}
    assert key != dlrand.key(seed ^ 1, generator)


def test_keys_cannot_change(key):
    keys = dlrand.split(key, 2)
    words = dlrand.key_data(keys)
    wrapped = dlrand.wrap_key(words)
    words[:] = 0
    assert wrapped == keys == dlrand.split(key, 2)
    for each in (key, keys):
        with pytest.raises(AttributeError):
            each.generator = "nx"


def test_a_batch_is_indexed_as_an_array_of_keys(key):
    keys = dlrand.split(key, (2, 3))
    flat = [dlrand.fold_in(key, i) for i in range(6)]
    assert list(keys.reshape(6)) == flat
    assert [keys[1, 2], keys[-1][0], keys[..., 1][1]] == [flat[5], flat[3], flat[4]]
    assert list(keys[0, ::-2]) == [flat[2], flat[0]]
    assert list(keys[[1, 0], [0, 1]]) == [flat[3], flat[1]]
    assert (len(keys), keys[:, None].shape) == (2, (2, 1, 3))
    assert {keys, pickle.loads(pickle.dumps(keys)), keys[:]} == {keys}
    assert keys != keys.reshape((3, 2))
    for index in (2, (0, 0, 0)):
        with pytest.raises(IndexError):
            keys[index]


def test_derivations_of_a_batch_equal_a_loop(key):
    keys = dlrand.split(key, 3)
    assert list(dlrand.split(keys, 4)) == [dlrand.split(each, 4) for each in keys]
    for data in (5, -1, 2**64 - 1, "naïve", b"\0\xff"):
        assert list(dlrand.fold_in(keys, data)) == [dlrand.fold_in(each, data) for each in keys]
    ids = [1, 2**32 + 1, 2**63]
    assert list(dlrand.fold_in(keys, ids)) == list(map(dlrand.fold_in, keys, ids))
    assert dlrand.fold_in(key, "é") == dlrand.fold_in(key, "é".encode())
    assert dlrand.fold_in(key, np.array(3)) == dlrand.fold_in(key, np.int8(3))
    assert dlrand.fold_in(key, []).shape == dlrand.split(key, 0).shape == (0,)


def test_what_the_first_release_stored_still_opens(key):
    stored = ROOT / "core/tests/vectors"
    assert dlrand.Key((stored / "key-v1.bin").read_bytes()) == key
    assert dlrand.Key((stored / "key-v1.txt").read_text()) == key
    with (ROOT / "bindings/python/tests/stored-v1.pickle").open("rb") as file:
        one, batch, rng = pickle.load(file)
    assert (one, batch) == (key, dlrand.split(key, (2, 3)))
    assert_same(rng.get_state(), np.fromfile(stored / "rng-state-v1.bin", np.uint8))
