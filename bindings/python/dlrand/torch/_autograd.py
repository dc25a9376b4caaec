"""The op's autograd kernel, for backward and forward mode.

`register_autograd` has no forward mode and does not work under `torch.func`, and `torch.compile`
cannot trace a `Function` that has a `jvp`. A kernel in the dispatcher serves them all, one level of
differentiation at a time, as the kernels of PyTorch's own ops do.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._compile import _disable_dynamo
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.forward_ad import _set_fwd_grad_enabled
from torch.autograd.function import _SingleLevelFunction

from .. import _arrays, _ops
from .._slopes import Draw, redraws_in_float32, slope
from ._eager import is_transformed
from ._op import TENSORS, Arguments, Number, apply, draw_op, fill, library, spread, uncaptured_op

_KERNEL_KEYS = (torch.DispatchKey.CPU, torch.DispatchKey.CUDA)


def _lend(call: Arguments, working: torch.dtype) -> Draw:
    dtype = str(call.dtype).removeprefix("torch.")

    def real(value: Tensor | Number | float) -> Tensor:
        value = value.tensor if isinstance(value, Number) else value
        if isinstance(value, Tensor):
            return value.to(call.device, working)
        return torch.full((), value, dtype=working, device=call.device)

    def redraw(name: str, params: Sequence[Any]) -> Tensor:
        again = Arguments._make((call.keys, *spread(params), name, *call[TENSORS + 4 :]))
        is_rounded = redraws_in_float32(name, call.generator, dtype)
        return apply(again._replace(dtype=working) if is_rounded else again).to(working)

    def identity(size: int) -> Tensor:
        return torch.eye(size, dtype=working, device=call.device)

    return Draw(call.op, call.params, torch, real, redraw, identity)


def _unshuffle(call: Arguments, gradient: Tensor, shape: Sequence[int]) -> Tensor:
    axis = call.integers[1]
    places = torch.arange(shape[axis], device=call.device)[(..., *[None] * (-1 - axis))]
    sources = apply(call._replace(first=places.expand(shape), dtype=torch.int64))
    whole = list(gradient.shape)
    whole[axis] = shape[axis]
    return gradient.new_zeros(whole).scatter_add(axis, sources, gradient)


def _is_linear(call: Arguments, place: int) -> bool:
    return call.name in ("dropout", "shuffle") and place == 0


def _pull(call: Arguments, place: int, gradient: Tensor, shape: Sequence[int]) -> Tensor:
    working = torch.promote_types(call.dtype, torch.float32)
    if call.name == "shuffle":
        result = _unshuffle(call, gradient, shape)
    elif _is_linear(call, place):
        result = apply(call._replace(first=gradient))
    else:
        result = slope(_lend(call, working), place).pull(gradient.to(working), shape)
    return result if result.shape == shape else result.to(working).sum_to_size(shape)


def _push(call: Arguments, place: int, tangent: Tensor) -> Tensor:
    if _is_linear(call, place):
        return apply(call._replace(first=tangent.to(call.dtype)))
    working = torch.promote_types(call.dtype, torch.float32)
    result: Tensor = slope(_lend(call, working), place).push(tangent.to(call.device, working))
    return result


class _Draw(_SingleLevelFunction):
    """Its inputs are the op's tensors, its other arguments, and the draw itself."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        *tensors, rest, draw = inputs
        call = Arguments(*tensors, *rest)
        ctx.rest = call._replace(check_flags=call.check_flags | _ops.REPLAY)[TENSORS:]
        ctx.params = [
            None if each is None else (each.shape, each.dtype, each.device)
            for each in call[1:TENSORS]
        ]
        # No slope needs x, the output or a mask, so none is kept.
        kept = (call.keys, None if call.op.has_input else call.first, *call[2:TENSORS])
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)
        ctx.set_materialize_grads(False)
        result: Tensor = draw()
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor | None) -> tuple[Tensor | None, ...]:
        call = Arguments(*ctx.saved_tensors, *ctx.rest)
        results: list[Tensor | None] = [None] * (TENSORS + 2)
        for place in range(len(call.forms)):
            if gradient is not None and ctx.needs_input_grad[place + 1]:
                shape, dtype, device = ctx.params[place]
                with torch._C._DisableAutocast():
                    results[place + 1] = _pull(call, place, gradient, shape).to(device, dtype)
        return tuple(results)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> Tensor:
        # Autograd turns forward mode off here, which would hide the slopes from an outer jvp.
        with _set_fwd_grad_enabled(True), torch._C._DisableAutocast():
            kept: list[Any] = [
                each if each is None else _primal(each) for each in ctx.saved_tensors
            ]
            call = Arguments(*kept, *ctx.rest)
            terms = [
                _push(call, place, tangent)
                for place, tangent in enumerate(tangents[1:TENSORS])
                if tangent is not None
            ]
            return functools.reduce(torch.add, terms).to(call.dtype).expand(call.shape).clone()


def _primal(tensor: Tensor) -> Tensor:
    return torch._unpack_dual(tensor, 0)[0] if tensor.is_floating_point() else tensor


def _refuse_gradients(call: Arguments) -> None:
    for param, value in zip(call.op.params, call.params, strict=True):
        if not isinstance(value, Tensor):
            continue
        is_dual = forward_ad._current_level >= 0 and torch._unpack_dual(value, 0)[1] is not None
        if is_dual or _arrays.is_tracked(value):
            dtype = str(call.dtype).removeprefix("torch.")
            raise _ops.no_gradient(param.name, dtype, f"{param.name}.detach()")


@functools.cache
def _leads_to_kernel(raw_keyset: int) -> bool:
    """Whether no mode, subclass or fallback lies between autograd and the kernel."""
    keyset = torch.DispatchKeySet.from_raw_repr(raw_keyset) & torch._C._after_autograd_keyset
    return keyset.highestPriorityTypeId() in _KERNEL_KEYS


def _needs_only_kernel(call: Arguments, keyset: torch.DispatchKeySet) -> bool:
    """As in a compiled graph. A second pass through the dispatcher costs more than the kernel."""
    if is_transformed() or (torch.is_grad_enabled() and any(t.requires_grad for t in call.tensors)):
        return False
    return _leads_to_kernel(keyset.raw_repr())


def _differentiate(op: Any, keyset: torch.DispatchKeySet, *values: Any) -> Any:
    call = Arguments(*values)
    if _needs_only_kernel(call, keyset):
        return fill(call, None)
    backward, forward = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

    def draw() -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return op.redispatch(keyset & torch._C._after_autograd_keyset, *values)

    def draw_for_outer_levels() -> Any:
        with torch.set_grad_enabled(backward), _set_fwd_grad_enabled(forward):
            return draw()

    if call.name == _ops.QUANTIZE:
        _refuse_gradients(call)
        return draw()
    if "t" not in call.forms or not call.dtype.is_floating_point:
        return draw()
    with enable_single_level_autograd_function():
        return _Draw.apply(*call[:TENSORS], call[TENSORS:], draw_for_outer_levels)  # type: ignore[attr-defined]


for _op in (draw_op, uncaptured_op):
    _kernel = _disable_dynamo(functools.partial(_differentiate, _op))
    library.impl(_op, _kernel, "Autograd", with_keyset=True)
