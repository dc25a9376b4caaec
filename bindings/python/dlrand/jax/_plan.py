"""What is known of a draw while tracing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._arrays import Array
from .._ops import OPS, Op, Shape
from ._operands import Form

GENERATORS = {4: "philox", 2: "threefry", 8: "chacha20"}  # By their keys' uint32 words.
_BOX_RANK = 3


class Box(NamedTuple):
    """A shard's place, as far as tracing knows it. Along a traced axis the offset is given as 0."""

    whole: Shape
    offset: Shape
    traced_axes: tuple[int, ...]


class Plan(NamedTuple):
    """The operands are the keys, each parameter, and for a shard its box.

    A box holds `global_shape` and `offset`, as int64 in pairs of words. Each operand's first axes
    line up with the output's, at the same extent or 1. vmap puts one more in front of them all.
    """

    name: str
    shape: Shape
    dtype: str
    forms: tuple[Form, ...]
    flags: int
    check_flags: int
    shuffled_axis: int | None = None
    """From the end."""
    spec: tuple[Any, ...] | None = None
    """The explicit mesh axes of each output axis, or None to follow the operands."""
    box: Box | None = None
    """What the box operand holds, if the compiled call may depend on it."""
    reads_values: bool = False
    """Whether the library must read values as the call runs, to check them or to write a limit."""
    platform: str = "cpu"
    has_company: bool = False
    """Whether the program runs on several devices. Only lowering knows this and the platform."""
    is_inline: bool = False
    """Whether it is lowered to XLA's own ops, and not to a call of the library."""

    @property
    def op(self) -> Op:
        return OPS[self.name]

    @property
    def sample_rank(self) -> int:
        return len(self.shape) - self.op.event_rank

    def lined_up_ranks(self, operands: Sequence[Array]) -> list[int]:
        own = [1, *map(Form.own_rank, self.forms, self.op.params), _BOX_RANK]
        return [len(operand.shape) - rank for operand, rank in zip(operands, own, strict=False)]

    def can_split(self, axis: int) -> bool:
        """Whether a device can draw a part of that output axis from its part of the operands."""
        return axis < self.sample_rank and axis - len(self.shape) != self.shuffled_axis

    def split_with(self, operands: Sequence[Array]) -> list[list[int | None]]:
        """For each axis of each operand, the output axis that it is split with, if any."""
        return [
            [
                axis if axis < rank and self.can_split(axis) and extent != 1 else None
                for axis, extent in enumerate(operand.shape)
            ]
            for operand, rank in zip(operands, self.lined_up_ranks(operands), strict=True)
        ]
