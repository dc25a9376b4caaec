"""Just enough of libdlrand, through ctypes, to time its typed calls."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Work = Callable[[], object]


class Tensor(ctypes.Structure):
    """DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_ssize_t)),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Param(ctypes.Structure):
    """dlrand_param, with its value as bits."""

    _fields_ = (("kind", ctypes.c_uint64), ("value", ctypes.c_uint64))


def describe(array: Array) -> Tensor:
    code = {"i": 0, "u": 1, "f": 2}[array.dtype.kind]
    shape = (ctypes.c_ssize_t * array.ndim)(*array.shape)
    return Tensor(array.ctypes.data, (1, 0), array.ndim, (code, 8 * array.itemsize, 1, 0), shape)


def number(value: float) -> Param:
    if isinstance(value, int):
        return Param(1, value)
    return Param(3, int(np.float64(value).view(np.uint64)))


class Library:
    def __init__(self, path: str, generator: bytes = b"philox") -> None:
        self.functions = ctypes.CDLL(path)
        self.context = ctypes.c_void_p()
        self.key = ctypes.create_string_buffer(64)
        self.error = ctypes.create_string_buffer((1024).to_bytes(4, "little"), 1024)
        self.check(self.functions.dlrand_open(None, ctypes.byref(self.context), self.error))
        seed = ctypes.c_uint64(42)
        self.check(
            self.functions.dlrand_make_key(self.context, generator, seed, self.key, self.error)
        )

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.error.raw[8:].partition(b"\0")[0].decode())

    def call(self, op: str, out: Array, *given: Array | Param | int | None) -> Work:
        """Binds a typed call, whose arguments it keeps alive."""
        function = getattr(self.functions, f"dlrand_{op}")
        arguments = [
            ctypes.byref(describe(x)) if isinstance(x, np.ndarray) else x for x in (out, *given)
        ]

        def work() -> object:
            self.check(function(self.context, self.key, *arguments, None, self.error))
            return out, given

        return work
