"""The custom op `dlrand::draw`, with its rules for tracing, vmap and autograd."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _ops
from .._draw import draw
from .._key_batch import keys_of
from .._ops import OPS, Op
from .._slopes import Draw, redraws_in_float32, slope
from ._assertions import can_assert, draw_asserting


class Arguments(NamedTuple):
    """A parameter is the tensor at its place, None if `absent` has its bit, or the scalar there.

    A text follows the name.
    """

    keys: Tensor
    first: Tensor | None
    second: Tensor | None
    third: Tensor | None
    fourth: Tensor | None
    scalars: list[Any]
    absent: int
    name: str
    generator: str
    shape: list[int]
    dtype: torch.dtype
    device: torch.device
    global_shape: list[int] | None
    offset: list[int] | None
    flags: int
    check_flags: int

    @property
    def op(self) -> Op:
        return OPS[self.name]

    @property
    def params(self) -> list[Any]:
        return [
            tensor if tensor is not None or self.absent >> place & 1 else scalar
            for place, (tensor, scalar) in enumerate(zip(self[1:5], self.scalars, strict=False))
        ]


_SCHEMA = (
    "(Tensor keys, Tensor? first, Tensor? second, Tensor? third, Tensor? fourth, Scalar[] scalars, "
    "int absent, str name, str generator, SymInt[] shape, ScalarType dtype, Device device, "
    "SymInt[]? global_shape, SymInt[]? offset, int flags, int check_flags) -> Tensor"
)


_Place = Tensor | None


def spread(params: Sequence[Any]) -> tuple[_Place, _Place, _Place, _Place, list[Any], int]:
    """The six arguments that carry parameters."""
    tensors = [value if isinstance(value, Tensor) else None for value in params] + [None] * 4
    scalars = [0 if value is None or isinstance(value, Tensor) else value for value in params]
    absent = sum(1 << place for place, value in enumerate(params) if value is None)
    return tensors[0], tensors[1], tensors[2], tensors[3], scalars, absent


def _asserts(out: Tensor, generator: str) -> bool:
    """Other generators do not mark every bad element, so for them the library waits."""
    return not out.is_cpu and generator == "philox"


def fill(call: Arguments, out: Tensor) -> Tensor:
    if out.is_meta:
        return out
    # Checkpointing runs a forward pass again, inside the backward one.
    is_recomputing = torch._C._current_graph_task_id() != -1
    options = {
        "out": out,
        "global_shape": call.global_shape,
        "offset": call.offset,
        "_flags": call.flags,
        **_ops.options_of(call.check_flags | _ops.REPLAY * is_recomputing),
    }
    name, _, text = call.name.partition(":")
    params = [text] if name == "fold_in_string" else call.params
    # One key on the host is passed by value, so a device need not wait for a copy of it.
    source = keys_of(call.keys.numpy() if call.keys.is_cpu else call.keys, call.generator)
    op = OPS[name]
    with torch.no_grad():
        if options["check"] and _asserts(out, call.generator) and can_assert(op, params, out):
            options["check"] = False
            draw_asserting(
                op, params, out, call.flags, lambda moved: draw(name, source, None, moved, options)
            )
        else:
            draw(name, source, None, params, options)
    return out


def _allocate(*values: Any) -> Tensor:
    call = Arguments(*values)
    return torch.empty(call.shape, dtype=call.dtype, device=call.device)


@torch.library.custom_op("dlrand::draw", mutates_args=(), schema=_SCHEMA)
def draw_op(*values: Any) -> Tensor:
    return fill(Arguments(*values), _allocate(*values))


def _batch(info: Any, dims: Sequence[Any], *values: Any) -> tuple[Tensor, int]:
    """vmap's axis becomes the first batch axis, so the whole map is one draw."""
    call = Arguments(*values)
    tensors = list(values[:5])
    keys = call.keys[None] if dims[0] is None else call.keys.movedim(dims[0], 0)
    tensors[0] = keys.expand(info.batch_size, *keys.shape[1:])
    for place, (tensor, dim) in enumerate(zip(values[1:5], dims[1:5], strict=True)):
        if tensor is None:
            continue
        tensor = tensor[None] if dim is None else tensor.movedim(dim, 0)
        rank = len(call.shape) - call.op.event_rank + call.op.params[place].event_rank
        tensors[place + 1] = tensor[(slice(None), *[None] * (rank + 1 - tensor.ndim))]
    batched = call._replace(shape=[info.batch_size, *call.shape])
    return draw_op(*tensors, *batched[5:]), 0


