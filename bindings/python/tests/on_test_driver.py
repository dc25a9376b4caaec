"""CUDA tensors, on the C tests' stand-in for the driver. test_devices.py runs this."""

import contextlib
import ctypes
import types

import numpy as np
import pytest
from common import CALLS, ROW, X, assert_same, converted, sampler_of
from producers import ExchangeProducer, Producer

import dlrand
from dlrand._core import fill_exchanged
from dlrand._ops import NO_CHECK

cuda, key = ctypes.CDLL("libcuda.so.1"), dlrand.key(42)


def made_by(function, *arguments):
    handle = ctypes.c_void_p()
    assert function(ctypes.byref(handle), *arguments) == 0
    return handle


def read(tensor):
    """The test driver's device memory is the host's."""
    data = ctypes.string_at(tensor.tensor.data, tensor.array.nbytes)
    return np.frombuffer(data, tensor.array.dtype).reshape(tensor.shape)


def on_gpu(array, kind=ExchangeProducer):
    address = made_by(cuda.cuMemAlloc_v2, ctypes.c_size_t(array.nbytes)).value
    ctypes.memmove(address, array.tobytes(), array.nbytes)
    return kind(array, address=address, device=(2, 1))


class PoolingProducer(Producer):
    """As CuPy: it allocates from a pool, and tells its stream only in CUDA's array interface."""

    pool = None

    @property
    def __cuda_array_interface__(self):
        return {"stream": ExchangeProducer.current_stream}

    def __array_namespace__(self):
        def empty(shape, dtype, device):
            return PoolingProducer(np.empty(shape, dtype), address=self.pool, device=device)

        return types.SimpleNamespace(empty=empty)


@contextlib.contextmanager
def capture(stream):
    """Gives a function that replays the graph. Any wait or allocation spoils a capture."""
    assert cuda.cuStreamBeginCapture_v2(stream, 0) == 0
    yield lambda: cuda.cuGraphLaunch(replay, stream) or cuda.cuStreamSynchronize(stream)
    graph = made_by(lambda result: cuda.cuStreamEndCapture(stream, result))
    replay = made_by(cuda.cuGraphInstantiateWithFlags, graph, ctypes.c_uint64(0))


def every_op_equals_the_cpu():
    for name, arguments in CALLS.items():
        expected = sampler_of(dlrand, name)(key, **arguments)
        assert_same(sampler_of(dlrand, name)(key, **arguments, backend="cuda"), expected)
        if expected.dtype == bool:
            continue
        for given in (arguments, converted(arguments, on_gpu)):
            out = on_gpu(np.zeros_like(expected))
            assert_same(read(sampler_of(dlrand, name)(key, **given, out=out)), expected)


def streams_are_told_to_the_producer(stream):
    out = on_gpu(ROW, Producer)
    dlrand.normal(key, out=out)
    assert out.streams == [1]
    dlrand.normal(key, out=out, stream=stream.value)
    assert out.streams == [1, stream.value]
    assert out.deletions == len(out.streams)
    std = on_gpu(ROW, Producer)
    dlrand.normal(key, out=on_gpu(ROW), std=std)
    assert std.streams[-1] == stream.value


def a_given_stream_is_the_only_one_that_a_producer_hears_of(stream):
    words, x, out = (on_gpu(each, Producer) for each in (dlrand.key_data(key), ROW, 0 * ROW))
    with capture(stream) as replay:
        dlrand.dropout(dlrand.wrap_key(words), x, out=out, stream=stream.value)
    assert words.streams == x.streams == out.streams == [stream.value]
    assert replay() == 0
    assert_same(read(out), dlrand.dropout(key, ROW))


