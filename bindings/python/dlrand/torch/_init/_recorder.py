"""The dispatch mode under which initialisers run."""

from __future__ import annotations

import collections
import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map_only, tree_unflatten
from torch.utils.weak import WeakTensorKeyDictionary

from ..._core import UnsupportedError
from .._stateless import fold_in
from ._laws import Law, by_filling, by_name, law_of
from ._slots import Slot, Step
from ._stand_in import StandIn, shard_of, step_on_view

aten = torch.ops.aten

_OVERWRITES = (aten.fill_, aten.zero_, aten.copy_)
_ELEMENTWISE = (*_OVERWRITES, aten.masked_fill_, aten.clone, aten._to_copy)
_LIKES = (aten.empty_like, aten.zeros_like, aten.ones_like, aten.full_like)
_NEWS = (aten.new_empty, aten.new_zeros, aten.new_ones, aten.new_full)

_patching = threading.RLock()


def _is_elementwise(op: Any) -> bool:
    return op.overloadpacket in _ELEMENTWISE or torch.Tag.pointwise in op.tags


def _with_operands(op: Any, operands: Any, prepare: Callable[[Any], Any]) -> Callable[..., Any]:
    """Gives a call of op. Each operand is prepared now, as a function of that call's `context`."""
    leaves, structure = tree_flatten(operands)
    prepared = [prepare(each) for each in leaves]

    def call(first: tuple[Tensor, ...], *context: Any) -> Any:
        args, kwargs = tree_unflatten([each(*context) for each in prepared], structure)
        return op(*first, *args, **kwargs)

    return call


def _copy_of(operand: Any, op: Any) -> Any:
    if isinstance(operand, StandIn):
        return operand.read(op)
    return operand.clone() if isinstance(operand, Tensor) else operand


def _write_step(op: Any, target: StandIn, operands: Any) -> Step:
    box = target.slot.box
    if _is_elementwise(op) and target.is_whole:
        call = _with_operands(op, operands, lambda each: shard_of(each, box, op))
        return lambda shard: call((shard,), shard.device)

    def prepare(given: Any) -> Callable[..., Any]:
        operand = _copy_of(given, op)
        if not isinstance(operand, Tensor) or not operand.ndim:
            return lambda *_: operand
        if not box.is_sharded:
            return operand.to
        return lambda device, at: operand.expand(target.shape).take(at.cpu()).to(device)

    call = _with_operands(op, operands, prepare)
    if not box.is_sharded:
        return lambda whole: call((target.within(whole),), whole.device)
    if not _is_elementwise(op):
        target.slot.refuse_if_sharded(op)
    return step_on_view(target, lambda values, start, at: call((values,), at.device, start + at))


def _draw_step(law: Law, key: Tensor, target: StandIn) -> Step:
    box, shape = target.slot.box, tuple(target.shape)
    if target.is_whole:
        return lambda shard: law.fill(key, shard, box.whole, box.offset)
    if not box.is_sharded:
        return lambda whole: law.fill(key, target.within(whole), shape, (0,) * len(shape))

    def change(values: Tensor, start: int, places: Tensor) -> None:
        chunk = values.new_empty(int(places[-1]) + 1)
        law.fill(key, chunk, (target.numel(),), (start,))
        values.copy_(chunk[places])

    return step_on_view(target, change)


def _record(target: StandIn, step: Step, overwrites: bool) -> None:
    if overwrites and target.covers:
        target.slot.overwrite(step)
    else:
        target.slot.steps += (step,)