def _remember(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    """No slope needs x, the output or a mask, so none is kept."""
    call = Arguments(*inputs)
    has_input = call.first is not None and call.op.has_input
    ctx.rest = call[5:]
    ctx.inputs = [None if each is None else (each.shape, each.dtype) for each in call[1:5]]
    ctx.save_for_backward(call.keys, None if has_input else call.first, *call[2:5])


def _unshuffle(call: Arguments, gradient: Tensor, shape: Sequence[int]) -> Tensor:
    axis = call.scalars[1]
    places = torch.arange(shape[axis], device=call.device)[(..., *[None] * (-1 - axis))]
    sources = apply(call._replace(first=places.expand(shape), dtype=torch.int64))
    whole = list(gradient.shape)
    whole[axis] = shape[axis]
    return gradient.new_zeros(whole).scatter_add(axis, sources, gradient)


def _lend(call: Arguments, working: torch.dtype) -> Draw:
    dtype = str(call.dtype).removeprefix("torch.")

    def real(value: Tensor | float) -> Tensor:
        if isinstance(value, Tensor):
            return value.to(call.device, working)
        return torch.full((), value, dtype=working, device=call.device)

    def redraw(name: str, params: Sequence[Any]) -> Tensor:
        again = Arguments._make((call.keys, *spread(params), name, *call[8:]))
        is_rounded = redraws_in_float32(name, call.generator, dtype)
        return apply(again._replace(dtype=working) if is_rounded else again).to(working)

    def identity(size: int) -> Tensor:
        return torch.eye(size, dtype=working, device=call.device)

    return Draw(call.op, call.params, torch, real, redraw, identity)


def _pull_back(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    call = Arguments(*ctx.saved_tensors, *ctx.rest)
    call = call._replace(check_flags=call.check_flags | _ops.REPLAY)
    working = torch.promote_types(call.dtype, torch.float32)
    results: list[Tensor | None] = [None] * len(call)
    for place in range(len(call.op.params)):
        if not ctx.needs_input_grad[place + 1]:
            continue
        shape, dtype = ctx.inputs[place]
        if call.name == "shuffle":
            result = _unshuffle(call, gradient, shape)
        elif call.name == "dropout" and place == 0:
            result = apply(call._replace(first=gradient))
        else:
            result = slope(_lend(call, working), place).pull(gradient.to(working), shape)
        if result.shape != shape:
            result = result.to(working).sum_to_size(shape)
        results[place + 1] = result.to(dtype)
    return tuple(results)


draw_op.register_fake(_allocate)
draw_op.register_vmap(_batch)
draw_op.register_autograd(_pull_back, setup_context=_remember)


class _UnderTransforms(torch.autograd.Function):
    """The same rules, for `torch.func.grad`, which cannot use a custom op's own."""

    generate_vmap_rule = True

    @staticmethod
    def forward(*values: Any) -> Any:
        return draw_op(*values[:5], *values[5]())

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        _remember(ctx, (*inputs[:5], *inputs[5]()), output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return _pull_back(ctx, gradient)[:6]


def apply(call: Arguments) -> Tensor:
    result: Tensor
    if torch.compiler.is_compiling() or not torch._C._are_functorch_transforms_active():
        result = draw_op(*call)
    else:  # The function hides the lists, which the transforms would take apart.
        result = _UnderTransforms.apply(*call[:5], lambda: call[5:])
    return result
