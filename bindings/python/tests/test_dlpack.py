"""The rules of DLPack, against a producer of our own."""

import numpy as np
import pytest
from common import ROW, assert_same
from producers import IS_COPIED, READ_ONLY, ExchangeProducer, OldProducer, Producer

import dlrand

KINDS = [Producer, OldProducer, ExchangeProducer]


@pytest.mark.parametrize("kind", KINDS)
def test_a_tensor_is_filled_in_place_and_released_once(key, kind):
    out, std = kind(np.zeros((2, 6), np.float32)), kind(ROW, READ_ONLY)
    assert dlrand.normal(key, out=out, std=std) is out
    assert_same(out.array, dlrand.normal(key, (2, 6), std=ROW))
    assert (out.deletions, std.deletions) == (1, 1)
    assert out.streams == ([] if kind is ExchangeProducer else [None])


@pytest.mark.parametrize("kind", [Producer, ExchangeProducer])
@pytest.mark.parametrize(
    ("export", "error", "cause"),
    [
        ({"flags": READ_ONLY}, ValueError, "read-only"),
        ({"flags": IS_COPIED}, ValueError, "exported as a copy"),
        ({"major": 2}, BufferError, "DLPack 2"),
        ({"device": (7, 0)}, ValueError, "device type7:0"),
    ],
)
def test_a_refused_export_is_released_untouched(key, kind, export, error, cause):
    out, std = kind(np.zeros(6, np.float32), **export), kind(ROW)
    with pytest.raises(error, match=cause):
        dlrand.normal(key, out=out, std=std)
    assert not out.array.any()
    assert (out.deletions, std.deletions) == (max(len(out.streams), 1), 1)


def test_a_used_capsule_is_refused(key):
    class Stale(Producer):
        capsule = np.zeros(3).__dlpack__()

        def __dlpack__(self, **_):
            return self.capsule

    dlrand.normal(key, out=Stale(ROW))
    with pytest.raises(TypeError, match="not a fresh DLPack capsule"):
        dlrand.normal(key, out=Stale(ROW))


def test_an_unknown_library_gets_numpy_results_but_no_like(key):
    assert_same(dlrand.dropout(key, Producer(ROW)), dlrand.dropout(key, ROW))
    with pytest.raises(TypeError, match="cannot make a writable Producer"):
        dlrand.normal(key, like=Producer(ROW))