def a_capture_on_the_current_stream_follows_device_keys(stream):
    words, out = on_gpu(dlrand.key_data(key)), on_gpu(np.zeros(6, np.float32))
    with capture(stream) as replay:
        dlrand.normal(dlrand.wrap_key(words), out=out)
        with pytest.raises(ValueError, match="each replay would repeat"):
            dlrand.Rng(1).normal(out=out)
    assert not read(out).any()
    ctypes.memmove(words.tensor.data, dlrand.key_data(dlrand.key(7)).tobytes(), 16)
    assert replay() == 0
    assert_same(read(out), dlrand.normal(dlrand.key(7), 6))


def a_capture_refuses_host_memory_and_goes_on(stream):
    keys, out = dlrand.wrap_key(on_gpu(dlrand.key_data(key))), on_gpu(X)
    host_out = {"out": X.copy(), "backend": "cuda:1", "stream": stream.value}
    with capture(stream):
        with pytest.raises(ValueError, match="key is in host memory.*move it to cuda:1"):
            dlrand.normal(dlrand.split(key, 4), out=out)
        with pytest.raises(ValueError, match="std is in host memory"):
            dlrand.normal(keys, out=out, std=ROW, check=False)
        with pytest.raises(ValueError, match="out is in host memory"):
            dlrand.normal(keys, **host_out)


def the_fast_path_enqueues_or_declines(stream):
    def fills(name, source, out, *params):
        return fill_exchanged(name, source, out, params, 0, None)

    words, x, out = on_gpu(dlrand.key_data(key)), on_gpu(X), on_gpu(0 * X)
    with capture(stream) as replay:
        assert fills("dropout", words, out, x, 0.3)
        assert not fills("dropout", key, out, x, 0.3)
        assert not fills("dropout", words, out, x, 1.3)
        assert not fills("dropout", words, out, ExchangeProducer(X), 0.3)
        assert not fills("normal", words, ExchangeProducer(0 * X), 0.0, 1.0)
    assert not read(out).any()
    assert replay() == 0
    assert_same(read(out), dlrand.dropout(key, X, 0.3))
    assert fills("normal", key, out, 0.0, 2.0)
    assert cuda.cuStreamSynchronize(stream) == 0
    assert_same(read(out), dlrand.normal(key, X.shape, std=2))


def the_fast_path_takes_batches_shards_tensors_and_scratch(stream):
    def scratch(_, size):
        sizes.append(size)
        return ExchangeProducer(np.empty(size, np.uint8), address=pool, device=(2, 1))

    def fills(name, words, out, params, *rest):
        return fill_exchanged(name, words, out, params, NO_CHECK, None, *rest)

    pool, sizes = made_by(cuda.cuMemAlloc_v2, ctypes.c_size_t(1 << 22)).value, []
    keys, secret = dlrand.split(key, len(X)), dlrand.secure_key()
    batch, weights = dlrand.key_data(keys), np.arange(1, 3000, dtype=np.float32)
    one, many, hidden = map(on_gpu, (dlrand.key_data(key), batch[:, None], dlrand.key_data(secret)))
    rows, noise, picks = on_gpu(0 * X), on_gpu(0 * X), on_gpu(np.zeros(900, np.int64))
    std, choice = on_gpu(ROW), (len(weights), on_gpu(weights), False)
    with capture(stream) as replay:
        assert fills("normal", many, rows, (0.0, std), None, 0, 99, 7, 1)
        assert fills("normal", hidden, noise, (0.0, 1.0))
        assert fills("choice", one, picks, choice, scratch)
        assert not fills("choice", one, picks, choice)
        assert not fills("normal", ExchangeProducer(batch), rows, (0.0, 1.0))
        assert not fills("normal", one, rows, (0.0, ExchangeProducer(ROW)))
        assert not fills("normal", many, rows, (0.0, 1.0), None, 0, None, None, 0)
        assert not fill_exchanged("normal", one, rows, (0.0, std), 0, None)  # It would wait.
    assert replay() == 0
    assert len(sizes) == 1
    assert_same(read(rows), dlrand.normal(keys, X.shape, std=ROW, global_shape=99, offset=7))
    assert_same(read(noise), dlrand.normal(secret, X.shape))
    assert_same(read(picks), dlrand.choice(key, len(weights), 900, p=weights, replace=False))


