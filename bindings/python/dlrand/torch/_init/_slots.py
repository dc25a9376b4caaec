"""A tensor's initial values, kept as steps to carry out later.

So nothing is written until all is known to be set, a draw that is overwritten is never made, and
each rank works out only its own shard, one tensor at a time.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..._core import UnsupportedError
from ..._ops import Shape
from .._dtensor import is_dtensor, local_offset

Step = Callable[[Tensor], object]
"""Changes a shard's values in place."""


def local_of(tensor: Any) -> Tensor:
    result: Tensor = tensor.to_local() if is_dtensor(tensor) else tensor
    return result


class Box(NamedTuple):
    """The part of a tensor that this rank holds."""

    whole: Shape
    offset: Shape
    shape: Shape
    mesh: Any = None
    placements: tuple[Any, ...] = ()

    @classmethod
    def of(cls, tensor: Any) -> Box:
        whole = tuple(tensor.shape)
        if not is_dtensor(tensor):
            return cls(whole, (0,) * len(whole), whole)
        shard = tuple(local_offset(tensor)), tuple(tensor.to_local().shape)
        return cls(whole, *shard, tensor.device_mesh, tensor.placements)

    @property
    def is_sharded(self) -> bool:
        """The same on every rank, even one that happens to hold all."""
        return any(
            not placement.is_replicate() and self.mesh.size(level) > 1
            for level, placement in enumerate(self.placements)
        )

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(slice(at, at + n) for at, n in zip(self.offset, self.shape, strict=True))


def working_dtype(dtype: torch.dtype) -> torch.dtype:
    """A narrow float gets the float32 values, rounded once."""
    return torch.float32 if dtype.is_floating_point and dtype.itemsize < 4 else dtype


@dataclasses.dataclass(eq=False)
class Slot:
    name: str
    box: Box
    dtype: torch.dtype
    steps: tuple[Step, ...] = ()
    is_covered: bool = False
    """Whether the first step sets every element."""
    is_kept: bool = False
    """Whether the first step copies the tensor's present values."""
    is_frozen: bool = False
    """Writes are ignored: a rule has set it, or the module at work only borrows it."""
    origin: str | None = None
    """For an initialiser's temporary, the name of the tensor that it was made from."""
    was_read: bool = False
    draws: int = 0

    @property
    def is_changed(self) -> bool:
        return len(self.steps) > self.is_kept

    def overwrite(self, step: Step) -> None:
        self.steps, self.is_covered, self.is_kept = (step,), True, False

    def keep(self, tensor: Tensor) -> None:
        self.overwrite(lambda shard: shard.copy_(local_of(tensor)))
        self.is_kept = True

    def evaluate(self, device: torch.device | str, background: float | None = None) -> Tensor:
        values = torch.empty(self.box.shape, dtype=self.dtype, device=device)
        if background is not None:
            values.fill_(background)
        for step in self.steps:
            step(values)
        return values

    def is_set(self) -> bool:
        """Whether the steps give the same values whatever the memory held."""
        if self.is_covered or 0 in self.box.whole:
            return True
        other = torch.nan if self.dtype.is_floating_point else 1
        return bool(self.steps) and self.evaluate("cpu", 0).equal(self.evaluate("cpu", other))

    def snapshot(self) -> Slot:
        """Its present values, which later writes do not change."""
        if not self.is_set():
            raise ValueError(f"an initialiser reads {self.name} before anything has set it")
        self.was_read = True
        return dataclasses.replace(self)

    def refuse_if_sharded(self, op: object) -> None:
        if self.box.is_sharded:
            raise UnsupportedError(
                f"an initialiser calls {op} on {self.name}, which needs more than a rank's shard; "
                "give a rule for it, or call init_ before sharding"
            )
