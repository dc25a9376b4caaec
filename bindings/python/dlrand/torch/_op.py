"""The custom op `dlrand::draw`: its arguments, its kernel, and its rules for tracing and vmap.

`dlrand::draw_uncaptured` is the same op, for a call that a CUDA graph would freeze. Its tag makes
Inductor run it between graphs. `dlrand::update` and `dlrand::update_uncaptured` write over their x.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import torch
from torch import Tensor, is_inference_mode_enabled
from torch._C import _current_graph_task_id
from torch._compile import _disable_dynamo

from .. import _ops
from .._core import Rng, cpu_backend, fill_exchanged
from .._draw import draw
from .._key_batch import SECRET, keys_of
from .._ops import OPS, Op
from ._assertions import can_assert, draw_asserting

TENSORS: Final = 6
"""How many of the op's first arguments are tensors: the keys, and a place for each parameter."""
_PLACES = TENSORS - 1
_TENSOR_GENERATORS = ("philox", SECRET)


class Number(NamedTuple):
    """A float that may change between runs of a graph, which only a tensor can carry into an op."""

    tensor: Tensor


class Arguments(NamedTuple):
    """`forms` has a letter for each parameter, which says where at its place it is.

    It is a tensor (t), a `Number`'s tensor (n), a real (r), an integer (i), or absent (-). A text
    follows the name. `order` lists the output's axes from the slowest in memory.
    """

    keys: Tensor
    first: Tensor | None
    second: Tensor | None
    third: Tensor | None
    fourth: Tensor | None
    fifth: Tensor | None
    reals: list[float]
    integers: list[int]
    forms: str
    name: str
    generator: str
    shape: list[int]
    dtype: torch.dtype
    device: torch.device
    order: list[int] | None = None
    global_shape: list[int] | None = None
    offset: list[int] | None = None
    flags: int = 0
    check_flags: int = 0

    @property
    def op(self) -> Op:
        return OPS[self.name.partition(":")[0]]

    @property
    def tensors(self) -> list[Tensor]:
        return [each for each in self[:TENSORS] if each is not None]

    @property
    def may_freeze_key(self) -> bool:
        """Whether a captured graph would repeat the key, when the caller has not asked for that."""
        return self.keys.is_cpu and not self.check_flags & _ops.REPLAY

    @property
    def params(self) -> list[Any]:
        params: list[Any] = list(self[1 : 1 + len(self.forms)])
        for place, form in enumerate(self.forms):
            if form == "r":
                params[place] = self.reals[place]
            elif form == "i":
                params[place] = self.integers[place]
            elif form == "n":
                params[place] = Number(params[place])
        return params


_Place = Tensor | None


def spread(
    params: Sequence[Any],
) -> tuple[_Place, _Place, _Place, _Place, _Place, list[float], list[int], str]:
    """The arguments that carry parameters. An empty or mixed list could not be saved."""
    tensors: list[_Place] = [None] * _PLACES
    reals, integers, forms = [0.0] * _PLACES, [0] * _PLACES, ""
    for place, value in enumerate(params):
        if isinstance(value, Number):
            tensors[place], form = value.tensor, "n"
        elif isinstance(value, Tensor):
            tensors[place], form = value, "t"
        elif isinstance(value, float):
            reals[place], form = value, "r"
        elif value is not None:
            integers[place], form = value, "i"
        else:
            form = "-"
        forms += form
    return tensors[0], tensors[1], tensors[2], tensors[3], tensors[4], reals, integers, forms


def is_in_backward() -> bool:
    """Checkpointing runs a forward pass again there, so a draw counts as a replay."""
    return _current_graph_task_id() != -1


def _asserts(out: Tensor, generator: str) -> bool:
    """Other generators do not mark every bad element, so for them the library waits."""
    return not out.is_cpu and generator in _TENSOR_GENERATORS


def is_capturing(out: Tensor) -> bool:
    """Whether the current stream of its device is being captured into a graph."""
    if not out.is_cuda:
        return False
    if out.get_device() == torch.cuda.current_device():
        return torch.cuda.is_current_stream_capturing()
    with torch.cuda.device(out.device):
        return torch.cuda.is_current_stream_capturing()


