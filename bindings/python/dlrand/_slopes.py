"""The derivatives of elementwise samplers, for PyTorch's and JAX's autograd.

A value is a fixed draw that its parameters scale and shift, so a slope is that draw again.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ._arrays import Array
from ._ops import Op

Redraw = Callable[[str, Sequence[Any]], Array]
"""Repeats the call as another op, or with other parameters."""


def slope(
    op: Op, place: int, params: Sequence[Any], redraw: Redraw, log: Callable[[Array], Array]
) -> Array:
    """The derivative of each value by the parameter at `place`."""
    match op.name, op.params[place].name:
        case "normal" | "gumbel" | "laplace" | "logistic" | "cauchy", _:
            return redraw(op.name, (0.0, 1.0)) if place else 1
        case "uniform", _:
            unit = redraw("uniform", (0.0, 1.0))
            return unit if place else 1 - unit
        case "exponential" | "gamma", "scale":
            return redraw(op.name, (*params[:-1], 1.0))
        case "lognormal", _:
            value = redraw("lognormal", params)
            return value * log(redraw("lognormal", (0.0, 1.0))) if place else value
        case "add_noise", "std":
            return redraw("normal", (0.0, 1.0))
        case "add_noise" | "stochastic_round", "x":
            return 1
    raise NotImplementedError(f"dlrand's {op.name} has no gradient for {op.params[place].name}")
