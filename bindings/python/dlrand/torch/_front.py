"""From a sampler's arguments to the custom op's. torch.compile traces this file."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._compile import _disable_dynamo

from .. import _arrays, _host, _items, _ops
from .._arrays import Array
from .._core import Key, Rng, UnsupportedError
from .._draw import as_array
from .._key_batch import SECRET, KeyBatch, key_data
from .._ops import OPS, Op, Param, Shape
from .._samplers import Samplers
from . import _eager, _stateful, _tokens
from ._dtensor import is_dtensor, like_whole, local_offset, local_part
from ._op import (
    Arguments,
    Number,
    apply,
    fill,
    refuse_meta_inputs,
    spread,
    update,
    varies,
)
from ._output import choose_device, choose_order, default_dtype, device_of, followed_device

Keys = Tensor | Key | KeyBatch
Source = Keys | Rng

_OPTIONS = (*_ops.COMMON_OPTIONS, "out", "like", "device", "memory_format")
_NO_KEY = torch.zeros(2, dtype=torch.uint64, device="cpu")


def is_secret_tensor(key: Tensor) -> bool:
    return key.dtype == torch.uint32 and key.ndim > 0 and key.shape[-1] == 8


@_disable_dynamo
def _secret_words(key: Key | KeyBatch) -> Tensor:
    if _stateful.is_traced():
        raise UnsupportedError(
            "the graph would hold this secret key as a constant, and save it with the program; "
            "pass dlrand.torch.key(key) in as an argument"
        )
    return _from_host(key_data(key))


def read_keys(key: object) -> tuple[Tensor, str]:
    if isinstance(key, Tensor):
        if is_secret_tensor(key):
            return key, SECRET
        if key.dtype != torch.uint64:
            raise TypeError(
                f"key has dtype {key.dtype}; a key tensor is uint64, or for a secret eight uint32"
            )
        if key.ndim == 0 or key.shape[-1] != 2:
            raise ValueError(f"key has shape {tuple(key.shape)}; its last axis must have 2 words")
        return key, "philox"
    if isinstance(key, (Key, KeyBatch)):
        words = _secret_words(key) if key.generator == SECRET else _from_host(key_data(key))
        return words, key.generator
    raise TypeError(f"key is a {type(key).__name__}; it must be a key tensor, a Key or a KeyBatch")


def _from_host(array: Array) -> Tensor:
    """A copy, since PyTorch takes no negative strides and no other byte order."""
    if isinstance(array, np.ndarray):
        return torch.from_numpy(array.astype(array.dtype.newbyteorder("="), order="C"))
    return torch.as_tensor(array)


def _read_items(name: str, value: object) -> Tensor:
    if isinstance(value, Tensor):
        return value
    array = _host.item_array(name, value)
    if array.dtype.kind in "OSUmM":
        raise TypeError(f"{name} has dtype {array.dtype}, which PyTorch lacks; use dlrand itself")
    return _from_host(array)


def _pick(items: object, axis: int, draw_indices: _items.DrawIndices) -> Tensor:
    tensor = _read_items("items", items)
    axis = _items.item_axis(tensor, axis)
    indices = draw_indices(tensor.shape[axis])
    device = device_of(tensor, indices)
    # Indexing by a tensor of no axes would read its value, which vmap and a device cannot.
    picked = tensor.to(device)[(*[slice(None)] * axis, indices.to(device)[None])]
    return picked.squeeze(axis)


def _as_real(value: Any) -> Any:
    """An op's float argument is compiled in, so a float that varies travels in a tensor."""
    if varies(value):
        return Number(torch.ones((), dtype=torch.float64, device="cpu") * value)
    return float(value)


def read_param(op: Op, param: Param, value: object) -> Array:
    if isinstance(value, torch.SymInt):
        return value
    if isinstance(value, torch.SymFloat):
        return _as_real(value)
    if _ops.is_scalar(param, value):
        scalar = _ops.as_scalar(param, value)
        if isinstance(scalar, float):
            return _as_real(scalar)
        if not isinstance(scalar, int) or -(2**63) <= scalar < 2**63:
            return scalar
        if not 0 < scalar < 2**64:
            raise ValueError(f"{param.name} is {scalar}; it must be from -2^63 to 2^64 - 1")
        if param.role == "word":  # It counts mod 2^64, and a device would wait for a tensor.
            return scalar - 2**64
        return torch.tensor(scalar, dtype=torch.uint64, device="cpu")
    if op.is_token_op and isinstance(value, list) and torch.compiler.is_dynamo_compiling():
        value = torch.tensor(value, dtype=None if param.is_integer else torch.float64, device="cpu")
    tensor = value if isinstance(value, Tensor) else _from_host(as_array(param, value))
    is_whole = not tensor.is_floating_point() and not tensor.is_complex()
    if is_whole and param.role == "real":
        return tensor.double()
    return tensor if op.is_differentiable else tensor.detach()


