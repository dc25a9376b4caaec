"""The derivatives of the samplers by their real parameters, for PyTorch's and JAX's autograd.

A slope is worked out from the same draw made again, so a backward pass keeps no values. All
arithmetic is in float32, or float64 for that output.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _implicit
from ._arrays import Array
from ._implicit import safe_log
from ._ops import Op

_TRUNCATION_DEFAULTS = (-2.0, 2.0, 0.0, 1.0)


class Draw(NamedTuple):
    """A call, as its framework lends it."""

    op: Op
    params: Sequence[Any]
    """In the framework's own form; None for one that is left out."""
    xp: Any
    """`jax.numpy` or `torch`."""
    real: Callable[[Any], Array]
    """One of `params`, or a float, as an array in the working dtype."""
    redraw: Callable[[str, Sequence[Any]], Array]
    """Repeats the call as another op or with other parameters, in the working dtype."""
    identity: Callable[[int], Array]
    """The identity matrix of that size, beside the parameters."""

    def value(self) -> Array:
        return self.redraw(self.op.name, self.params)

    def shape_param(self, place: int) -> Array:
        """As the library takes it, at the nearest value in its range."""
        return _in_range(self.xp, self.real(self.params[place]))


def redraws_in_float32(name: str, generator: str, dtype: str) -> bool:
    """Whether a 16-bit draw is a float32 one rounded, from which its slopes are more exact."""
    return dtype in ("float16", "bfloat16") and generator == "philox" and name != "uniform"


class Elementwise(NamedTuple):
    """A slope's `push` takes a parameter's tangent to the output's. `pull` is its transpose, but
    may leave a sum over the axes along which the parameter, of that shape, is broadcast.
    """

    factor: Array

    def push(self, tangent: Array) -> Array:
        return tangent * self.factor

    def pull(self, gradient: Array, shape: Sequence[int]) -> Array:
        return gradient * self.factor


class OnSimplex(NamedTuple):
    """Each share moves by its own beta law, and the others give way in proportion.

    See Jankowiak and Obermeyer, Pathwise derivatives beyond the reparameterization trick, 2018.
    """

    xp: Any
    shares: Array
    logit_slopes: Array

    def push(self, tangent: Array) -> Array:
        moved = tangent * self.logit_slopes * self.shares
        return moved * self._others(self.shares) - self.shares * self._others(moved)

    def pull(self, gradient: Array, shape: Sequence[int]) -> Array:
        lead = gradient * self._others(self.shares) - self._others(gradient * self.shares)
        return lead * self.logit_slopes * self.shares

    def _others(self, values: Array) -> Array:
        return _sum_of_others(self.xp, values, self.shares)


class ByFactor(NamedTuple):
    """The slope of a lower triangle times `normals`."""

    xp: Any
    normals: Array

    def push(self, tangent: Array) -> Array:
        return self.xp.einsum("...jk,...k->...j", self.xp.tril(tangent), self.normals)

    def pull(self, gradient: Array, shape: Sequence[int]) -> Array:
        rank = gradient.ndim - 1
        every, row, column = list(range(rank)), rank, rank + 1
        kept = [axis for axis, n in enumerate(shape[:-2], rank + 2 - len(shape)) if n != 1]
        operands = gradient, [*every, row], self.normals, [*every, column], [*kept, row, column]
        return self.xp.tril(self.xp.einsum(*operands)).reshape(shape)


def _in_range(xp: Any, shape: Array) -> Array:
    return xp.clip(shape, _implicit.LEAST_SHAPE, _implicit.GREATEST_SHAPE)


def _sum_of_others(xp: Any, values: Array, weights: Array) -> Array:
    """Along the last axis. It is summed afresh for the one that outweighs them, or would cancel."""
    outweighs = weights > 0.75 * weights.sum(-1)[..., None]
    minor = xp.where(outweighs, 0.0, values).sum(-1)[..., None]
    return xp.where(outweighs, minor, values.sum(-1)[..., None] - values)


