"""The samplers as XLA FFI calls on the CPU, for use under `jit`, `vmap`, `scan` and `grad`.

A philox key is an array of four uint32 on the last axis, so it needs no 64-bit mode. JAX's own
threefry keys, and a `dlrand.Key` or `KeyBatch`, work too.

>>> noise = jax.jit(lambda key: dlrand.jax.normal(key, (7, 8)))(dlrand.jax.key(42))
>>> np.array_equal(noise, dlrand.normal(dlrand.key(42), (7, 8)))
True

The keywords are `dtype`, `global_shape`, `offset`, which may be traced, `replay` and `check`.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero

from . import _arrays, _core, _host, _items, _keys, _ops
from ._arrays import Array
from ._call import rehearse
from ._core import Key
from ._draw import as_array
from ._key_batch import KeyBatch, key_data
from ._ops import OPS, Op, Param, Settings, Shape
from ._samplers import Samplers
from ._slopes import slope

Keys = jax.Array | Key | KeyBatch

_TARGET = "dlrand_draw"
_GENERATORS = {4: "philox", 2: "threefry"}  # By their keys' uint32 words.
_MAX_PARAMS, _MAX_RANK = 4, 32
_INT64, _UINT64, _DOUBLE, _TENSOR, _NONE = 1, 2, 3, 4, 6

jax.ffi.register_ffi_target(_TARGET, _core.xla_handler, platform="cpu")


class _Plan(NamedTuple):
    """The part of a call that is known while tracing."""

    op: Op
    shape: Shape
    dtype: str
    settings: Settings


def _is_typed(key: object) -> bool:
    return isinstance(key, jax.Array) and jnp.issubdtype(key.dtype, jax.dtypes.prng_key)


def _words(key: Array) -> jax.Array:
    if isinstance(key, (Key, KeyBatch)):
        if key.generator not in _GENERATORS.values():
            raise _core.UnsupportedError(f"dlrand.jax has philox and threefry, not {key.generator}")
        return jnp.asarray(key_data(key).view(np.uint32))
    if _is_typed(key) and jax.random.key_impl(key) == "threefry2x32":
        return jax.random.key_data(key)
    if getattr(key, "dtype", None) == np.uint32 and key.ndim and key.shape[-1] in _GENERATORS:
        return jnp.asarray(key)
    raise TypeError(
        f"key is {key!r:.80}; it must come from dlrand.jax.key, dlrand.key or jax.random.key"
    )


def _pack_param(value: object) -> bytes:
    if isinstance(value, float):
        return struct.pack("<Qd", _DOUBLE, value)
    if isinstance(value, int):
        return struct.pack("<QQ", _INT64 if value < 0 else _UINT64, value % 2**64)
    return struct.pack("<QQ", _NONE if value is None else _TENSOR, 0)


def _pack(plan: _Plan, is_threefry: bool, params: Sequence[object]) -> np.ndarray[Any, Any]:
    """The `packed_call` of src/xla.c."""
    flags, check_flags, whole, offset = plan.settings[:4]
    head = struct.pack("<5q", plan.op.code, is_threefry, flags, check_flags, len(whole or ()))
    body = b"".join(map(_pack_param, params)).ljust(16 * _MAX_PARAMS, b"\0")
    box = [np.int64(part or ()).tobytes().ljust(8 * _MAX_RANK, b"\0") for part in (whole, offset)]  # type: ignore[arg-type]
    return np.frombuffer(b"".join((head, body, *box)), np.int64)


def _call(plan: _Plan, words: jax.Array, moved: jax.Array, params: Sequence[Any]) -> jax.Array:
    """`moved` is the traced part of the offset."""
    op, sample_rank = plan.op, len(plan.shape) - plan.op.event_rank
    # With every axis spelled out, those that vmap adds line up with the output's.
    operands = [
        jax.lax.broadcast_to_rank(value, sample_rank + param.event_rank)
        for param, value in zip(op.params, params, strict=True)
        if isinstance(value, jax.Array)
    ]
    if isinstance(text := next(iter(params), None), bytes):
        operands = [jnp.asarray(np.frombuffer(text, np.uint8))]
    if op.name != "key":
        operands.insert(0, words)
    if plan.settings.global_shape:
        operands.append(moved)
    result = jax.ShapeDtypeStruct(plan.shape, _arrays.numpy_dtype(plan.dtype))
    call = jax.ffi.ffi_call(_TARGET, result, vmap_method="expand_dims")
    return call(*operands, call=_pack(plan, words.shape[-1] == 2, params))


def _with(scalars: Sequence[Any], arrays: Mapping[int, Any]) -> list[Any]:
    return [arrays.get(place, value) for place, value in enumerate(scalars)]


@functools.partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _differentiable(
    plan: _Plan, scalars: Sequence[Any], words: jax.Array, moved: jax.Array, arrays: dict[int, Any]
) -> jax.Array:
    return _call(plan, words, moved, _with(scalars, arrays))


def _push_forward(
    plan: _Plan, scalars: Sequence[Any], primals: tuple[Any, ...], tangents: tuple[Any, ...]
) -> tuple[jax.Array, jax.Array]:
    words, moved, arrays = primals
    params = _with(scalars, arrays)
    check_flags = plan.settings.check_flags | _ops.REPLAY
    again = plan._replace(settings=plan.settings._replace(check_flags=check_flags))

    def redraw(name: str, values: Sequence[Any], dtype: str = plan.dtype) -> jax.Array:
        return _run(again._replace(op=OPS[name], dtype=dtype), words, moved, values)

    total = jnp.zeros(plan.shape, _arrays.numpy_dtype(plan.dtype))
    for place, tangent in tangents[2].items():
        if isinstance(tangent, SymbolicZero):
            continue
        if plan.op.name == "shuffle":
            axis = params[1] % tangent.ndim
            places = jax.lax.broadcasted_iota(jnp.int32, tangent.shape, axis)
            term = jnp.take_along_axis(
                tangent, redraw("shuffle", (places, params[1]), "int32"), axis
            )
        elif plan.op.name == "dropout" and place == 0:
            term = tangent * redraw("dropout", (jnp.ones((), total.dtype), params[1]))
        else:
            term = tangent * slope(plan.op, place, params, redraw, jnp.log)
        total += term.astype(total.dtype)
    return _differentiable(plan, scalars, *primals), total


_differentiable.defjvp(_push_forward, symbolic_zeros=True)


def _run(plan: _Plan, words: jax.Array, moved: jax.Array, params: Sequence[Any]) -> jax.Array:
    arrays = {place: value for place, value in enumerate(params) if isinstance(value, jax.Array)}
    if not arrays or not plan.op.is_differentiable or "float" not in plan.dtype:
        constants = {place: jax.lax.stop_gradient(value) for place, value in arrays.items()}
        return _call(plan, words, moved, _with(params, constants))
    return _differentiable(plan, tuple(_with(params, dict.fromkeys(arrays))), words, moved, arrays)


def _has_jax_array(value: object) -> bool:
    return any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value))


def _refuse_narrowing(name: str, value: Array) -> None:
    held = jax.dtypes.canonicalize_dtype(value.dtype)
    if value.dtype.kind in "iu" and not np.array_equal(value.astype(held), value):
        raise ValueError(f"{name} does not fit {held}; turn on jax_enable_x64")


def _read_items(name: str, value: object) -> jax.Array:
    if not _has_jax_array(value):
        value = _host.item_array(name, value)
        if value.dtype.kind in "OSUmM":
            raise TypeError(f"{name} has dtype {value.dtype}, which JAX lacks; use dlrand itself")
        _refuse_narrowing(name, value)
    return jnp.asarray(value)


def _pick(items: object, axis: int, draw_indices: _items.DrawIndices) -> jax.Array:
    picked: jax.Array = _items.pick(_read_items("items", items), axis, draw_indices)
    return picked


def _read_param(param: Param, value: Array) -> Array:
    if _ops.is_scalar(param, value):
        return _ops.as_scalar(param, value)
    if not _has_jax_array(value):
        value = as_array(param, value)
        _refuse_narrowing(param.name, value)
    array = jnp.asarray(value)
    is_cast = array.dtype.kind in "biu" and not param.is_integer and param.name != "x"
    return array.astype(float) if is_cast else array


def _as_given(param: Param, value: Array, read: Array) -> Array:
    """For the checks: an array on the host, before JAX narrows it."""
    if not isinstance(read, jax.Array) or param.name == "x" or _has_jax_array(value):
        return read
    return as_array(param, value)


def _draw(
    name: str, key: Keys, shape: object, values: Sequence[object], options: Mapping[str, Any]
) -> jax.Array:
    op, words = OPS[name], _words(key)
    _ops.check_options(op, options, _ops.COMMON_OPTIONS)
    if name == "shuffle":
        values = (x := _read_items("x", values[0]), values[1])
        if _items.has_foreign_dtype(x):
            return _items.shuffle(  # type: ignore[no-any-return]
                x,
                None if shape is None else _ops.checked_shape(shape),
                options,
                jnp.arange,
                lambda places, extents, rest: _draw(name, key, extents, (places, values[1]), rest),
            )
    batch = words.shape[:-1]
    params = [_read_param(*pair) for pair in zip(op.params, values, strict=True)]
    extents = _ops.checked_shape(_ops.infer_shape(op, batch, params) if shape is None else shape)
    asked = _arrays.dtype_name(options.get("dtype"))
    dtype = _ops.choose_dtype(op, asked, params)
    held = jax.dtypes.canonicalize_dtype(_arrays.numpy_dtype(dtype)).name
    if asked and held != asked:
        raise TypeError(f"dtype is {asked}, which JAX has only with jax_enable_x64")

    settings = _ops.read_settings(op, params, options)
    offset = settings.offset or (0,) * len(settings.global_shape or ())
    traced = [entry if isinstance(entry, jax.Array) else 0 for entry in offset]
    if settings.offset:
        fixed = tuple(0 if isinstance(entry, jax.Array) else entry for entry in offset)
        settings = settings._replace(offset=fixed)
    known = [_as_given(*each) for each in zip(op.params, values, params, strict=True)]
    rehearse(op, _GENERATORS[words.shape[-1]], batch, (extents, held), known, settings)
    if name == "shuffle":
        params[1] = _ops.axis_from_end(params[1], len(extents))
    return _run(_Plan(op, extents, held, settings), words, jnp.array(traced, jnp.int32), params)


def _derive(name: str, key: Keys, shape: Shape, data: Sequence[object], replay: bool) -> jax.Array:
    options = {"dtype": "uint32", "replay": replay}
    words = _draw(name, key, (*shape, _words(key).shape[-1]), data, options)
    return jax.random.wrap_key_data(words, impl="threefry2x32") if _is_typed(key) else words


def key(seed: int | jax.Array | Key | KeyBatch, generator: str = "philox") -> jax.Array:
    """The key for a seed, or for each in an array; or a `dlrand.Key` or batch, as a JAX array."""
    if isinstance(seed, (Key, KeyBatch)):
        return _words(seed)
    if not _has_jax_array(seed):
        return _words(_keys.key(seed, generator))
    return _derive("key", _core.make_key(0, generator), np.shape(seed), [seed], False)


def split(key: Keys, n: int | Shape = 2, *, replay: bool = False) -> jax.Array:
    """`n` new keys from each key, as in `dlrand.split`."""
    return _derive("split", key, (*_words(key).shape[:-1], *_ops.checked_shape(n)), [], replay)


def fold_in(key: Keys, data: int | str | bytes | jax.Array, *, replay: bool = False) -> jax.Array:
    """The key for an integer, a name, or each id in an array, as in `dlrand.fold_in`."""
    op = OPS["fold_in_string" if isinstance(data, (str, bytes)) else "fold_in"]
    value = _read_param(op.params[0], data)
    shape = _ops.infer_shape(op, _words(key).shape[:-1], [value])
    return _derive(op.name, key, shape, [value], replay)


_samplers: Samplers[Keys, jax.Array] = Samplers(_draw, _pick)

bits = _samplers.bits
uniform = _samplers.uniform
normal = _samplers.normal
randint = _samplers.randint
bernoulli = _samplers.bernoulli
truncated_normal = _samplers.truncated_normal
exponential = _samplers.exponential
gumbel = _samplers.gumbel
laplace = _samplers.laplace
logistic = _samplers.logistic
cauchy = _samplers.cauchy
lognormal = _samplers.lognormal
gamma = _samplers.gamma
loggamma = _samplers.loggamma
beta = _samplers.beta
chisquare = _samplers.chisquare
student_t = _samplers.student_t
rademacher = _samplers.rademacher
geometric = _samplers.geometric
poisson = _samplers.poisson
binomial = _samplers.binomial
dirichlet = _samplers.dirichlet
multivariate_normal = _samplers.multivariate_normal
multinomial = _samplers.multinomial
categorical = _samplers.categorical
choice = _samplers.choice
permutation = _samplers.permutation
shuffle = _samplers.shuffle
dropout = _samplers.dropout
add_noise = _samplers.add_noise
stochastic_round = _samplers.stochastic_round