def _trim(keys: Tensor, least_rank: int) -> Tensor:
    """In PyTorch's convention, the last key axes of extent 1 stand for the run."""
    while keys.ndim - 1 > least_rank and keys.shape[-2] == 1:
        keys = keys.squeeze(-2)
    return keys


def _shape(given: object) -> Shape | None:
    if given is None:
        return None
    _ops.refuse_tensor_as_shape(given)
    return _ops.as_shape(given) if torch.compiler.is_compiling() else _ops.checked_shape(given)


def is_recorded(call: Arguments, out: Tensor | None) -> bool:
    tensors = call.tensors if out is None else [out, *call.tensors]
    return _eager.is_recorded() or any(
        type(each) not in _eager.BASE_TENSORS or _arrays.is_tracked(each) for each in tensors
    )


def _is_update(call: Arguments, out: Tensor) -> bool:
    """Whether it is a step on weights, which nothing differentiates or maps."""
    return (
        call.name == "stochastic_add"
        and out is call.first
        and not _eager.is_transformed()
        and not any(_arrays.is_tracked(each) for each in call.tensors)
        and all(type(each) in _eager.BASE_TENSORS for each in call.tensors)
    )


def _record(call: Arguments, out: Tensor | None, rng: Rng | None) -> Tensor:
    """What records it sees an update, or else a draw and a copy."""
    keyed = call if rng is None else _stateful.with_next_key(call, rng)
    if out is not None and _is_update(call, out):
        update(keyed)
        return out
    return apply(keyed) if out is None else out.copy_(apply(keyed))


def _refuse_layout(name: str, value: object) -> None:
    if isinstance(value, Tensor) and (value.is_nested or value.layout != torch.strided):
        kind = "nested" if value.is_nested else str(value.layout).removeprefix("torch.")
        raise TypeError(f"{name} is a {kind} tensor; it must be dense, or a jagged x, like or out")


