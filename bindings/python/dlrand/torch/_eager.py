"""The fast path: a call like an earlier one goes straight to C, when nothing is recording it.

The general path reads a call's arguments, and leaves a plan here under the call's signature. So the
rules have one home, and a loop pays for them once. `draw` gives None, with nothing written, for a
call that it leaves to the general path.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, get_default_dtype, get_num_threads, is_grad_enabled
from torch._C import (
    _are_functorch_transforms_active,
    _increment_version,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction
from torch.compiler import is_dynamo_compiling

from .._core import fill_exchanged, signature
from .._key_batch import SECRET
from .._ops import DISPOSABLE_OUTPUT, NO_CHECK, REPLAY, Op
from . import _op
from ._assertions import can_assert, draw_asserting
from ._op import Arguments, apply, is_capturing, is_in_backward, is_writable, new_scratch, spread

BASE_TENSORS = (Tensor, torch.nn.Parameter)
_OPTION_TYPES = (str, torch.dtype, torch.device, torch.memory_format)
_MOST_PLANS = 4096


class _Plan(NamedTuple):
    """It holds no key and no tensor."""

    allocate: Callable[[], Tensor] | None
    """None if the call has an `out`."""
    op: Op
    generator: str
    may_freeze_key: bool
    can_assert: bool
    check_flags: int
    flags: int
    global_shape: list[int] | None
    batch_rank: int


_plans: dict[object, _Plan] = {}


def is_transformed() -> bool:
    """Whether `torch.func` or forward AD is at work."""
    return bool(_are_functorch_transforms_active() or forward_ad._current_level >= 0)


def is_recorded() -> bool:
    """Whether a compiler, a transform, a mode or forward AD has to see each op."""
    return bool(
        is_dynamo_compiling()
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _are_functorch_transforms_active()
        or _is_tracing()
        or forward_ad._current_level >= 0
    )


def remember(
    given: tuple[str, Any, Any, Any, Mapping[str, Any]], call: Arguments, out: Tensor, device: Any
) -> None:
    """`given` is the arguments of `draw`, from which `call` has filled `out`, unrecorded.

    `device` is for `torch.empty`, so that one with no index follows the current device.
    """
    found, (*_, values, options) = signature(BASE_TENSORS, _OPTION_TYPES, *given), given
    if found is None or any(
        isinstance(value, Tensor) and value.dtype != read.dtype
        for value, read in zip(values, call.params, strict=False)
    ):
        return
    allocate = functools.partial(
        torch.empty_strided, tuple(out.shape), out.stride(), dtype=out.dtype, device=device
    )
    is_fresh = options.get("out") is None
    if len(_plans) >= _MOST_PLANS:
        _plans.clear()
    _plans[found, is_grad_enabled(), get_default_dtype()] = _Plan(
        allocate if is_fresh else None,
        call.op,
        call.generator,
        call.may_freeze_key,
        not call.check_flags & NO_CHECK and can_assert(call.op, values, out),
        call.check_flags | DISPOSABLE_OUTPUT * is_fresh,
        call.flags,
        call.global_shape,
        call.keys.ndim - 1,
    )


def _drop(key: Tensor, x: Tensor, p: float, flags: int) -> Tensor | None:
    out = torch.empty_like(x)
    return out if fill_exchanged("dropout", key, out, (x, p), flags, get_num_threads) else None


def _is_dense(tensor: Any) -> bool:
    return (
        type(tensor) in BASE_TENSORS
        and (tensor.is_cpu or tensor.is_cuda)
        and tensor.layout is torch.strided
        and not tensor.is_nested
        and not tensor.is_neg()
    )


class _Dropout(_SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, x: Tensor, key: Tensor, p: float) -> Tensor | None:
        ctx.save_for_backward(key)
        ctx.p = p
        return _drop(key, x, p, REPLAY * is_in_backward())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (key,) = ctx.saved_tensors
        is_plain = not is_grad_enabled() and not is_recorded() and _is_dense(gradient)
        result = _drop(key, gradient, ctx.p, REPLAY) if is_plain else None
        if result is None:
            generator = SECRET if key.dtype == torch.uint32 else "philox"
            output = list(gradient.shape), gradient.dtype, gradient.device
            call = Arguments(key, *spread((gradient, ctx.p)), "dropout", generator, *output)
            result = apply(call._replace(check_flags=REPLAY))
        return result, None, None


def _tracked_dropout(key: Any, x: Any, p: Any) -> Tensor | None:
    is_plain = type(key) is Tensor and type(p) is float and _is_dense(x)
    if not is_plain or (key.is_cpu and is_capturing(x)):
        return None
    return _Dropout.apply(x, key, p)  # type: ignore[attr-defined, no-any-return]


def draw(
    name: str, key: Any, shape: Any, values: tuple[Any, ...], options: Mapping[str, Any]
) -> Tensor | None:
    if is_recorded():
        return None
    if name == "dropout" and getattr(values[0], "requires_grad", False) and is_grad_enabled():
        return None if options else _tracked_dropout(key, *values)
    found = signature(BASE_TENSORS, _OPTION_TYPES, name, key, shape, values, options)
    plan = _plans.get((found, is_grad_enabled(), get_default_dtype()))
    if plan is None:
        return None
    allocate, op, generator, may_freeze_key, asserts, check_flags, flags, whole, batch_rank = plan
    out: Tensor = allocate() if allocate else options["out"]
    if not (allocate or is_writable(out)) or (may_freeze_key and is_capturing(out)):
        return None
    if is_in_backward():
        check_flags |= REPLAY
    offset = options.get("offset")
    if asserts and _op._asserts(out, generator):
        is_filled = _fill_asserting(plan, key, out, values, check_flags, offset)
    else:
        is_filled = fill_exchanged(
            name, key, out, values, check_flags, get_num_threads,
            new_scratch, flags, whole, offset, batch_rank,
        )  # fmt: skip
    if is_filled and not allocate:
        _increment_version((out,))
    return out if is_filled else None


def _fill_asserting(
    plan: _Plan, key: Any, out: Tensor, values: tuple[Any, ...], check_flags: int, offset: object
) -> bool:
    rest = get_num_threads, new_scratch, plan.flags, plan.global_shape, offset, plan.batch_rank

    def fill(moved: tuple[Any, ...]) -> bool:
        return fill_exchanged(plan.op.name, key, out, moved, check_flags | NO_CHECK, *rest)

    return draw_asserting(plan.op, values, out, plan.flags, fill)


def fold_in(key: Any, data: int) -> Tensor | None:
    """An integer, into one key. It needs no plan, whose look-up would add a third to its time."""
    if is_recorded() or type(key) is not Tensor or key.ndim != 1:
        return None
    out, flags = torch.empty_like(key), REPLAY * is_in_backward()
    return out if fill_exchanged("fold_in", key, out, (data,), flags, get_num_threads) else None
