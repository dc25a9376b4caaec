"""Moving values of any kind, by indices that the library draws."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _host
from ._arrays import Array, is_tensor
from ._ops import DTYPES, checked_shape, dtype_of

R = TypeVar("R")
DrawIndices = Callable[[int], Array]
"""Gives indices below its argument."""


def read_items(name: str, value: object) -> Array:
    """A framework's tensor stays as it is."""
    return value if is_tensor(value) else _host.item_array(name, value)


def item_axis(items: Array, axis: int) -> int:
    if not -items.ndim <= operator.index(axis) < items.ndim:
        raise ValueError(f"axis is {axis}, but items has shape {tuple(items.shape)}")
    return axis % items.ndim  # type: ignore[no-any-return]


def pick(items: Array, axis: int, draw_indices: DrawIndices) -> Array:
    """The indices' axes take the place of `axis`."""
    axis = item_axis(items, axis)
    return items[(*[slice(None)] * axis, draw_indices(items.shape[axis]))]


def has_unknown_dtype(x: Array) -> bool:
    """Whether it is one that the library cannot move, such as a complex number or a date."""
    return hasattr(x, "reshape") and dtype_of(x) not in DTYPES


def shuffle(
    draw: Callable[..., R],
    key: object,
    shape: object,
    values: Sequence[Any],
    options: Mapping[str, Any],
    arange: Callable[[int], Array],
) -> R:
    """Has a front end's `draw` shuffle the places of x's elements, and reads x there."""
    (x, axis), out = values, options.get("out")
    if options.get("dtype") is not None or options.get("like") is not None:
        raise TypeError(f"x has dtype {x.dtype}, so shuffle takes no dtype or like")
    if out is not None:
        if getattr(out, "dtype", None) != x.dtype:
            raise TypeError(f"x has dtype {x.dtype}, so out must be an array of that")
        if shape is not None and (shape := checked_shape(shape)) != tuple(out.shape):
            raise ValueError(f"shape is {shape}, but out has shape {tuple(out.shape)}")
        if isinstance(out, np.ndarray) and not out.flags.writeable:
            raise ValueError("out is read-only")
        shape = tuple(out.shape)
    rest = {name: value for name, value in options.items() if name != "out"}
    places = arange(math.prod(x.shape)).reshape(x.shape)
    moved: R = x.reshape(-1)[draw("shuffle", key, shape, (places, axis), rest)]
    if out is None:
        return moved
    out[...] = moved
    return out  # type: ignore[no-any-return]
