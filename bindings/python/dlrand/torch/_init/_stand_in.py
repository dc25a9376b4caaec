"""The tensors that initialisers see, and how a write to one becomes a step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._slots import Box, Slot, Step

_CHUNK = 2**18
_CPU = torch.device("cpu")


class StandIn(Tensor):
    """A view of a slot, with the whole's shape and no memory. `layout_in_slot` is a meta tensor."""

    slot: Slot
    layout_in_slot: Tensor

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    def __new__(cls, slot: Slot, view: Tensor | None = None) -> StandIn:
        if view is None:
            view = torch.empty(slot.box.whole, dtype=slot.dtype, device="meta")
        made = Tensor._make_wrapper_subclass(
            cls, view.shape, view.stride(), view.storage_offset(), dtype=view.dtype, device=_CPU
        )
        made.slot, made.layout_in_slot = slot, view
        return made

    @classmethod
    def __torch_dispatch__(cls, *_: Any, **__: Any) -> Any:
        raise RuntimeError("an initialiser kept this stand-in for a parameter after init_ ended")

    def __repr__(self) -> str:  # type: ignore[override]
        return f"<stand-in for {self.slot.name}>"

    @property
    def data(self) -> Tensor:
        return self.detach()

    @data.setter
    def data(self, values: Tensor) -> None:
        assign(self, values)

    @property
    def is_whole(self) -> bool:
        """Whether it is the slot itself, and no other view of it."""
        return self.shape == self.slot.box.whole and self.is_contiguous()

    @property
    def covers(self) -> bool:
        count = torch.Size(self.slot.box.whole).numel()
        return self.numel() == count and (self.is_contiguous() or 0 not in self.stride())

    def within(self, values: Tensor) -> Tensor:
        """The same view of the slot's whole values."""
        return values.as_strided(self.shape, self.stride(), self.storage_offset())

    def read(self, op: object) -> Tensor:
        self.slot.refuse_if_sharded(op)
        return self.within(self.slot.snapshot().evaluate("cpu"))


def assign(target: StandIn, values: Tensor) -> None:
    if values.shape != target.shape:
        raise ValueError(
            f"{target.slot.name} has shape {tuple(target.shape)}, "
            f"but is given values of shape {tuple(values.shape)}"
        )
    target.copy_(values)


def shard_of(operand: Any, box: Box, op: object) -> Callable[[torch.device], Any]:
    """Gives an elementwise op's operand, as it is now, cut to the box."""
    if not isinstance(operand, Tensor):
        return lambda _: operand
    if isinstance(operand, StandIn):
        if operand.is_whole and operand.slot.box == box and not operand.slot.is_kept:
            return operand.slot.snapshot().evaluate
        operand = operand.read(op)
    shard = (operand.expand(box.whole)[box.slices] if operand.ndim else operand).clone()
    return lambda device: shard.to(device) if shard.ndim else shard


def step_on_view(view: StandIn, change: Callable[[Tensor, int, Tensor], object]) -> Step:
    """For a view of a sharded slot, whose elements may lie on any rank.

    `change(values, start, places)` gets those that are here, of a chunk of the flattened view that
    begins at `start`, and their places in the chunk.
    """
    box, count = view.slot.box, view.numel()
    shape, strides, origin = view.shape or (1,), view.stride() or (0,), view.storage_offset()

    def step(shard: Tensor) -> None:
        for start in range(0, count, _CHUNK):
            places = torch.arange(min(_CHUNK, count - start), device=shard.device)
            in_view = torch.unravel_index(places + start, shape)
            flat = sum(map(torch.mul, in_view, strides), torch.full_like(places, int(origin)))
            in_shard = list(map(torch.sub, torch.unravel_index(flat, box.whole), box.offset))
            inside = [(at >= 0) & (at < n) for at, n in zip(in_shard, box.shape, strict=True)]
            is_here = torch.stack(inside).all(0)
            if is_here.any():
                index = tuple(at[is_here] for at in in_shard)
                values = shard[index]
                change(values, start, places[is_here])
                shard[index] = values

    return step