def _draw_jagged(
    name: str, key: Source, whole: Array, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    """The values are those of the packed tensor, `whole.values()`."""
    if OPS[name].is_row_op or _has_batch(key):
        raise ValueError("a jagged tensor needs an elementwise sampler and one key")

    def packed(value: Array) -> Array:
        is_jagged = isinstance(value, Tensor) and value.layout == torch.jagged
        if is_jagged and value.shape != whole.shape:
            raise ValueError("jagged tensors in one call must have the same shape and offsets")
        return value.values() if is_jagged else value

    rest = {option: packed(value) for option, value in options.items()}
    result = _draw(name, key, None, [packed(value) for value in values], rest)
    if options.get("out") is not None:
        return whole  # type: ignore[no-any-return]
    lengths = whole.lengths(), whole._ragged_idx, whole._maybe_min_seqlen, whole._maybe_max_seqlen
    return torch.nested.nested_tensor_from_jagged(result, whole.offsets(), *lengths)


def _has_batch(key: Source) -> bool:
    return not isinstance(key, Rng) and read_keys(key)[0].ndim > 1


def _draw_shard(
    name: str, key: Source, whole: Array, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    """`whole` is the DTensor that gives the layout: the output, `like` or x."""
    op = OPS[name]
    if op.is_row_op or options.get("global_shape") is not None or _has_batch(key):
        raise ValueError("a DTensor needs an elementwise sampler, one key, and no global_shape")
    for param, value in zip(op.params, values, strict=True):
        if not is_dtensor(value) and _ops.has_axes(value):
            raise TypeError(f"beside a DTensor, {param.name} must be a number or a DTensor")
    local = [
        local_part(param.name, value, whole) if is_dtensor(value) else value
        for param, value in zip(op.params, values, strict=True)
    ]
    shard = {**options, "global_shape": tuple(whole.shape), "offset": local_offset(whole)}
    out = options.get("out")
    if out is not None:
        if _arrays.is_tracked(out):
            raise ValueError("out requires grad; fill a DTensor under torch.no_grad()")
        if op.is_differentiable and any(_arrays.is_tracked(each) for each in values):
            raise ValueError(
                "a parameter requires grad, which a DTensor as out would lose; "
                "leave out out, or use torch.no_grad()"
            )
        own = local[0] if op.has_input and out is values[0] else whole.to_local()
        _draw(name, key, None, local, {**shard, "out": own})
        _arrays.mark_changed(out)
        return whole  # type: ignore[no-any-return]
    shard |= {"like": whole.to_local(), "memory_format": torch.contiguous_format}
    return like_whole(_draw(name, key, None, local, shard), whole)


def _draw(
    name: str, key: Source, given_shape: object, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    op = OPS[name]
    _ops.check_options(op, options, _OPTIONS)
    shape, dtype = _shape(given_shape), _arrays.dtype_name(options.get("dtype"))
    if name == "shuffle":
        values = (x := _read_items("x", values[0]), values[1])
        if _items.has_unknown_dtype(x):
            arange = functools.partial(torch.arange, device=x.device)
            return _items.shuffle(_draw, key, shape, values, options, arange)
    if op.is_token_op and is_dtensor(values[0]):
        rows = _tokens.LocalRows(key, shape, values, options)
        return rows.distribute(_draw(name, rows.key, None, rows.values, rows.options))
    out = options.get("out")
    model = options.get("like") if out is None else out
    if model is not None and not isinstance(model, Tensor):
        raise TypeError(f"out or like is a {type(model).__name__}; it must be a Tensor")
    template: Array = values[0] if model is None and op.has_input else model
    if isinstance(template, Tensor) and template.layout == torch.jagged and shape is None:
        return _draw_jagged(name, key, template, values, options)
    _refuse_layout("out or like", model)
    for param, value in zip(op.params, values, strict=True):
        _refuse_layout(param.name, value)
    if model is not None:
        described = tuple(model.shape), _ops.dtype_of(model)
        shape, dtype = _ops.follow_model(op, shape, dtype, options, described)
    if is_dtensor(template):
        if shape is not None and shape != tuple(template.shape):
            raise ValueError(f"shape is {shape}, but it must be the DTensor's")
        return _draw_shard(name, key, template, values, options)
    if any(is_dtensor(value) for value in values):
        raise TypeError("a parameter is a DTensor, so the output must be one; give it as like=")

    rng = key if isinstance(key, Rng) else None
    keys, generator = (
        (_NO_KEY, rng.generator) if rng else read_keys(_NO_KEY if op.is_keyless else key)
    )
    params = [read_param(op, *pair) for pair in zip(op.params, values, strict=True)]
    unwrapped = [0.0 if isinstance(each, Number) else each for each in params]
    dtype = _ops.choose_dtype(op, dtype or _arrays.dtype_name(default_dtype(op, values)), unwrapped)
    extents = _ops.infer_shape(op, keys.shape[:-1], unwrapped) if shape is None else shape
    settings = _ops.read_settings(op, unwrapped, options)
    device = choose_device(options.get("device"), model, keys, values)
    if out is not None and (device != out.device or options.get("memory_format") is not None):
        raise TypeError("out has its own device and memory format; give no other")
    if op.is_keyless:  # It is never read, but a tensor on the host would keep it out of a graph.
        keys = torch.empty(0, dtype=torch.uint64, device=device)
    elif isinstance(key, Tensor):
        whole = settings.global_shape
        keys = _trim(keys, 0 if whole is None else len(extents) - op.event_rank - len(whole))
    if name == "shuffle":
        params[1] = _ops.axis_from_end(params[1], len(extents))
    call = Arguments(
        keys,
        *spread(params),
        name,
        generator,
        list(extents),
        getattr(torch, dtype),
        device,
        choose_order(options.get("memory_format"), template, extents),
        None if settings.global_shape is None else list(settings.global_shape),
        None if settings.offset is None else list(settings.offset),
        settings.flags,
        settings.check_flags,
    )
    if is_recorded(call, out):
        return _record(call, out, rng)
    refuse_meta_inputs(call)
    result, named = fill(call, out, rng), options.get("device")
    named = followed_device(model, keys, values) if named is None else named
    _eager.remember((name, key, given_shape, values, options), call, result, named)
    return result


@_disable_dynamo
def _draw_from_rng(
    name: str, rng: Rng, shape: object, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    _stateful.begin_draw(rng)
    return _draw(name, rng, shape, values, options)


def draw(
    name: str, key: Source, shape: object, values: tuple[Any, ...], options: Mapping[str, Any]
) -> Tensor:
    result = _eager.draw(name, key, shape, values, options)
    if result is not None:
        return result
    if isinstance(key, Rng):
        return _draw_from_rng(name, key, shape, values, options)
    return _draw(name, key, shape, values, options)


def _draw_scored(
    key: Source, shape: object, values: tuple[Any, ...], options: Mapping[str, Any]
) -> tuple[Tensor, Tensor]:
    return _tokens.draw_scored(draw, key, shape, values, options)


samplers: Samplers[Source, Tensor] = Samplers(draw, _pick, _draw_scored)
