"""From a sampler's arguments to the custom op's. torch.compile traces this file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _arrays, _host, _items, _ops
from .._arrays import Array
from .._core import Key
from .._draw import as_array
from .._key_batch import KeyBatch, key_data
from .._ops import OPS, Op, Param, Shape
from .._samplers import Samplers
from ._dtensor import is_dtensor, local_offset
from ._op import Arguments, apply, fill, spread

Keys = Tensor | Key | KeyBatch

_OPTIONS = (*_ops.COMMON_OPTIONS, "out", "like")


def read_keys(key: object) -> tuple[Tensor, str]:
    if isinstance(key, Tensor):
        if key.dtype != torch.uint64:
            raise TypeError(f"key has dtype {key.dtype}; a key tensor is uint64")
        if key.ndim == 0 or key.shape[-1] != 2:
            raise ValueError(f"key has shape {tuple(key.shape)}; its last axis must have 2 words")
        return key, "philox"
    if isinstance(key, (Key, KeyBatch)):
        return torch.as_tensor(key_data(key)), key.generator
    raise TypeError(f"key is a {type(key).__name__}; it must be a key tensor, a Key or a KeyBatch")


def _from_host(array: Array) -> Tensor:
    """A copy, since PyTorch takes no negative strides and no other byte order."""
    if isinstance(array, np.ndarray):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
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


def read_param(op: Op, param: Param, value: object) -> Array:
    if isinstance(value, torch.SymInt | torch.SymFloat):
        return value
    if _ops.is_scalar(param, value):
        scalar = _ops.as_scalar(param, value)
        if not isinstance(scalar, int) or -(2**63) <= scalar < 2**63:
            return scalar
        if not 0 < scalar < 2**64:
            raise ValueError(f"{param.name} is {scalar}; it must be from -2^63 to 2^64 - 1")
        return torch.tensor(scalar, dtype=torch.uint64)
    tensor = value if isinstance(value, Tensor) else _from_host(as_array(param, value))
    is_whole = not tensor.is_floating_point() and not tensor.is_complex()
    if is_whole and not param.is_integer and param.name != "x":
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


def _fill(call: Arguments, out: Tensor) -> Tensor:
    """Straight into `out`, unless something is recording: it then sees a draw and a copy."""
    is_recorded = (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or any(type(each) not in (Tensor, torch.nn.Parameter) for each in (out, call.keys))
        or any(_arrays.is_tracked(each) for each in (out, *call[1:5]))
    )
    return out.copy_(apply(call)) if is_recorded else fill(call, out)


def _draw_shard(
    name: str, key: Keys, whole: Array, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    """`whole` is the DTensor that gives the layout: the output, `like` or x."""
    op = OPS[name]
    if op.is_over_rows or options.get("global_shape") is not None or read_keys(key)[0].ndim > 1:
        raise ValueError("a DTensor needs an elementwise sampler, one key, and no global_shape")
    for param, value in zip(op.params, values, strict=True):
        is_shard = is_dtensor(value)
        if is_shard and (value.shape, value.placements) != (whole.shape, whole.placements):
            raise ValueError(f"{param.name} must have the output's shape and placements")
        if not is_shard and _ops.has_axes(value):
            raise TypeError(f"beside a DTensor, {param.name} must be a number or a DTensor")
    local = [value.to_local() if is_dtensor(value) else value for value in values]
    shard = {**options, "global_shape": tuple(whole.shape), "offset": local_offset(whole)}
    out = options.get("out")
    if out is not None:
        if _arrays.is_tracked(out):
            raise ValueError("out requires grad; fill a DTensor under torch.no_grad()")
        _draw(name, key, None, local, {**shard, "out": whole.to_local()})
        _arrays.mark_changed(out)
        return whole  # type: ignore[no-any-return]
    result = _draw(name, key, None, local, {**shard, "like": whole.to_local()})
    return type(whole).from_local(  # type: ignore[no-any-return]
        result, whole.device_mesh, whole.placements, shape=whole.shape, stride=_strides(whole.shape)
    )


def _strides(shape: Sequence[int]) -> tuple[int, ...]:
    return torch.empty(shape, device="meta").stride()


def _draw(
    name: str, key: Keys, given_shape: object, values: Sequence[Any], options: Mapping[str, Any]
) -> Tensor:
    op = OPS[name]
    _ops.check_options(op, options, _OPTIONS)
    shape, dtype = _shape(given_shape), _arrays.dtype_name(options.get("dtype"))
    if name == "shuffle":
        values = (x := _read_items("x", values[0]), values[1])
        if _items.has_foreign_dtype(x):
            return _items.shuffle(  # type: ignore[no-any-return]
                x,
                shape,
                options,
                lambda count: torch.arange(count, device=x.device),
                lambda places, extents, rest: _draw(name, key, extents, (places, values[1]), rest),
            )
    out = options.get("out")
    model = options.get("like") if out is None else out
    if model is not None:
        if not isinstance(model, Tensor):
            raise TypeError(f"out or like is a {type(model).__name__}; it must be a Tensor")
        described = tuple(model.shape), str(model.dtype).removeprefix("torch.")
        shape, dtype = _ops.follow_model(op, shape, dtype, options, described)
    layout: Array = values[0] if model is None and op.has_input else model
    if is_dtensor(layout):
        if shape is not None and shape != tuple(layout.shape):
            raise ValueError(f"shape is {shape}, but it must be the DTensor's")
        return _draw_shard(name, key, layout, values, options)

    keys, generator = read_keys(key)
    params = [read_param(op, *pair) for pair in zip(op.params, values, strict=True)]
    dtype = _ops.choose_dtype(op, dtype, params)
    extents = _ops.infer_shape(op, keys.shape[:-1], params) if shape is None else shape
    settings = _ops.read_settings(op, params, options)
    if isinstance(key, Tensor):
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
        device_of(keys, *params) if model is None else model.device,
        None if settings.global_shape is None else list(settings.global_shape),
        None if settings.offset is None else list(settings.offset),
        settings.flags,
        settings.check_flags,
    )
    return apply(call) if out is None else _fill(call, out)


def device_of(*values: object) -> torch.device:
    """That of the first tensor off the host, if any is."""
    for value in values:
        if isinstance(value, Tensor) and value.device.type != "cpu":
            return value.device
    return torch.device("cpu")


samplers: Samplers[Keys, Tensor] = Samplers(_draw, _pick)
