"""Reading lists and NumPy's arrays without changing a value."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

import numpy as np

HostArray: TypeAlias = "np.ndarray[Any, Any]"

_LISTS = (list, tuple, range)


def _has_mask(value: object, masked: type) -> bool:
    if not isinstance(value, (list, tuple)):
        return isinstance(value, masked)
    nests = any(issubclass(kind, (list, tuple, masked)) for kind in set(map(type, value)))
    return nests and any(_has_mask(item, masked) for item in value)


def refuse_mask(name: str, value: object) -> None:
    module = sys.modules.get("numpy.ma")  # No masked array exists until it is imported.
    if module and type(value) is not np.ndarray and _has_mask(value, module.MaskedArray):
        raise TypeError(
            f"{name} is a masked array, whose mask would be ignored; "
            "give its .filled(value) or its .compressed()"
        )


def _as_numpy(name: str, value: object) -> HostArray:
    if type(value) is np.ndarray:
        return value
    refuse_mask(name, value)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def number_array(name: str, value: object) -> HostArray:
    """Numbers in a layout that a DLTensor can describe. It may share the value's memory."""
    array = _as_numpy(name, value)
    if array.dtype.kind in "OSU":
        raise TypeError(f"{name} is {value!r:.80}; it must be a number or an array of numbers")
    if array.dtype.isnative and array.flags.aligned:  # A packed record's field is not aligned.
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _are_integers(items: HostArray) -> bool:
    return all(issubclass(kind, (int, np.integer)) for kind in set(map(type, items.flat)))


def integer_array(name: str, value: object, wraps: bool = False) -> HostArray:
    """A list's integers stay exact, where NumPy would make floats of [1, 2**63] or of [].

    With `wraps` they count mod 2^64.
    """
    array = _as_numpy(name, value)
    if not isinstance(value, _LISTS) or array.dtype.kind not in "fO":
        return number_array(name, array)
    items = np.array(value, dtype=object)
    if not _are_integers(items):
        return number_array(name, value)
    integers = [int(item) for item in items.flat]
    least, most = min(integers, default=0), max(integers, default=0)
    if least < -(2**63) or most >= 2**64:
        raise ValueError(f"{name} goes from {least} to {most}; each must be from -2^63 to 2^64 - 1")
    if least < 0 and most >= 2**63 and not wraps:
        raise ValueError(f"{name} goes from {least} to {most}, which no one dtype holds")
    words = np.array([each % 2**64 for each in integers], np.uint64).reshape(items.shape)
    return words if most >= 2**63 else words.view(np.int64)


def item_array(name: str, value: object) -> HostArray:
    """Values of any kind. A list that NumPy's default dtype would alter becomes one of objects."""
    if not isinstance(value, _LISTS):
        array = _as_numpy(name, value)
        if array.ndim == 0 and array.dtype.kind in "OSU":
            raise TypeError(f"{name} is a {type(value).__name__}; it must be a list or an array")
        return array
    try:
        array = _as_numpy(name, value)
    except ValueError:  # Its items are lists of several lengths.
        return np.fromiter(value, object)
    if array.dtype.kind not in "fcSU" or not array.size:
        return array
    items = np.array(value, dtype=object)
    if _are_integers(items):
        return items.astype(np.uint64) if items.min() >= 0 else items
    is_altered = (array.astype(object) != items) & (array == array)
    return items if is_altered.any() else array
