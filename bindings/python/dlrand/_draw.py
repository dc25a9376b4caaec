"""Drawing into NumPy arrays and DLPack tensors."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _arrays, _core, _host, _items, _ops, _tokens
from ._arrays import Array, Borrowed
from ._call import Call, fill_on_device, named_backend
from ._core import Backend, Key
from ._key_batch import KeyBatch, naming_key
from ._ops import OPS, Op, Param, Scalar
from ._samplers import Samplers

Source = Key | KeyBatch | _core.Rng

_OPTIONS = frozenset(
    (*_ops.COMMON_OPTIONS, "out", "like", "backend", "stream", "_is_out_fresh")
    + ("index_origin", "index_strides", "run_length")
)


def as_array(param: Param, value: object) -> Array:
    """An array or a list, in a form that the library reads. A framework's tensor stays as it is."""
    if _arrays.is_tensor(value):
        return value
    if param.is_integer:
        return _host.integer_array(param.name, value, wraps=param.role == "word")
    array = _host.number_array(param.name, value)
    is_cast = array.dtype.kind in "biu" or array.dtype.char == "g"
    return array.astype(np.float64) if is_cast and param.role == "real" else array


def _read_param(op: Op, param: Param, value: object, stream: int | None) -> Borrowed | Scalar:
    if _ops.is_scalar(param, value):
        return _ops.as_scalar(param, value)
    if (op.is_differentiable or op.name == _tokens.SCORED) and _arrays.is_tracked(value):
        name = op.function
        other_way = "" if op.name == _ops.QUANTIZE else f"use dlrand.torch.{name}, or "
        raise ValueError(
            f"{param.name} requires grad, which dlrand.{name} would lose; {other_way}detach it"
        )
    return _arrays.borrow(param.name, as_array(param, value), stream)


def _read_source(source: object, stream: int | None) -> tuple[Key | _core.Rng, Borrowed | None]:
    if isinstance(source, (Key, _core.Rng)):
        return source, None
    if isinstance(source, KeyBatch):
        return naming_key(source.generator), _arrays.borrow("key", source._words, stream)
    raise TypeError(
        f"key is a {type(source).__name__}; it must be a Key, a KeyBatch or an Rng. "
        "dlrand.key makes one from a seed, and dlrand.wrap_key from words"
    )


def _read_backend(backend: object) -> Backend | None:
    if backend is None or isinstance(backend, Backend):
        return backend
    if isinstance(backend, str):
        return named_backend(backend)
    raise TypeError(f"backend is {backend!r}; it must be a name or a Backend")


def _tensor(value: Borrowed | Scalar) -> _core.Tensor | Scalar:
    return value.tensor if isinstance(value, Borrowed) else value


def _default_like(inputs: Sequence[Borrowed | Scalar]) -> Array:
    """The first input on a device, or else the first that is not NumPy's; or None."""
    tensors = [
        each
        for each in inputs
        if isinstance(each, Borrowed)
        and _arrays.is_tensor(each.array)
        and _arrays.can_allocate(each.array)
    ]
    return min(tensors, key=lambda each: not each.tensor.device).array if tensors else None


def _find_output(
    op: Op,
    given_shape: object,
    keys: Borrowed | None,
    params: Sequence[Borrowed | Scalar],
    options: Mapping[str, Any],
    stream: int | None,
) -> Borrowed:
    shape = None if given_shape is None else _ops.checked_shape(given_shape)
    dtype, like = _arrays.dtype_name(options.get("dtype")), options.get("like")
    out = None if options.get("out") is None else _arrays.borrow_output(options["out"], stream)
    if out or like is not None:
        model = (out or _arrays.borrow("like", like, stream)).tensor
        shape, dtype = _ops.follow_model(op, shape, dtype, options, (model.shape, model.dtype))
    tensors = [_tensor(value) for value in params]
    dtype = _ops.choose_dtype(op, dtype, tensors)
    if out:
        return out
    if shape is None:
        shape = _ops.infer_shape(op, keys.tensor.shape[:-1] if keys else (), tensors)
    like = _default_like((*params, keys)) if like is None else like
    return _arrays.borrow_output(_arrays.allocate(like, shape, dtype), stream)


def draw(
    name: str,
    source: Source | None,
    shape: object,
    values: Sequence[object],
    options: Mapping[str, Any],
) -> Array:
    op = OPS[name]
    _ops.check_options(op, options, _OPTIONS)
    if name == "shuffle":
        values = (_items.read_items("x", values[0]), values[1])
        if _items.has_unknown_dtype(values[0]):
            return _items.shuffle(draw, source, shape, values, options, np.arange)
    stream = options.get("stream")
    key, keys = _read_source(naming_key("philox") if op.is_keyless else source, stream)
    params = [_read_param(op, *pair, stream) for pair in zip(op.params, values, strict=True)]
    out = _find_output(op, shape, keys, params, options, stream)

    backend = _read_backend(options.get("backend"))
    if backend is None and out.tensor.device and out.tensor.device.startswith(("cuda", "opencl")):
        backend = named_backend(out.tensor.device)
    stream = out.stream if stream is None else stream
    out, keys = out.ready_on(stream), keys and keys.ready_on(stream)
    params = [each.ready_on(stream) if isinstance(each, Borrowed) else each for each in params]
    tensors = tuple(map(_tensor, params))
    settings = _ops.read_settings(op, tensors, options)
    if options.get("out") is None or options.get("_is_out_fresh"):
        settings = settings._replace(check_flags=settings.check_flags | _ops.DISPOSABLE_OUTPUT)
    call = Call(op, key, keys.tensor if keys else None, out.tensor, tensors, settings)
    if backend is None or backend.device.startswith("cpu"):
        call.fill(backend)
    else:
        # A producer that does not tell its stream would not know to wait for ours.
        unordered = any(
            isinstance(each, Borrowed) and each.stream is None for each in (out, keys, *params)
        )
        fill_on_device(call, out, backend, stream, unordered and options.get("stream") is None)
    if options.get("out") is not None:
        _arrays.mark_changed(out.array)
    return out.array


def _pick(items: object, axis: int, draw_indices: _items.DrawIndices) -> Array:
    if isinstance(items, range) and axis == 0 and max(abs(items.start), abs(items.stop)) < 2**62:
        return items.start + items.step * draw_indices(len(items))  # It may not fit in memory.
    return _items.pick(_items.read_items("items", items), axis, draw_indices)


def _draw_scored(
    source: Source, shape: object, values: Sequence[object], options: Mapping[str, Any]
) -> tuple[Array, Array]:
    pairs = draw(_tokens.SCORED, source, _tokens.shape_of_pairs(shape, options), values, options)
    return _tokens.split_pairs(pairs, _arrays.dtype_beside(pairs, "float32"))


fast_draw = functools.partial(_core.draw_or, draw)
samplers: Samplers[Source, Any] = Samplers(fast_draw, _pick, _draw_scored)
