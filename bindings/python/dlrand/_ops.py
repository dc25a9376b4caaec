"""The library's op table, and the rules for shapes and options that every front end shares.

torch.compile traces this file, so it keeps to simple Python and lets extents be symbolic.
"""

from __future__ import annotations

import numbers
import operator
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core

Shape = tuple[int, ...]
Scalar = float | bytes | None

INCLUSIVE_HIGH, INDEPENDENT = 1, 2
REPLAY, CHECK_ELEMENTS, NO_CHECK, ALLOW_INEXACT, DISPOSABLE_OUTPUT = 1, 2, 4, 8, 32
CUSTOM, CONTINUOUS, DISCRETE, ROW_OP = range(4)
QUANTIZE = "stochastic_quantize"
# As in core/checks/limit_laws.h: a plugin's range, and how many first parameters may lie beyond it.
LEAST_SHAPE, MOST_SHAPE = 2.0**-60, 2.0**60
LIMITED_SHAPES = {"gamma": 1, "chisquare": 1, "dirichlet": 1, "beta": 2, "student_t": 1}
# Each with its default, and the flag for the other value.
_CHECK_OPTIONS = (
    ("replay", False, REPLAY),
    ("check", True, NO_CHECK),
    ("allow_inexact", False, ALLOW_INEXACT),
)


class Param(NamedTuple):
    name: str
    role: str
    """One of real, integer, word (an integer mod 2^64), text, or input (a tensor to transform)."""
    dtype: str | None
    """For an input whose dtype is not the output's."""
    takes_scalar: bool
    is_optional: bool
    event_rank: int

    @property
    def is_integer(self) -> bool:
        return self.role in ("integer", "word")

    @property
    def is_data(self) -> bool:
        """Whether it is a tensor to transform. One whose role is real may have any float dtype."""
        return self.role == "input" or not (self.takes_scalar or self.event_rank)


class Op(NamedTuple):
    code: int
    name: str
    params: tuple[Param, ...]
    dtypes: tuple[str, ...]
    default_dtype: str
    event_rank: int
    family: int
    writes_keys: bool
    components: int
    """The extent of the event axis, if it is neither a key's nor a row's; or 0."""
    is_keyless: bool

    @property
    def function(self) -> str:
        """The name by which users call it."""
        if self.name == QUANTIZE:
            return "stochastic_round"
        return self.name.removesuffix("_with_logprobs")

    @property
    def has_input(self) -> bool:
        return len(self.params) > 0 and self.params[0].is_data

    @property
    def keeps_dtype(self) -> bool:
        """Whether the output has the dtype of x."""
        return self.has_input and self.params[0].role == "input" and not self.params[0].dtype

    @property
    def is_row_op(self) -> bool:
        return self.family == ROW_OP

    @property
    def is_token_op(self) -> bool:
        return self.name in ("sample_tokens", "sample_tokens_with_logprobs", "token_logprobs")

    @property
    def is_differentiable(self) -> bool:
        return "float" in self.default_dtype

    def checked(self, params: Sequence[Any], dtype: str) -> list[Any]:
        """Those that can have a bad value. Data cannot, unless it is rounded to an integer."""
        checks_data = self.name == QUANTIZE and dtype == "int8"
        pairs = zip(self.params, params, strict=True)
        return [value for param, value in pairs if checks_data or not param.is_data]


def _read_table() -> dict[str, Op]:
    table: dict[str, Op] = {}
    while row := _core.describe_op(code := len(table) + 1):
        name, params, types, *rest = row
        described = tuple(Param(*param) for param in params)
        table[name] = Op(code, name, described, tuple(types.split(", ")), *rest)
    return table


OPS = _read_table()
DTYPES = frozenset(OPS["shuffle"].dtypes)
"""Those that the library reads. It only writes the float8 ones."""
FLOAT8_DTYPES = frozenset(OPS[QUANTIZE].dtypes) - DTYPES


class Settings(NamedTuple):
    """The options that go to the library as they are."""

    flags: int
    check_flags: int
    global_shape: Shape | None
    offset: Shape | None
    index_origin: int
    index_strides: Shape | None
    run_length: int


COMMON_OPTIONS = ("_flags", "dtype", "global_shape", "offset", "replay", "check", "allow_inexact")


def check_options(op: Op, options: Mapping[str, Any], allowed: Collection[str]) -> None:
    for name in options:
        if name not in allowed:
            raise TypeError(f"{op.function}() got an unexpected keyword argument '{name}'")


def no_gradient(name: str, dtype: str, cure: str) -> NotImplementedError:
    """A result's gradient has the result's dtype, and most would round to 0 in a float8."""
    return NotImplementedError(
        f"stochastic_round to {dtype} has no gradient for {name}, since 8 bits cannot carry one; "
        f"give it {cure}"
    )


