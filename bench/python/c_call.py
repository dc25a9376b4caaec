"""A typed call of the package's own libdlrand, with its arguments ready: the speed of C."""

import ctypes
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import dlrand


class Tensor(ctypes.Structure):
    """DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Integer(ctypes.Structure):
    """A dlrand_param of the kind 1."""

    _fields_ = (("kind", ctypes.c_uint64), ("value", ctypes.c_int64))


def bind_typed_call(op: str, out: NDArray[np.float32]) -> Callable[[], object]:
    """For an op with the parameters 0 and 1, and a vector that outlives the result."""
    library = ctypes.CDLL(str(Path(dlrand.get_include()).with_name("lib") / "libdlrand.so.0"))
    context, key = ctypes.c_void_p(), ctypes.create_string_buffer(64)
    tensor = Tensor(out.ctypes.data, (1, 0), 1, (2, 32, 1, 0), (ctypes.c_int64 * 1)(out.size))
    arguments = (context, key, ctypes.byref(tensor), Integer(1, 0), Integer(1, 1), None, None)
    function = getattr(library, f"dlrand_{op}")
    if (
        library.dlrand_open(None, ctypes.byref(context), None)
        or library.dlrand_make_key(context, None, ctypes.c_uint64(42), key, None)
        or function(*arguments)
    ):
        raise RuntimeError(f"dlrand_{op} failed")
    return lambda: function(*arguments)
