"""A DLPack producer that owes nothing to any framework, and counts what is done to it."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint32, c_uint64, c_void_p

READ_ONLY, IS_COPIED = 1, 2
Deleter = ctypes.CFUNCTYPE(None, c_void_p)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("dtype", c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Legacy(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("owner", c_void_p), ("deleter", Deleter))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("owner", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


class Producer:
    """Exports a dense NumPy array's memory, or memory like it at `address` on `device`."""

    kept = []  # An export must outlive its consumer.

    def __init__(self, array, flags=0, major=1, address=None, device=(1, 0)):
        self.array, self.device, self.shape = array, device, array.shape
        self.streams, self.deletions = [], 0
        self.kept.append(self)
        dtype = ({"i": 0, "u": 1, "f": 2}[array.dtype.kind], 8 * array.itemsize, 1, 0)
        shape = (c_int64 * array.ndim)(*array.shape)
        self.tensor = Tensor(address or array.ctypes.data, device, array.ndim, dtype, shape)
        self.strides = (c_int64 * array.ndim)(*(each // array.itemsize for each in array.strides))
        self.deleter = Deleter(self.delete)
        self.versioned = Versioned((major, 0), None, self.deleter, flags, self.tensor)

    def delete(self, _):
        self.deletions += 1

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None, max_version=None):
        self.streams.append(stream)
        return new_capsule(ctypes.addressof(self.versioned), b"dltensor_versioned", None)


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        self.legacy = Legacy(self.tensor, None, self.deleter)
        return new_capsule(ctypes.addressof(self.legacy), b"dltensor", None)


Export = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(c_void_p))
Describe = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(Tensor))
AskStream = ctypes.CFUNCTYPE(ctypes.c_int, c_int32, c_int32, POINTER(c_void_p))


class ExchangeTable(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("previous", c_void_p),
        ("allocate", c_void_p),
        ("export", Export),
        ("unused", c_void_p),
        ("describe", Describe),
        ("ask_stream", AskStream),
    )


@Export
def export(producer, result):
    result[0] = ctypes.addressof(producer.versioned)
    return 0


@Describe
def describe(producer, result):
    result[0] = producer.tensor
    result[0].strides = producer.strides
    return 0


@AskStream
def ask_stream(_type, _id, result):
    result[0] = ExchangeProducer.current_stream
    return 0


class ExchangeProducer(Producer):
    current_stream = None
    table = ExchangeTable((1, 3), export=export, describe=describe, ask_stream=ask_stream)
    name = b"dlpack_exchange_api"  # The capsule only points to it.
    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(table), name, None)
