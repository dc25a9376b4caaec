"""Checking parameters in device memory without waiting for the device.

The library would wait to read them. Here it draws unchecked, and an asynchronous assertion fails
on a marker, on a value that did not fit, and on what leaves no marker. The plugin itself still
refuses a bad number.

Each PyTorch op costs the host more than most draws do, so there are few, and one reads the output.
The reductions used here all pass a NaN on. A condition is a bool tensor that must be all true.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.linalg import vector_norm

from .._ops import DISCRETE, INCLUSIVE_HIGH, LEAST_SHAPE, MOST_SHAPE, OPS, QUANTIZE, Op, Param

_LEAST_RIVAL = 2.0**-28  # As in core/checks/limit_laws.h.
# The value that each of the first parameters gives at a shape of 0.
_LIMITS = {"gamma": (0,), "chisquare": (0,), "dirichlet": (0,), "beta": (0, 1)}
_DEFAULT_BOUND = 2.0
_NORMAL_REACH = 6.34  # 2^-32 of a normal law lies beyond it.
_MOST_FACTOR = 2.0**100
# An input's values may look like markers, so each of these has a case in `_of_parameters`.
_FUSED = ("dropout", "add_noise", "stochastic_add", QUANTIZE)
_SIGNED_COUNTS = ("discrete_laplace", "discrete_gaussian")
# Every fault of theirs leaves a marker, so their parameters need no look.
_MARKED = {"categorical", "choice", "multinomial", "permutation"} | {
    op.name for op in OPS.values() if op.is_token_op
}


@functools.cache
def _checked_places(name: str, dtype: torch.dtype) -> list[int]:
    """Those of the parameters to check; none if an assertion could not."""
    op = OPS[name]
    if op.writes_keys or (op.has_input and name not in _FUSED) or not _is_comparable(dtype):
        return []
    return op.checked(range(len(op.params)), str(dtype).removeprefix("torch."))


def _is_comparable(dtype: torch.dtype) -> bool:
    return dtype.is_signed or dtype == torch.bool


def can_assert(op: Op, params: Sequence[Any], out: Tensor) -> bool:
    """Whether there are tensors to check, all beside `out`, in dtypes that PyTorch can compare."""
    places, device = _checked_places(op.name, out.dtype), out.device
    tensors = [params[place] for place in places if isinstance(params[place], Tensor)]
    return bool(tensors) and all(
        each.device == device and _is_comparable(each.dtype) for each in tensors
    )


def _least(values: Tensor) -> Tensor:
    return values if values.numel() == 1 else values.min()


def _greatest(values: Tensor) -> Tensor:
    return values if values.numel() == 1 else values.max()


def _extremes(values: Tensor) -> tuple[Tensor, Tensor]:
    return (values, values) if values.numel() == 1 else values.aminmax()


def _reach(values: Tensor) -> Tensor:
    """The greatest magnitude."""
    reach: Tensor = vector_norm(values, torch.inf)
    return reach


def _with_axes(value: Any, out: Tensor) -> Tensor:
    """Two tensors that have axes are compared in the wider dtype. No number is copied over."""
    if isinstance(value, Tensor):
        return value if value.ndim else value[None]
    return out.new_full((1,), value, dtype=torch.float64)


def _wide(shape: Any, out: Tensor) -> Tensor:
    """In a dtype that holds the ends of a shape parameter's range."""
    if not isinstance(shape, Tensor):
        return out.new_full((), shape, dtype=torch.float64)
    return shape.float() if shape.itemsize < 4 else shape


def _are_apart(op: Op, low: Any, high: Any, out: Tensor) -> Tensor:
    """As `check_bounds` in core/checks/rules.c."""
    low, high = _with_axes(low, out), _with_axes(high, out)
    down, end = out.new_full((), -torch.inf), high.to(out.dtype)
    if op.name == "uniform":
        least, greatest = low.to(out.dtype), end.nextafter(down)
    else:
        least, greatest = low, end if end is high else end.nextafter(down).where(end > high, end)
    are_neighbours = greatest == low if end is high else (greatest == low) & (end == high)
    are_apart: Tensor = (greatest.nextafter(down) >= least) | are_neighbours | (low == high)
    return are_apart


def _of_integer_bounds(low: Any, high: Any, out: Tensor, inclusive: bool) -> Iterator[Tensor]:
    low, high = (each.long() if isinstance(each, Tensor) else each for each in (low, high))
    yield low <= high if inclusive else low < high
    if out.dtype == torch.int64:
        return
    ends = torch.iinfo(out.dtype)
    if isinstance(low, Tensor):
        yield _least(low) >= ends.min
    if isinstance(high, Tensor):
        yield _greatest(high) <= ends.max + (not inclusive)


def _of_truncation(op: Op, params: Sequence[Any], out: Tensor) -> Iterator[Tensor]:
    low, high, mean, _ = params
    if low is None:
        low = -_DEFAULT_BOUND
        yield _least(_with_axes(mean, out)) >= low
    if high is None:
        high = _DEFAULT_BOUND
        yield _greatest(_with_axes(mean, out)) <= high
    if params[0] is not None or params[1] is not None:
        yield _are_apart(op, low, high, out)