def new_scratch(out: Tensor, size: int) -> Tensor:
    return out.new_empty(size, dtype=torch.uint8)


def _refuse_frozen_inputs(call: Arguments, out: Tensor) -> None:
    """The library sees these as numbers, and could not tell that they are meant to change."""
    if (call.may_freeze_key or "n" in call.forms) and is_capturing(out):
        what = "key" if call.may_freeze_key else "varying float parameter"
        raise ValueError(
            f"the stream is being captured into a graph, and the {what} of {call.op.name} is on "
            f"the CPU, so each replay would repeat its present value; keep it in a tensor on "
            f"{out.device}, and change that in place"
        )


def _keys_of(call: Arguments, out: Tensor) -> Any:
    """One key on the host is passed by value, so a device need not wait for a copy of it."""
    keys = call.keys.cpu() if out.is_cpu else call.keys
    return keys_of(keys.numpy() if keys.is_cpu else keys, call.generator)


def _fill_generally(
    call: Arguments, out: Tensor, rng: Rng | None, params: Sequence[Any], check_flags: int
) -> None:
    """It moves tensors between the host and a device, and explains a refusal."""
    options = {
        "out": out,
        "_is_out_fresh": bool(check_flags & _ops.DISPOSABLE_OUTPUT),
        "global_shape": call.global_shape,
        "offset": call.offset,
        "backend": cpu_backend(torch.get_num_threads()) if out.is_cpu else None,
        "_flags": call.flags,
        **_ops.options_of(check_flags),
    }
    source = None if call.op.is_keyless else rng or _keys_of(call, out)
    with torch.no_grad():
        draw(call.op.name, source, None, params, options)


def is_writable(out: Tensor) -> bool:
    """DLPack does not tell that a tensor is negated, or is only for inference mode to change."""
    return not out.is_neg() and (not out.is_inference() or is_inference_mode_enabled())


def _can_exchange(call: Arguments, given: Tensor | None) -> bool:
    if call.generator not in _TENSOR_GENERATORS or any(map(Tensor.is_neg, call.tensors)):
        return False
    return given is None or is_writable(given)


def fill(call: Arguments, given: Tensor | None, rng: Rng | None = None) -> Tensor:
    """It allocates the output if none is given. An Rng takes the place of the call's keys."""
    out = _allocate(call) if given is None else given
    if out.is_meta:
        return out
    if not rng and not out.is_cpu:
        _refuse_frozen_inputs(call, out)
    name, has_text, text = call.name.partition(":")
    op, params = OPS[name], (text.encode(),) if has_text else tuple(call.params)
    if "n" in call.forms:
        params = tuple(each.tensor.item() if isinstance(each, Number) else each for each in params)
    check_flags = call.check_flags | _ops.REPLAY * is_in_backward()
    is_checked = not check_flags & _ops.NO_CHECK
    asserts = is_checked and _asserts(out, call.generator) and can_assert(op, params, out)
    check_flags |= _ops.NO_CHECK * asserts | _ops.DISPOSABLE_OUTPUT * (given is None)

    def write(moved: tuple[Any, ...]) -> bool:
        key = None if op.is_keyless else rng or call.keys
        rest = torch.get_num_threads, new_scratch, call.flags, call.global_shape, call.offset
        if not _can_exchange(call, given) or not fill_exchanged(
            name, key, out, moved, check_flags, *rest
        ):
            _fill_generally(call, out, rng, moved, check_flags)
        elif given is not None:
            torch._C._increment_version((out,))
        return True

    if asserts:
        draw_asserting(op, params, out, call.flags, write)
    else:
        write(params)
    return out


def refuse_meta_inputs(call: Arguments) -> None:
    if any(each.is_meta for each in call.tensors) and call.device.type != "meta":
        raise ValueError(
            f"the key or a parameter of {call.op.name} is on the meta device, and has no values "
            f"to fill a tensor on {call.device} from"
        )


def _allocate(call: Arguments) -> Tensor:
    refuse_meta_inputs(call)
    order = call.order or list(range(len(call.shape)))
    return torch.empty_permuted(call.shape, order, dtype=call.dtype, device=call.device)