def read_flag(name: str, value: Any) -> bool:
    """Truthiness would read "False" as true."""
    if isinstance(value, (int, np.bool_, np.integer)) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{name} is {value!r}; it must be True or False")


def check_flags_of(options: Mapping[str, Any]) -> int:
    flags = 0
    for name, default, flag in _CHECK_OPTIONS:
        if name in options and read_flag(name, options[name]) != default:
            flags |= flag
    return flags


def options_of(check_flags: int) -> dict[str, Any]:
    return {name: bool(check_flags & flag) != default for name, default, flag in _CHECK_OPTIONS}


def _of_array(value: object, attribute: str, default: object) -> Any:
    # torch.compile cannot ask a symbolic number for an attribute.
    return default if isinstance(value, (int, float)) else getattr(value, attribute, default)


def dtype_of(value: object) -> str:
    """The name of an array's dtype, whatever its byte order; "" for a scalar."""
    dtype = _of_array(value, "dtype", "")
    if isinstance(dtype, str):
        return dtype
    return dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


def has_axes(value: object) -> bool:
    return isinstance(value, (tuple, list, range)) or _of_array(value, "ndim", 0) != 0


def as_shape(value: Any) -> Shape:
    return tuple(value) if has_axes(value) else (value,)


def refuse_tensor_as_shape(value: object) -> None:
    """PyTorch and JAX take a parameter where we take the shape."""
    is_array = _of_array(value, "dtype", None) is not None
    if is_array and not isinstance(value, (np.ndarray, np.generic)):
        raise TypeError(
            "shape is a tensor, which is no shape; give a parameter by its name, "
            "and a shape as a tuple of integers"
        )


def _extent(value: Any) -> int:
    if isinstance(value, bool):
        raise TypeError
    return operator.index(value)


def checked_shape(value: object) -> Shape:
    refuse_tensor_as_shape(value)
    try:
        shape = tuple(map(_extent, as_shape(value)))
    except TypeError:
        raise TypeError(f"shape is {value!r}; it must be an integer or a tuple of them") from None
    if any(extent < 0 for extent in shape):
        raise ValueError(f"shape is {shape}; extents cannot be negative")
    return shape


def read_settings(op: Op, params: Sequence[Any], options: Mapping[str, Any]) -> Settings:
    whole, offset = options.get("global_shape"), options.get("offset")
    if whole is None and offset is not None:
        if op.name != "permutation" or not isinstance(params[0], int):
            raise TypeError("offset needs global_shape, the shape of the whole")
        whole = min(params[0], 2**63 - 1)
    strides = options.get("index_strides")
    return Settings(
        options.get("_flags", 0),
        check_flags_of(options),
        None if whole is None else as_shape(whole),
        None if offset is None else as_shape(offset),
        options.get("index_origin", 0),
        None if strides is None else as_shape(strides),
        options.get("run_length", 0),
    )


def is_scalar(param: Param, value: object) -> bool:
    """Whether `as_scalar` is the way to read the value, which otherwise is array-like."""
    if value is None or isinstance(value, (str, bytes)):
        return True
    return param.takes_scalar and isinstance(value, (numbers.Number, np.generic))


def as_scalar(param: Param, value: Any) -> Scalar:
    if value is None and param.is_optional:
        return None
    if param.role == "text":
        return value.encode() if isinstance(value, str) else bytes(value)
    if type(value) is float and not param.is_integer:
        return value
    is_number = not isinstance(value, (str, bytes, complex, type(None))) and (
        not isinstance(value, np.generic) or value.dtype.kind not in "cmM"
    )
    if is_number and isinstance(value, (int, np.integer, np.bool_)):
        return int(value) if param.is_integer else _integer_as_real(param, int(value))
    if param.is_integer or not is_number:
        wanted = "an integer" if param.is_integer else "a real number"
        wanted = f"{wanted} or an array" if param.takes_scalar else "an array"
        raise TypeError(f"{param.name} is {value!r}; it must be {wanted}")
    return float(value)


def _integer_as_real(param: Param, value: int) -> float:
    """One that a float64 may not hold stays whole, so that the library sees bounds collapse."""
    if abs(value) >= 2**1023:
        raise ValueError(f"{param.name} has {value.bit_length()} bits; it must fit a float64")
    return value if 2**53 < abs(value) < 2**63 else float(value)


def _check_param_dtype(param: Param, dtype: str, out_dtype: str) -> None:
    if param.dtype:
        wanted, fits = param.dtype, dtype == param.dtype
    elif param.role == "input":
        wanted, fits = f"the output's, {out_dtype}", dtype == out_dtype
    else:
        allowed = OPS["randint" if param.is_integer else "normal"].dtypes
        wanted, fits = "an integer type" if param.is_integer else "a float type", dtype in allowed
    if not fits:
        raise TypeError(f"{param.name} has dtype {dtype}; it must be {wanted}")