def scratch_comes_from_the_outputs_library(stream):
    weights, picks = np.arange(1, 3000, dtype=np.float32), np.zeros(900, np.int64)
    PoolingProducer.pool = made_by(cuda.cuMemAlloc_v2, ctypes.c_size_t(1 << 22)).value
    keys, out = dlrand.wrap_key(on_gpu(dlrand.key_data(key))), on_gpu(picks, PoolingProducer)
    bare, ordinary = on_gpu(picks, Producer), {"n": len(weights), "replace": False}
    arguments = {"p": on_gpu(weights), "check": False, "stream": stream.value, **ordinary}
    with capture(stream) as replay:
        dlrand.choice(keys, out=out, **arguments)
        with pytest.raises(ValueError, match="needs scratch from out's library"):
            dlrand.choice(keys, out=bare, **arguments)
    assert replay() == 0
    assert_same(read(out), dlrand.choice(key, shape=picks.shape, p=weights, **ordinary))


def managed_memory_is_filled_by_its_own_gpu():
    address = made_by(cuda.cuMemAllocManaged, ctypes.c_size_t(ROW.nbytes), 1).value
    out = Producer(ROW, address=address, device=(13, 1))
    dlrand.normal(key, out=out, std=on_gpu(ROW, Producer))  # cuda:0 could not read this std.
    assert_same(read(out), dlrand.normal(key, std=ROW))


def parameters_are_checked_wherever_they_are(stream):
    out, bad = on_gpu(ROW), on_gpu(-ROW)
    for std in (-ROW, bad):
        with pytest.raises(ValueError, match=r"index \(0\), std is -1"):
            dlrand.normal(key, out=out, std=std)
    assert_same(read(out), ROW)
    keys = dlrand.wrap_key(on_gpu(dlrand.key_data(key)))
    with capture(stream) as replay:
        with pytest.raises(ValueError, match="being captured.*check=False"):
            dlrand.normal(keys, out=out, std=bad)
        with pytest.raises(ValueError, match="each replay would repeat"):
            dlrand.normal(key, out=out)
        dlrand.normal(keys, out=out, std=bad, check=False)
    assert replay() == 0
    assert np.isnan(read(out)).all()
    with pytest.raises(ValueError, match="std is on device cuda:1"):
        dlrand.normal(key, out=ROW.copy(), std=out)


def a_fault_on_the_way_leaks_nothing():
    out, live, skipped = np.zeros(6, np.float32), cuda.test_driver_live_objects(), 0
    while not out.any():
        cuda.test_driver_fail(skipped, 700)
        with pytest.raises(dlrand.DeviceError, match="700"):
            dlrand.normal(key, out=out, std=ROW, backend="cuda")
        assert cuda.test_driver_fail(-1, 0)
        assert cuda.test_driver_live_objects() == live
        skipped += 1
    assert skipped > 5


assert cuda.cuInit(0) == 0
assert cuda.cuCtxPushCurrent_v2(made_by(cuda.cuDevicePrimaryCtxRetain, 1)) == 0
own_stream = made_by(cuda.cuStreamCreate, 1)
ExchangeProducer.current_stream = own_stream.value
every_op_equals_the_cpu()
streams_are_told_to_the_producer(own_stream)
a_given_stream_is_the_only_one_that_a_producer_hears_of(own_stream)
a_capture_on_the_current_stream_follows_device_keys(own_stream)
a_capture_refuses_host_memory_and_goes_on(own_stream)
the_fast_path_enqueues_or_declines(own_stream)
the_fast_path_takes_batches_shards_tensors_and_scratch(own_stream)
scratch_comes_from_the_outputs_library(own_stream)
managed_memory_is_filled_by_its_own_gpu()
parameters_are_checked_wherever_they_are(own_stream)
a_fault_on_the_way_leaks_nothing()
print("passed")