class Recorder(TorchDispatchMode):
    """Turns writes to stand-ins into steps, and gives every random op a key.

    A temporary's draws are keyed by the tensor that it was made from, or else by `scope`, the name
    of the module that is being initialised.
    """

    def __init__(self, key: Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.scope = ""
        self.key_for: Callable[[str], Tensor] = functools.cache(functools.partial(fold_in, key))
        self._temporaries: collections.Counter[str] = collections.Counter()
        self._origins = WeakTensorKeyDictionary()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """`trunc_normal_` is replaced as a whole, since it loops on the values that it draws."""
        with _patching, self:
            theirs = torch.nn.init._no_grad_trunc_normal_
            torch.nn.init._no_grad_trunc_normal_ = functools.partial(self._truncate, theirs)
            try:
                yield
            finally:
                torch.nn.init._no_grad_trunc_normal_ = theirs

    def _truncate(self, theirs: Any, tensor: Tensor, *law: float, **rest: Any) -> Any:
        if _get_current_dispatch_mode() is not self:
            return theirs(tensor, *law, **rest)
        params = dict(zip(("mean", "std", "low", "high"), law, strict=False))
        with self.paused():
            return self._draw(Law("truncated_normal", params), tensor)

    paused = staticmethod(torch.utils._python_dispatch._disable_current_modes)

    def _next_key(self, target: Tensor) -> Tensor:
        """No name has an empty part, so one with ".." is no tensor's."""
        if not isinstance(target, StandIn) or target.slot.origin:
            origin = (
                target.slot.origin if isinstance(target, StandIn) else self._origins.get(target)
            )
            name = f"{origin or self.scope}..temporary"
            self._temporaries[name] += 1
            return self.key_for(f"{name} {self._temporaries[name]}")
        slot = target.slot
        if target.covers and not slot.was_read:
            slot.draws = 0  # No earlier draw survives this one.
        slot.draws += 1
        return self.key_for(slot.name if slot.draws == 1 else f"{slot.name}..{slot.draws}")

    def _draw(self, law: Law, target: Tensor) -> Tensor:
        if not isinstance(target, StandIn):
            law.fill(self._next_key(target), target, tuple(target.shape), (0,) * target.ndim)
        elif not target.slot.is_frozen:
            key = self._next_key(target)
            law.fill(key, torch.empty(1, dtype=target.dtype), (1,), (0,))  # Refuses a bad law now.
            _record(target, _draw_step(law, key, target), True)
        return target

    def _temporary(self, op: Any, like: StandIn, args: Any, kwargs: Any) -> StandIn | None:
        """The result of an elementwise op is sharded as its operand is, and deferred too."""
        box = like.slot.box
        kwargs = {name: value for name, value in kwargs.items() if name != "device"}
        described = tree_map_only(Tensor, _description, (args, kwargs))
        result = op(*described[0], **described[1])
        if not isinstance(result, Tensor) or result.shape != box.whole:
            return None
        origin = like.slot.origin or like.slot.name
        slot = Slot(f"a tensor made from {origin}", box, result.dtype, origin=origin)
        if op.overloadpacket in _LIKES:
            if op.overloadpacket is not aten.empty_like:
                slot.overwrite(lambda shard: shard.copy_(op(shard, *args[1:])))
        elif like.slot.is_set():  # An unset result may still serve for its shape.
            call = _with_operands(op, (args, kwargs), lambda each: shard_of(each, box, op))
            slot.overwrite(lambda shard: shard.copy_(call((), shard.device)))
        return StandIn(slot)

    def _made_like(self, op: Any, like: StandIn, shape: Any, args: Any, kwargs: Any) -> Any:
        made = op(torch.empty(shape, dtype=like.dtype), *args[1:], **kwargs)
        self._origins[made] = like.slot.origin or like.slot.name
        return made

    def _write(self, op: Any, target: StandIn, args: Any, kwargs: Any) -> None:
        if target.slot.is_frozen:
            return
        if "out" not in kwargs:
            described = tree_map_only(Tensor, _description, (args, kwargs))
            if _is_elementwise(op):
                op(*described[0], **described[1])  # Refuses bad arguments now.
            step = _write_step(op, target, (args[1:], kwargs))
            return _record(target, step, op.overloadpacket in _OVERWRITES)
        if op.overloadpacket is aten.eye:
            with self:
                target.zero_().diagonal().fill_(1)
            return
        scratch = {**kwargs, "out": torch.empty(0, dtype=target.dtype)}
        values = self.__torch_dispatch__(op, (), args, scratch)
        self._write(aten.copy_.default, target, (target, values), {})

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if torch.Tag.nondeterministic_seeded in op.tags:
            given = by_name(op, args, kwargs)
            if law := law_of(op, given):
                return self._draw(law, args[0])
            with self:
                if "out" in given:
                    return kwargs["out"].copy_(by_filling(op, given))
                return by_filling(op, given)
        stand_ins = [each for each in tree_leaves((args, kwargs)) if isinstance(each, StandIn)]
        if not stand_ins:
            return op(*args, **kwargs)
        first, target = stand_ins[0], kwargs.get("out", args[0])
        if op.is_view and first is args[0]:
            return _views(op, first, args, kwargs)
        if op._schema.is_mutable:
            if torch.Tag.inplace_view in op.tags or not isinstance(target, Tensor):
                raise UnsupportedError(f"an initialiser calls {op} on {first.slot.name}")
            if isinstance(target, StandIn):
                self._write(op, target, args, kwargs)
                return target
        elif op.overloadpacket in _NEWS:
            return self._made_like(op, first, (0,), args, kwargs)
        elif _is_elementwise(op) or op.overloadpacket in _LIKES:
            made = self._temporary(op, first, args, kwargs) if first.is_whole else None
            if made is not None:
                return made
            if op.overloadpacket in _LIKES:
                return self._made_like(op, first, first.shape, args, kwargs)
        args, kwargs = tree_map_only(StandIn, lambda each: each.read(op), (args, kwargs))
        return op(*args, **kwargs)


def _description(tensor: Tensor) -> Tensor:
    return torch.empty(tensor.shape, dtype=tensor.dtype, device="meta")


def _views(op: Any, base: StandIn, args: Any, kwargs: Any) -> Any:
    def wrap(view: Tensor) -> StandIn:
        if view.dtype != base.dtype:
            raise UnsupportedError(f"an initialiser views {base.slot.name} as {view.dtype}")
        return StandIn(base.slot, view)

    return tree_map_only(Tensor, wrap, op(base.layout_in_slot, *args[1:], **kwargs))
