"""Philox's simplest draws in XLA's own ops, with the library's bits. They follow abi/kernel.

XLA has no fma, and may contract, reorder or widen float arithmetic. So each product of two float32
is taken in float64, where it is exact, and each result is rounded to float32 by integer ops, which
XLA must keep. That rounds a sum twice, and most ties towards zero. The tests try every input
against the kernel, and neither changes any result.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from ._operands import TENSOR, inlined, of_scalar
from ._plan import GENERATORS, Plan

_MOST_VALUES = 32
"""For more, a call to the library is faster."""

_DTYPES = dict.fromkeys(("split", "fold_in", "bits"), "uint32")
_DTYPES |= dict.fromkeys(("uniform", "normal"), "float32")
_ZERO_AND_ONE = [{inlined(*of_scalar(kind(n))) for kind in (int, float)} for n in (0, 1)]

_ROUNDS, _M0, _M1, _W0, _W1 = 10, 0xD2511F53, 0xCD9E8D57, 0x9E3779B9, 0xBB67AE85
_LOW, _SIGN, _ROOT_HALF = 0xFFFFFFFF, np.uint32(0x80000000), 0x3F3504F3
_LOG_2, _PI = map(float.fromhex, ("0x1.62e43p-1", "0x1.921fb6p1"))
_LOG_TERMS = """-0x1.38472ep-4 0x1.0860d4p-3 -0x1.0f3fa8p-3 0x1.226dfcp-3 -0x1.5425c4p-3
    0x1.99a41ap-3 -0x1.000432p-2 0x1.55555p-2 -0x1.fffff8p-2"""
_SINE_TERMS = "-0x1.2d9e5ap-1 0x1.465edcp1 -0x1.4abbbap2 -0x1.9e5eep-24"
_COSINE_TERMS = "0x1.d684aap-3 -0x1.55b7cep0 0x1.03c1b8p2 -0x1.3bd3ccp2 0x1p0"

_cast = lax.bitcast_convert_type


def can_draw(plan: Plan, operands: Sequence[Any]) -> bool:
    """Whether `draw` has this call, which the library could then refuse only for a reused key."""
    is_plain = not (plan.flags or plan.reads_values) and len(operands) == 1 + len(plan.forms)
    if not is_plain or GENERATORS[operands[0].shape[-1]] != "philox":
        return False
    if _DTYPES.get(plan.name) != plan.dtype or not 0 < math.prod(plan.shape) <= _MOST_VALUES:
        return False
    given = zip(plan.forms, _ZERO_AND_ONE, strict=False)
    return plan.name == "fold_in" or all(form in standard for form, standard in given)


def _apart(x: jax.Array) -> jax.Array:
    """Keeps XLA from fusing what made it with what reads it, which would repeat the work."""
    result: jax.Array = lax.optimization_barrier(x)
    return result


def _join(words: jax.Array) -> jax.Array:
    return words[..., 0].astype(np.uint64) | words[..., 1].astype(np.uint64) << 32


def _halves(keys: jax.Array, blocks: jax.Array, is_second: jax.Array) -> jax.Array:
    """A half of each of those blocks of the keys' streams: flat uint64, with the even word low."""
    counter = _join(keys[..., 2:]) + blocks
    k0, k1 = keys[..., 0].astype(np.uint64), keys[..., 1].astype(np.uint64)
    x0, x1 = counter & _LOW, counter >> 32
    x2 = x3 = jnp.zeros_like(counter)
    for done in range(_ROUNDS):
        p, q = x0 * _M0, x2 * _M1
        x0 = (q >> 32 ^ x1 ^ k0 + done * _W0) & _LOW
        x2 = (p >> 32 ^ x3 ^ k1 + done * _W1) & _LOW
        x1, x3 = q, p
    halves = jnp.where(is_second, x2, x0) | jnp.where(is_second, x3, x1) << 32
    return _apart(_apart(halves).ravel())  # XLA vectorises only the last axis.


