"""Small loops on the CPU, which XLA compiles into one function unless they hold a custom call.

Such a loop is lowered twice, one copy after the other. The first calls the library, and runs only
while the key-reuse check is on, so that the check sees programs that were compiled before. The
second takes the steps that are left, and has its draws in XLA's own ops.

A draw's lowering rule cannot see the loop around it, so this wraps JAX's rule for `while`.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import jax
from jax.extend.core import Jaxpr, JaxprEqn, jaxpr_as_fun, jaxprs_in_params
from jax.extend.core.primitives import while_p
from jax.interpreters import mlir

from . import _custom_call, _inline
from ._primitive import draw_p

IS_USED = (0, 12, 2) <= jax.__version_info__ < (0, 13)
"""JAX 0.10 runs these loops step by step in any case, and the rule that we wrap is private."""

# A larger loop would gain too little for the time that it takes to compile.
_MOST_OPS, _MOST_DRAWS, _MOST_ELEMENTS = 256, 16, 256
_SLICING = ("dynamic_slice", "dynamic_update_slice")  # As of a scan's inputs and outputs.


def _ops_of(jaxpr: Jaxpr) -> Iterator[JaxprEqn]:
    """With those of each call, branch and inner loop in its place."""
    for op in jaxpr.eqns:
        inner = list(jaxprs_in_params(op.params))
        if not inner:
            yield op
        for each in inner:
            yield from _ops_of(each)


def _calls_library(op: JaxprEqn) -> bool:
    return op.primitive is draw_p and not op.params["plan"].is_inline


def _is_small(op: JaxprEqn) -> bool:
    types: list[Any] = [each.aval for each in (*op.invars, *op.outvars)]
    if op.primitive is draw_p:
        has_mesh = any(not each.sharding.mesh.empty for each in types)
        return not has_mesh and _inline.can_draw(op.params["plan"], types[:-1])
    sizes = (getattr(each, "size", 0) for each in types)
    return op.primitive.name in _SLICING or max(sizes, default=0) <= _MOST_ELEMENTS


def _gains(context: Any, test: Jaxpr, body: Jaxpr) -> bool:
    module = context.module_context
    if tuple(module.platforms) != ("cpu",) or module.lowering_parameters.for_export:
        return False
    if getattr(module.axis_context, "num_devices", None) != 1 or test.effects or body.effects:
        return False
    ops = list(itertools.islice(itertools.chain(_ops_of(body), _ops_of(test)), _MOST_OPS + 1))
    if len(ops) > _MOST_OPS or not 0 < sum(map(_calls_library, ops)) <= _MOST_DRAWS:
        return False
    # Both copies evaluate the last test, so a draw in it would use its key twice.
    return all(map(_is_small, ops)) and not any(map(_calls_library, _ops_of(test)))


def _with_inline_draws(value: Any) -> Any:
    """Takes a jaxpr, or any parameter of an op."""
    if type(value) is tuple:
        return tuple(map(_with_inline_draws, value))
    if not isinstance(value, Jaxpr) or not any(map(_calls_library, _ops_of(value))):
        return value
    ops = []
    for op in value.eqns:
        params = {name: _with_inline_draws(each) for name, each in op.params.items()}
        if op.primitive is draw_p:
            params["plan"] = params["plan"]._replace(is_inline=True)
        ops.append(op.replace(params=params))
    return value.replace(eqns=ops)


def _only_while_checked(test: Any) -> Any:
    def goes_on(*values: jax.Array) -> Any:
        return jaxpr_as_fun(test)(*values)[0] & _custom_call.is_key_reuse_checked()

    return jax.make_jaxpr(goes_on)(*test.in_avals)


def _lower(
    rule: Any, context: Any, *values: Any, cond_jaxpr: Any, body_jaxpr: Any, **counts: int
) -> Any:
    loop = functools.partial(rule, context, **counts)
    if not _gains(context, cond_jaxpr, body_jaxpr):
        return loop(*values, cond_jaxpr=cond_jaxpr, body_jaxpr=body_jaxpr)
    state = loop(*values, cond_jaxpr=_only_while_checked(cond_jaxpr), body_jaxpr=body_jaxpr)
    constants = values[: len(values) - len(state)]
    return loop(
        *constants, *state, cond_jaxpr=cond_jaxpr, body_jaxpr=_with_inline_draws(body_jaxpr)
    )


def register() -> None:
    if IS_USED:
        from jax._src.interpreters.mlir import _lowerings

        mlir.register_lowering(while_p, functools.partial(_lower, _lowerings[while_p].rule))