def choose_dtype(op: Op, given: str | None, params: Sequence[Any]) -> str:
    """The output's dtype. It also checks those of array parameters, which have a `dtype`."""
    names = [dtype_of(value) for value in params]
    if given is None and op.keeps_dtype:
        given = names[0]
    dtype = given or op.default_dtype
    if dtype not in op.dtypes:
        raise TypeError(f"the output's dtype is {dtype}; {op.name} writes {', '.join(op.dtypes)}")
    for param, name in zip(op.params, names, strict=True):
        if name:
            _check_param_dtype(param, name, dtype)
    return dtype


def follow_model(
    op: Op,
    shape: Shape | None,
    dtype: str | None,
    options: Mapping[str, Any],
    model: tuple[Shape, str],
) -> tuple[Shape | None, str | None]:
    """The output's shape and dtype, as far as `model`, those of `out` or `like`, settles them."""
    if options.get("out") is None:
        if shape is None and not op.has_input and not op.is_row_op:
            shape = model[0]
        is_open = not dtype and not op.has_input
        if is_open and op.is_differentiable and model[1] not in DTYPES:
            raise TypeError(
                f"like has dtype {model[1]}, but {op.name} writes {', '.join(op.dtypes)}; "
                "give one as dtype"
            )
        follows = is_open and model[1] in op.dtypes
        return shape, model[1] if follows else dtype
    if options.get("like") is not None:
        raise TypeError("out and like are both given; give one")
    if shape is not None and shape != model[0]:
        raise ValueError(f"shape is {shape}, but out has shape {model[0]}")
    if dtype is not None and dtype != model[1]:
        raise TypeError(f"dtype is {dtype}, but out has dtype {model[1]}")
    return model


def _broadcast(first: Shape, second: Shape) -> Shape:
    if len(first) < len(second):
        first, second = second, first
    lead = len(first) - len(second)
    result = list(first)
    for axis, extent in enumerate(second):
        if first[lead + axis] == 1:
            result[lead + axis] = extent
        elif extent != 1 and extent != first[lead + axis]:
            raise ValueError(
                f"the keys and parameters have shapes {first} and {second}, which do not "
                "broadcast; keys index the output's first axes, and parameters its last"
            )
    return tuple(result)


def _refuse_crossing(op: Op, batch: Shape, params: Sequence[Any]) -> None:
    """An axis of 1 left by keepdims or [:, None] would cross what is one for each row with all."""
    shapes = [tuple(_of_array(value, "shape", ())) for value in params]
    for row, rows in zip(op.params, shapes, strict=True):
        if row.event_rank != 1 or len(rows) < 2:
            continue
        others = [
            (p.name, own) for p, own in zip(op.params, shapes, strict=True) if not p.event_rank
        ]
        for name, own in (("key", batch), *others):
            is_kept = len(own) >= len(rows) and own[-1] == 1
            is_mirrored = name != "key" and 0 < len(own) < len(rows) - 1 and rows[-2] == 1
            if is_kept or (is_mirrored and own[-1] != 1 and rows[-3] != 1):
                raise ValueError(
                    f"{name} has shape {tuple(own)} and {row.name} has {rows}, so each entry would "
                    "meet every row; line their axes up, or give shape if that is meant"
                )


def _refuse_unaligned_settings(op: Op, params: Sequence[Any]) -> None:
    """With logits of (requests, positions, tokens), a setting of one axis could mean either."""
    rows = tuple(_of_array(params[0], "shape", ()))
    for param, value in zip(op.params[1:], params[1:], strict=True):
        own = tuple(_of_array(value, "shape", ()))
        if len(own) < len(rows) - 1 and any(extent != 1 for extent in own):
            raise ValueError(
                f"{param.name} has shape {own} and logits has {rows}, so it is unclear which rows "
                f"an entry is for; give it {len(rows) - 1} axes, of extent 1 where it does not vary"
            )


def infer_shape(op: Op, batch: Shape, params: Sequence[Any]) -> Shape:
    """The least output that the keys and parameters fit. Array parameters have a `shape`."""
    if op.name == "permutation":
        if not isinstance(params[0], int):
            raise TypeError("with an array for n, permutation needs a shape")
        return (*batch, max(params[0], 0))
    if op.is_row_op:
        _refuse_crossing(op, batch, params)
    if op.is_token_op:
        _refuse_unaligned_settings(op, params)
    samples: Shape = ()
    events: Shape = ()
    for param, value in zip(op.params, params, strict=True):
        shape = tuple(_of_array(value, "shape", ()))
        samples = _broadcast(samples, shape[: max(len(shape) - param.event_rank, 0)])
        if param.event_rank and op.event_rank:
            events = (op.components,) if op.components else shape[-1:] or (1,)
    return _broadcast(batch, samples[: len(batch)]) + samples[len(batch) :] + events


def axis_from_end(axis: Any, rank: int) -> Any:
    """A shuffle's axis, in a form that survives the axes that vmap puts in front."""
    return axis - rank if 0 <= axis < rank else axis