def _run(*values: Any) -> Tensor:
    return fill(Arguments(*values), None)


def _batch(info: Any, dims: Sequence[Any], *values: Any) -> tuple[Tensor, int]:
    """vmap's axis becomes the first batch axis, so the whole map is one draw."""
    call = Arguments(*values)
    tensors = list(values[:TENSORS])
    keys = call.keys[None] if dims[0] is None else call.keys.movedim(dims[0], 0)
    tensors[0] = keys.expand(info.batch_size, *keys.shape[1:])
    for place, form in enumerate(call.forms):
        if form != "t":
            continue
        tensor, dim = values[place + 1], dims[place + 1]
        tensor = tensor[None] if dim is None else tensor.movedim(dim, 0)
        rank = len(call.shape) - call.op.event_rank + call.op.params[place].event_rank
        tensors[place + 1] = tensor[(slice(None), *[None] * (rank + 1 - tensor.ndim))]
    order = call.order and [0, *(axis + 1 for axis in call.order)]
    batched = call._replace(shape=[info.batch_size, *call.shape], order=order)
    return apply(Arguments._make((*tensors, *batched[TENSORS:]))), 0


library = torch.library.Library("dlrand", "FRAGMENT")


def _declare(name: str, first: str, result: str, tags: Sequence[torch.Tag]) -> Any:
    library.define(
        f"{name}(Tensor keys, {first} first, Tensor? second, Tensor? third, Tensor? fourth, "
        "Tensor? fifth, float[] reals, SymInt[] integers, str forms, str name, str generator, "
        "SymInt[] shape, ScalarType dtype, Device device, int[]? order, SymInt[]? global_shape, "
        f"SymInt[]? offset, int flags, int check_flags) -> {result}",
        tags=(torch.Tag.pt2_compliant_tag, *tags),
    )
    return getattr(torch.ops.dlrand, name).default


def _define(name: str, *tags: torch.Tag) -> Any:
    op = _declare(name, "Tensor?", "Tensor", tags)
    library.impl(name, _disable_dynamo(_run), "CompositeExplicitAutograd")
    torch.library.register_fake(op, lambda *values: _allocate(Arguments(*values)), lib=library)
    torch.library.register_vmap(op, _batch, lib=library)
    return op


def _run_in_place(*values: Any) -> None:
    fill(Arguments(*values), values[1])


def _define_update(name: str, *tags: torch.Tag) -> Any:
    op = _declare(name, "Tensor(a!)", "()", tags)
    library.impl(name, _disable_dynamo(_run_in_place), "CompositeExplicitAutograd")
    torch.library.register_fake(
        op, lambda *values: refuse_meta_inputs(Arguments(*values)), lib=library
    )
    return op


_update_op = _define_update("update")
_uncaptured_update_op = _define_update("update_uncaptured", torch.Tag.cudagraph_unsafe)
draw_op = _define("draw")
uncaptured_op = _define("draw_uncaptured", torch.Tag.cudagraph_unsafe)


def varies(number: Any) -> bool:
    """Whether a compiled graph takes the number as an input."""
    if not torch.compiler.is_compiling() and not isinstance(number, (torch.SymInt, torch.SymFloat)):
        return False
    from torch.fx.experimental.symbolic_shapes import has_static_value

    return not has_static_value(number)


def _has_host_inputs(call: Arguments) -> bool:
    """A graph freezes a tensor on the CPU, and is recorded anew for each value of an integer."""
    numbers = (*call.integers, *(call.offset or ()))
    return any(each.is_cpu for each in call.tensors) or any(varies(each) for each in numbers)


def _is_unsafe(call: Arguments) -> bool:
    return call.device.type == "cuda" and _has_host_inputs(call)


def apply(call: Arguments) -> Tensor:
    result: Tensor = (uncaptured_op if _is_unsafe(call) else draw_op)(*call)
    return result


def update(call: Arguments) -> None:
    """Draws into x. It has no rules for autograd or vmap."""
    (_uncaptured_update_op if _is_unsafe(call) else _update_op)(*call)
