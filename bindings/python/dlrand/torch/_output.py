"""The dtype, device and memory order of a result, by PyTorch's habits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._ops import Op, Shape

_CHANNELS_LAST_RANKS = {torch.channels_last: 4, torch.channels_last_3d: 5}


def default_dtype(op: Op, values: Sequence[Any]) -> torch.dtype | None:
    """The default dtype; with float tensors, the widest of theirs and float32; or the op's own."""
    if not op.is_differentiable or op.has_input or op.is_token_op:
        return None
    dtypes = [v.dtype for v in values if isinstance(v, Tensor) and v.is_floating_point()]
    if not dtypes:
        return torch.get_default_dtype()
    return torch.float64 if torch.float64 in dtypes else torch.float32


def device_of(*values: object) -> torch.device:
    """That of the first tensor off the host, if any is."""
    for value in values:
        if isinstance(value, Tensor) and value.device.type != "cpu":
            return value.device
    return torch.device("cpu")


def followed_device(model: Tensor | None, keys: Tensor, values: Sequence[Any]) -> Any:
    """Only a call with no tensor to follow, as `torch.randn` has none, takes the default: None."""
    if model is not None:
        return model.device
    found = device_of(keys, *values)
    is_followed = found.type != "cpu" or any(isinstance(each, Tensor) for each in values)
    return found if is_followed else None


def choose_device(given: Any, model: Tensor | None, keys: Tensor, values: Sequence[Any]) -> Any:
    followed = followed_device(model, keys, values) if given is None else None
    return torch.empty(0, device=given).device if followed is None else followed  # With its index.


def _order_of(tensor: Tensor) -> list[int] | None:
    if tensor.is_contiguous() or any(stride == 0 for stride in tensor.stride()):
        return None
    # By insertion, since torch.compile cannot sort symbolic strides.
    order: list[int] = []
    for axis in range(tensor.ndim):
        place = 0
        while place < axis and _is_slower(tensor, order[place], axis):
            place += 1
        order.insert(place, axis)
    return order


def _is_slower(tensor: Tensor, first: int, second: int) -> bool:
    if tensor.stride(first) == tensor.stride(second):
        return tensor.shape[second] == 1
    return tensor.stride(first) > tensor.stride(second)


def choose_order(memory_format: Any, model: object, shape: Shape) -> list[int] | None:
    """The axes from the slowest in memory; None for row-major order. `model` is `like` or x."""
    if memory_format is None or memory_format == torch.preserve_format:
        is_followed = isinstance(model, Tensor) and model.ndim == len(shape)
        return _order_of(model) if is_followed else None  # type: ignore[arg-type]
    if memory_format == torch.contiguous_format:
        return None
    if memory_format not in _CHANNELS_LAST_RANKS:
        raise TypeError(f"memory_format is {memory_format!r}; it must be a torch.memory_format")
    if len(shape) != (rank := _CHANNELS_LAST_RANKS[memory_format]):
        raise ValueError(f"shape is {shape}, but {memory_format} is for {rank} axes")
    return [0, *range(2, rank), 1]
