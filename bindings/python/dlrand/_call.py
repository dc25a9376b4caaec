"""A call whose arguments have all been read, and its way to a backend."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _arrays, _core
from ._arrays import Borrowed
from ._core import Backend, Tensor
from ._key_batch import naming_key, words_of
from ._ops import CHECK_ELEMENTS, Op, Scalar, Settings, Shape, dtype_of


@functools.cache
def named_backend(name: str) -> Backend:
    return Backend(name)


class Call(NamedTuple):
    op: Op
    source: _core.Key | _core.Rng
    keys: Tensor | None
    out: Tensor
    params: tuple[Tensor | Scalar, ...]
    settings: Settings

    def fill(
        self, backend: Backend | None, stream: int | None = None, scratch: Tensor | None = None
    ) -> None:
        _core.fill(self.op.code, *self[1:], backend, stream, scratch, False)

    def prepare(self, backend: Backend | None = None) -> int:
        """Raises what `fill` would for bad arguments, and returns the size of the scratch."""
        return _core.fill(self.op.code, *self[1:], backend, None, None, True)

    def with_inputs(self, change: Callable[[Tensor, int], Tensor]) -> Call:
        """`change` also gets a slot for a placeholder."""
        params = tuple(
            change(value, slot) if isinstance(value, Tensor) else value
            for slot, value in enumerate(self.params, 2)
        )
        return self._replace(keys=self.keys and change(self.keys, 1), params=params)


def dry_run(
    op: Op,
    generator: str,
    batch: Shape,
    out: tuple[Shape, str],
    params: Sequence[Any],
    settings: Settings,
) -> None:
    """Raises now what a lazy framework's draw would raise later.

    Arrays are read only if all of them are NumPy's.
    """
    key = naming_key(generator)
    words = words_of(key)
    keys = _core.placeholder((*batch, words.size), words.dtype.name, 1) if batch else None
    reads = all(isinstance(value, np.ndarray) for value in params if hasattr(value, "shape"))

    def describe(slot: int, value: Any) -> Any:
        if not hasattr(value, "shape"):
            return value
        if reads:
            return _arrays.borrow(op.params[slot - 2].name, value).tensor
        return _core.placeholder(value.shape, dtype_of(value), slot)

    described = tuple(describe(*pair) for pair in enumerate(params, 2))
    settings = settings._replace(check_flags=settings.check_flags | CHECK_ELEMENTS * reads)
    Call(op, key, keys, _core.placeholder(*out, 0), described, settings).prepare()


def _on_host(tensor: Tensor, slot: int) -> Tensor:
    return _core.placeholder(tensor.shape, tensor.dtype, slot) if tensor.device else tensor


def _scratch_beside(out: Borrowed, size: int) -> Tensor | None:
    """From the framework's allocator, which unlike the library's needs no wait."""
    if not size or not _arrays.can_allocate(out.array):
        return None
    return _arrays.borrow("scratch", _arrays.allocate(out.array, (size,), "uint8")).tensor


def fill_on_device(
    call: Call, out: Borrowed, backend: Backend, stream: int | None, must_wait: bool
) -> None:
    """Tensors in host memory travel to the device and back, and the call then waits."""
    tensors = [value for value in (call.keys, call.out, *call.params) if isinstance(value, Tensor)]
    if any(tensor.device is None for tensor in tensors):
        # Only the CPU backend checks the layout of a host output.
        call.with_inputs(_on_host)._replace(out=_on_host(call.out, 0)).prepare()
        must_wait = True
        call = call.with_inputs(
            lambda tensor, _: tensor if tensor.device else backend._stage(tensor, True, stream)
        )
    if out.tensor.device is None:
        call = call._replace(out=backend._stage(out.tensor, False, stream))
    scratch = None
    if call.op.is_row_op and out.tensor.device and out.stream is not None:
        scratch = _scratch_beside(out, call.prepare(backend))
    try:
        call.fill(backend, stream, scratch)
    finally:
        if must_wait:
            backend._wait(stream)
    if out.tensor.device is None:
        backend._unstage(call.out, out.tensor, stream)