def _of_parameters(op: Op, params: Sequence[Any], out: Tensor, flags: int) -> Iterator[Tensor]:
    first, last = params[0], params[-1]
    match op.name:
        case "bernoulli" | "dropout":
            least, greatest = _extremes(last)
            yield from (least >= 0, greatest <= 1)
        case "add_noise":
            least, greatest = _extremes(last)
            yield from (least >= 0, greatest.double() <= torch.finfo(out.dtype).max / _NORMAL_REACH)
        case "stochastic_add":
            yield _reach(last).float() <= _MOST_FACTOR
        case "stochastic_quantize":
            if isinstance(last, Tensor):
                least, greatest = _extremes(last)
                yield from (least.float() > 0, greatest.float() <= _MOST_FACTOR)
            if not out.is_floating_point():  # Its marker is also a good value.
                yield _reach(first).float() < torch.inf
        case "randint":
            yield from _of_integer_bounds(first, last, out, bool(flags & INCLUSIVE_HIGH))
        case "uniform":
            yield _are_apart(op, first, last, out)
        case "truncated_normal":
            yield from _of_truncation(op, params, out)
        case "multivariate_normal":
            yield ~last.triu(1).any()
        case "beta" if not any(_is_number_from(_LEAST_RIVAL, each) for each in params):
            a, b = (_with_axes(_wide(each, out), out) for each in params)
            yield (a.minimum(b) >= LEAST_SHAPE) | (a.maximum(b) >= _LEAST_RIVAL)
        case "dirichlet":
            least, greatest = _wide(first, out).aminmax(dim=-1)
            yield (least >= LEAST_SHAPE) | (greatest >= _LEAST_RIVAL)


def _of_values(op: Op, out: Tensor) -> Iterator[Tensor]:
    if op.is_token_op:  # Every fault marks its row, so one entry of each is enough to read.
        least = _least(out.select(-1, 0) if op.event_rank else out)
        yield least == least if out.is_floating_point() else least >= 0
    elif op.has_input or op.name in ("bernoulli", "randint"):
        return
    elif op.name == "uniform":
        least = _least(out)
        yield least == least
    elif out.is_floating_point():
        yield _reach(out) < torch.finfo(out.dtype).max
    elif op.name in _SIGNED_COUNTS:
        (least, greatest), most = _extremes(out), torch.iinfo(out.dtype).max
        yield from (least > -most, greatest < most)
    elif op.family == DISCRETE and op.name != "binomial":  # Its n fits, and may be the greatest.
        least, greatest = _extremes(out)
        yield from (least >= 0, greatest < torch.iinfo(out.dtype).max)
    else:
        yield _least(out) >= 0


def _is_number_from(least: float, value: Any) -> bool:
    return not isinstance(value, Tensor) and value >= least


def _kept(param: Param, value: Any, out: Tensor) -> Any:
    """The parameter, in a form that autograd ignores and that the draw does not write over."""
    if not isinstance(value, Tensor):
        return value
    if value.requires_grad:
        value = value.detach()
    return value.clone() if not param.is_data and value.data_ptr() == out.data_ptr() else value


def _moved_into_range(
    op: Op, params: Sequence[Any], out: Tensor
) -> tuple[tuple[Any, ...], list[tuple[Tensor, int]]]:
    """The parameters that the plugin takes, and where each limit then belongs."""
    moved, limits = list(params), []
    for place, limit in enumerate(_LIMITS.get(op.name, ())):
        if not _is_number_from(LEAST_SHAPE, params[place]):
            shape = _wide(params[place], out)
            moved[place] = shape.where(shape < 0, shape.clamp(min=LEAST_SHAPE))
            limits.append((shape == 0, limit))
    if op.name == "student_t":
        moved[0] = _wide(params[0], out).clamp(max=MOST_SHAPE)
    return tuple(moved), limits


@functools.cache
def _complaint(name: str, dtype: torch.dtype) -> str:
    return (
        f"dlrand.torch.{OPS[name].function} met a bad parameter, or a value that does not fit "
        f"{dtype}. On the CPU the error gives its index. To draw regardless, pass check=False"
    )


def draw_asserting(
    op: Op,
    params: tuple[Any, ...],
    out: Tensor,
    flags: int,
    fill: Callable[[tuple[Any, ...]], bool],
) -> bool:
    """`fill` draws into `out` with `check=False`, from the parameters that it is given.

    If it declines, by returning False, so does this.
    """
    has_rules = op.name not in _MARKED
    kept = [_kept(*pair, out) for pair in zip(op.params, params, strict=True)] if has_rules else []
    moved, limits = _moved_into_range(op, kept, out) if has_rules else (params, [])
    if not fill(moved):
        return False
    if not out.numel():
        return True
    complaint = _complaint(op.name, out.dtype)
    for each in (
        *(_of_parameters(op, kept, out, flags) if has_rules else ()),
        *_of_values(op, out),
    ):
        torch._assert_async(each if each.numel() == 1 else each.all(), complaint)
    for places, limit in limits:
        out.masked_fill_(places, limit)
    return True
