"""Sources of values that reach other processes. test_workers.py runs this for each start method."""

import multiprocessing
import pickle
import sys

import numpy as np
import pytest

import dlrand

METHOD = sys.argv[1]


class Subclass(dlrand.Rng):
    pass


def draw(source):
    """One value, or the refusal."""
    try:
        if isinstance(source, np.random.Generator):
            return int(source.integers(2**62))
        if isinstance(source, dlrand.BitGenerator):
            return int(source.random_raw())
        return int(source.randint(high=2**31 - 1))
    except dlrand.KeyReuseError as error:
        return str(error)


def draw_shard(rng, rank):
    return rng.normal(4, global_shape=8, offset=4 * rank).tolist()


def restore_and_draw(saved):
    return draw(pickle.loads(saved))


def answer(pipe, function, arguments):
    pipe.send(function(*arguments))


def in_workers(function, *each):
    """One process for each tuple of arguments."""
    context = multiprocessing.get_context(METHOD)
    pipes = [context.Pipe() for _ in each]
    workers = [
        context.Process(target=answer, args=(pipe[1], function, arguments))
        for pipe, arguments in zip(pipes, each, strict=True)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0
    return [pipe[0].recv() for pipe in pipes]


def draw_all(sources):
    return [draw(source) for source in sources]


def seeded_sources():
    bits = dlrand.BitGenerator
    rngs = [dlrand.Rng(0), dlrand.Rng(0, "mt19937"), Subclass(0)]
    return [*rngs, bits(0), np.random.Generator(bits(0))]


def one_copy_of_a_seeded_stream_goes_on():
    dlrand.manual_seed(0)
    sources = [*seeded_sources(), dlrand.default_rng()]
    twins = [*seeded_sources(), dlrand.Rng(0)]
    assert draw_all(sources) == draw_all(twins)
    expected = draw_all(twins)
    results = in_workers(draw_all, (sources,), (sources,))
    for value, *outcomes in zip(expected, *results, draw_all(sources), strict=True):
        refusals = [each for each in outcomes if each != value]
        assert len(refusals) == 2
        assert all("spawn" in each and "fold_in" in each for each in refusals)


def what_is_right_stays_right():
    unseeded, children = dlrand.Rng(), dlrand.Rng(1).spawn(2)
    generators = np.random.Generator(dlrand.BitGenerator(1)).spawn(2)
    unseeded.bits()
    own = [
        ([unseeded, child, generator],)
        for child, generator in zip(children, generators, strict=True)
    ]
    first, second = in_workers(draw_all, *own)
    assert len({first[0], second[0], draw(unseeded)}) == 3
    assert [first[1], second[1]] == draw_all(dlrand.Rng(1).spawn(2))
    assert [first[2], second[2]] == draw_all(np.random.Generator(dlrand.BitGenerator(1)).spawn(2))

    rng = dlrand.Rng(2)
    shards = in_workers(draw_shard, (rng, 0), (rng, 1))
    assert shards[0] + shards[1] == dlrand.Rng(2).normal(8).tolist()

    saved = pickle.dumps(unseeded)
    assert in_workers(restore_and_draw, (saved,), (saved,)) == [draw(unseeded)] * 2


def draw_deterministically(rng):
    dlrand.use_deterministic_algorithms(True)
    with pytest.raises(dlrand.NondeterminismError, match="never seeded"):
        rng.bits()
    return True


class Dataset:
    def __init__(self, rng):
        self.rng = rng

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return int(self.rng.bits())


def a_data_loader_never_repeats_silently():
    from torch.utils.data import DataLoader

    def load(rng):
        loader = DataLoader(Dataset(rng), None, num_workers=2, multiprocessing_context=METHOD)
        return [*loader]

    with pytest.raises(dlrand.KeyReuseError, match="spawn.*fold_in"):
        load(dlrand.Rng(0))
    assert len(set(load(dlrand.Rng()))) == 4


if __name__ == "__main__":
    if sys.argv[2:] == ["loader"]:
        a_data_loader_never_repeats_silently()
    else:
        one_copy_of_a_seeded_stream_goes_on()
        what_is_right_stays_right()
        assert in_workers(draw_deterministically, (dlrand.Rng(),)) == [True]
    print("passed")
