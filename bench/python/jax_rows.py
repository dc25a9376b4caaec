"""The rows that time dlrand beside jax.random."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from jax import lax
from rows import ELEMENTS, Row, Work

import dlrand.jax

STEPS, FEW = 1000, 16


def jitted(function: Callable[..., jax.Array], *arguments: object) -> Work:
    compiled = jax.jit(function)
    return lambda: compiled(*arguments).block_until_ready()


def threefry_row(op: str, dtype: str) -> Row:
    """JAX's own stream, through the NumPy binding."""
    ours = partial(getattr(dlrand, op), dlrand.key(42, "threefry"), out=np.empty(ELEMENTS, dtype))
    peer = jitted(lambda key: getattr(jax.random, op)(key, (ELEMENTS,)), jax.random.key(42))
    tolerance = 1e-5 if op == "normal" else 0  # JAX's versions round a normal differently.
    if not np.allclose(ours(), np.asarray(peer()), tolerance, tolerance):
        raise RuntimeError(f"JAX's {op} gives other values")
    return Row(f"threefry {op}", ours, "jitted JAX", peer)


def normal(library: Any, key: jax.Array) -> Any:
    return library.normal(key, (ELEMENTS,))


def gamma(library: Any, key: jax.Array, alpha: float = 2.0) -> Any:
    return library.gamma(
        key, shape=(ELEMENTS,), **{"a" if library is jax.random else "alpha": alpha}
    )


def gamma_gradient(library: Any, key: jax.Array) -> Any:
    return jax.grad(lambda alpha: gamma(library, key, alpha).sum())(2.0)


def scan_over_keys(library: Any, key: jax.Array) -> Any:
    def step(_: None, key: jax.Array) -> tuple[None, jax.Array]:
        return None, library.normal(key, (FEW,))

    return lax.scan(step, None, library.split(key, STEPS))[1]


def scan_that_splits(library: Any, key: jax.Array) -> Any:
    def step(key: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        key, child = library.split(key)
        return key, library.normal(child, (FEW,))

    return lax.scan(step, key, length=STEPS)[1]


def scan_that_folds(library: Any, key: jax.Array) -> Any:
    return lax.map(lambda i: library.normal(library.fold_in(key, i), (FEW,)), np.arange(STEPS))


def jax_rows() -> list[Row]:
    key, their_key = dlrand.jax.key(42), jax.random.key(42)

    def row(name: str, program: Callable[[Any, jax.Array], Any], elements: int = ELEMENTS) -> Row:
        ours = jitted(partial(program, dlrand.jax), key)
        peer = jitted(partial(program, jax.random), their_key)
        return Row(name, ours, "jax.random", peer, elements)

    return [
        threefry_row("bits", "uint32"),
        threefry_row("uniform", "float32"),
        threefry_row("normal", "float32"),
        row("jit normal", normal),
        row("jit gamma 2", gamma),
        row("jit gamma 2, its gradient", gamma_gradient),
        row("scan of 16s, over keys", scan_over_keys, STEPS * FEW),
        row("scan of 16s, with split", scan_that_splits, STEPS * FEW),
        row("scan of 16s, with fold_in", scan_that_folds, STEPS * FEW),
        Row(
            "eager 16 normals",
            lambda: dlrand.jax.normal(key, (FEW,)).block_until_ready(),
            "jax.random",
            lambda: jax.random.normal(their_key, (FEW,)).block_until_ready(),
            FEW,
        ),
    ]