def _round(x: jax.Array, ties_matter: bool = False) -> jax.Array:
    """To the nearest normal float32. It takes half the time if a tie may go towards zero."""
    bits = _cast(x, np.uint64)
    is_odd = bits >> 29 & 1 if ties_matter else 0
    return _cast((bits + (2**28 - 1) + is_odd) >> 29 << 29, np.float64)


def _horner(terms: str, x: jax.Array) -> jax.Array:
    first, *rest = map(float.fromhex, terms.split())
    total = jnp.full_like(x, first)
    for term in rest:
        total = _round(total * x + term)
    return total


def radius(word: jax.Array) -> jax.Array:
    """dlrand_radius32."""
    unit = word.astype(np.float32) * 2.0**-32 + 2.0**-33  # The product is exact.
    shifted = _cast(unit, np.int32) - _ROOT_HALF
    e = (shifted >> 23).astype(np.float64)
    f = _cast((shifted & 0x7FFFFF) + _ROOT_HALF, np.float32).astype(np.float64) - 1
    reduced = _round(_round(f * f) * _horner(_LOG_TERMS, f) + f)
    return jnp.sqrt(_round(e * _LOG_2 + reduced, ties_matter=True) * -2).astype(np.float32)


def cos_sin(word: jax.Array) -> tuple[jax.Array, jax.Array]:
    """dlrand_cos_sin32."""
    x = _cast(word >> 8 << 10, np.int32).astype(np.float64) * 2.0**-33
    z = _round(x * x)
    sine = x * _PI + _round(x * _horner(_SINE_TERMS, z))
    c, s = (_cast(each.astype(np.float32), np.uint32) for each in (_horner(_COSINE_TERMS, z), sine))
    quarter = word + 0x20000000
    odd = quarter << 1
    c, s = jnp.where(odd >= _SIGN, s, c), jnp.where(odd >= _SIGN, c, s)
    return _cast(c ^ (quarter ^ odd) & _SIGN, np.float32), _cast(s ^ quarter & _SIGN, np.float32)


def _normals(halves: jax.Array) -> jax.Array:
    """A pair of float32 in the place of each pair of words."""
    radii = radius(halves.astype(np.uint32))
    pair = (_cast(radii * side, np.uint32) for side in cos_sin((halves >> 32).astype(np.uint32)))
    # Adding the mean of 0 turns -0 into 0. XLA would drop a sum.
    low, high = (jnp.where(bits == _SIGN, 0, bits).astype(np.uint64) for bits in pair)
    return _cast(_apart(low | high << 32), np.float32)


def _folded(plan: Plan, keys: jax.Array, data: jax.Array) -> jax.Array:
    form = plan.forms[0]
    if form.kind != TENSOR:  # Where vmap has copied a scalar, the first copy serves.
        data = data.reshape(-1, 2)[0]
    ids = _join(data) if form.wide_dtype else data.astype(np.uint64)
    keys = lax.expand_dims(keys, range(keys.ndim - 1, len(plan.shape)))
    halves = _halves(keys, ids[..., None], jnp.array([False, True]))
    return _cast(halves, np.uint32).reshape(*jnp.broadcast_shapes(keys.shape[:-2], ids.shape), 4)


def _drawn(plan: Plan, keys: jax.Array) -> jax.Array:
    batch, own = keys.shape[:-1], plan.shape[keys.ndim - 1 :]
    count = math.prod(own)
    place = lax.iota(np.uint64, (count + 1) // 2)
    halves = _halves(keys[..., None, :], place >> 1, place & 1 == 1)
    values = _normals(halves) if plan.name == "normal" else _cast(halves, np.uint32)
    if plan.name == "uniform":  # XLA would merge the scale with a factor of the caller's.
        values = _apart((values & 0xFFFFFF).astype(np.float32) * 2.0**-24)
    values = values.reshape(*batch, -1)[..., :count]
    return values.reshape(*batch, *own)


def draw(plan: Plan, keys: jax.Array, *params: jax.Array) -> jax.Array:
    """It must be traced with x64 on."""
    values = _folded(plan, keys, *params) if plan.name == "fold_in" else _drawn(plan, keys)
    return jnp.broadcast_to(values, plan.shape)