def _gamma_slope(xp: Any, standard: Array, alpha: Array) -> Array:
    return standard * _implicit.log_gamma_slope(xp, safe_log(xp, standard), alpha)


def _beta_slope(draw: Draw, place: int) -> Array:
    xp, x = draw.xp, draw.value()
    sign, logit = (-1 if place else 1), safe_log(xp, x) - safe_log(xp, 1 - x)
    own, other = draw.shape_param(place), draw.shape_param(1 - place)
    return sign * x * (1 - x) * _implicit.logit_beta_slope(xp, sign * logit, own, other)


def _dirichlet_slope(draw: Draw) -> OnSimplex:
    xp, shares, alpha = draw.xp, draw.value(), draw.shape_param(0)
    logit = safe_log(xp, shares) - safe_log(xp, _sum_of_others(xp, shares, shares))
    others = _in_range(xp, _sum_of_others(xp, alpha, alpha))
    return OnSimplex(xp, shares, _implicit.logit_beta_slope(xp, logit, alpha, others))


def _truncated_slope(draw: Draw, place: int) -> Array:
    xp, x = draw.xp, draw.value()
    low, high, mean, std = (
        draw.real(default if given is None else given)
        for given, default in zip(draw.params, _TRUNCATION_DEFAULTS, strict=True)
    )
    z = xp.clip((x - mean) / std, -1e18, 1e18)
    far = 2 * xp.abs(z) + 40  # No density is left at that distance, so it stands for infinity.
    below, above = (xp.minimum(room, far * std) / std for room in (x - low, high - x))
    by_low, by_high = _implicit.truncation_slopes(xp, z, below, above)
    by_mean = 1 - by_low - by_high
    return (by_low, by_high, by_mean, z * by_mean + below * by_low - above * by_high)[place]


def _standard_components(draw: Draw) -> Array:
    identity = draw.identity(draw.real(draw.params[0]).shape[-1])
    return draw.redraw("multivariate_normal", (0 * identity[0], identity))


def _elementwise_slope(draw: Draw, place: int) -> Array:
    op, params, xp, redraw = draw.op, draw.params, draw.xp, draw.redraw
    match op.name, op.params[place].name:
        case "normal" | "gumbel" | "laplace" | "logistic" | "cauchy", _:
            return redraw(op.name, (0.0, 1.0)) if place else 1
        case "uniform", _:
            unit = redraw("uniform", (0.0, 1.0))
            return unit if place else 1 - unit
        case "exponential" | "gamma", "scale":
            return redraw(op.name, (*params[:-1], 1.0))
        case "lognormal", _:
            return draw.value() * (xp.log(redraw("lognormal", (0.0, 1.0))) if place else 1)
        case "add_noise", "std":
            return redraw("normal", (0.0, 1.0))
        case ("add_noise" | "stochastic_round", "x") | ("multivariate_normal", "mean"):
            return 1
        case "gamma", _:
            standard = redraw("gamma", (params[0], 1.0))
            return draw.real(params[1]) * _gamma_slope(xp, standard, draw.shape_param(0))
        case "chisquare", _:
            return _gamma_slope(xp, draw.value() / 2, draw.shape_param(0) / 2)
        case "loggamma", _:
            return _implicit.log_gamma_slope(xp, draw.value(), draw.shape_param(0))
        case "beta", _:
            return _beta_slope(draw, place)
        case "student_t", _:
            return _implicit.student_t_slope(xp, draw.value(), draw.shape_param(0))
        case "truncated_normal", _:
            return _truncated_slope(draw, place)
    raise NotImplementedError(f"dlrand's {op.name} has no gradient for {op.params[place].name}")


def slope(draw: Draw, place: int) -> Elementwise | OnSimplex | ByFactor:
    """The derivative of the values by the parameter at `place`."""
    if draw.op.name == "dirichlet":
        return _dirichlet_slope(draw)
    if draw.op.params[place].name == "cholesky":
        return ByFactor(draw.xp, _standard_components(draw))
    return Elementwise(_elementwise_slope(draw, place))
