"""Seeded compositions of JAX's transforms, beside the same program in NumPy.

A program maps a key, two parameters and an offset to an array. Its NumPy twin loops where it maps,
and takes finite differences where it differentiates. The twin also gets the point that those are
taken round, at which a law with a shape parameter has its quantile fixed.
"""

import os
import random

import numpy as np
import pytest
from common import assert_same
from scipy import stats

import dlrand

jax = pytest.importorskip("jax")
jnp, lax, ours, P = jax.numpy, jax.lax, dlrand.jax, jax.P

GRID = np.linspace(1, 2, 12).reshape(4, 3)
DIRECTION, STEP = np.array([0.7, -0.4]), 2e-4

# fmt: off
CALLS = {
    "normal": lambda t: {"mean": t[0] * GRID[0], "std": t[1]},
    "uniform": lambda t: {"low": -t[0], "high": t[1] * GRID},
    "lognormal": lambda t: {"mean": 0.25, "std": t[0] * t[1] / 4},
    "dropout": lambda t: {"x": t[0] * t[1] * GRID, "p": 0.3},
    "add_noise": lambda t: {"x": t[0] * GRID, "std": t[1]},
    "poisson": lambda t: {"rate": 9 * GRID},
    "gamma": lambda t: {"alpha": t[0] * GRID, "scale": t[1]},
    "beta": lambda t: {"a": t[0] * GRID[:, :1], "b": t[1]},
}
LAWS = {"gamma": lambda alpha, scale: stats.gamma(alpha, scale=scale), "beta": stats.beta}
# fmt: on


def draws(name, mesh_axes):
    """The output's rows are sharded over `mesh_axes`, if there are any."""

    def options(start):
        shape = {} if name in ("dropout", "add_noise") else {"shape": (4, 3)}
        dtype = "int64" if name == "poisson" else "float64"
        return shape | {"dtype": dtype, "global_shape": (2**40, 3), "offset": (start, 0)}

    def program(key, theta, start):
        is_explicit = mesh_axes and jax.sharding.get_abstract_mesh().explicit_axes
        placing = {"out_sharding": P(mesh_axes)} if is_explicit else {}
        values = getattr(ours, name)(key, **CALLS[name](theta), **options(start), **placing)
        if mesh_axes and not is_explicit:
            values = lax.with_sharding_constraint(values, P(mesh_axes))
        return values.astype(float)

    def twin(key, theta, start, centre):
        at = centre if name in LAWS and (theta != centre).any() else theta
        values = getattr(dlrand, name)(key, **CALLS[name](at), **options(start)).astype(float)
        if at is theta:
            return values
        return LAWS[name](**CALLS[name](theta)).ppf(LAWS[name](**CALLS[name](at)).cdf(values))

    return program, twin


def jit(f, twin):
    return jax.jit(f), twin


def remat(f, twin):
    return jax.checkpoint(f), twin


def vmap_keys(f, twin):
    return (
        lambda key, *rest: jax.vmap(lambda each: f(each, *rest))(ours.split(key)),
        lambda key, *rest: np.stack([twin(each, *rest) for each in dlrand.split(key)]),
    )


def vmap_parameters(f, twin):
    return (
        lambda key, t, at: jax.vmap(f, (None, 1, None))(key, t[:, None] * np.array([1, 0.5]), at),
        lambda key, t, at, centre: np.stack([twin(key, t * n, at, centre * n) for n in (1, 0.5)]),
    )


def vmap_offsets(f, twin):
    return (
        lambda key, t, at: jax.vmap(f, (None, None, 0))(key, t, at + np.array([0, 2**33])),
        lambda key, t, at, centre: np.stack([twin(key, t, at + n, centre) for n in (0, 2**33)]),
    )


def scan(f, twin):
    def program(key, theta, start):
        def step(theta, i):
            return theta / 2, f(ours.fold_in(key, i), theta, start)

        return lax.scan(step, theta, np.arange(2))[1]

    def looped(key, t, at, centre):
        return np.stack([twin(dlrand.fold_in(key, i), t / 2**i, at, centre / 2**i) for i in (0, 1)])

    return program, looped


def cond(f, twin):
    def program(key, theta, start):
        # On an explicit mesh, JAX cannot map a condition over sharded branches.
        is_taken = bool(jax.sharding.get_abstract_mesh().explicit_axes) or start >= 0
        return lax.cond(is_taken, lambda: f(key, theta, start), lambda: -f(key, theta, start))

    return program, twin


def shard_map(f, twin):
    def on_device(key, theta, start):
        return f(key, theta, start + 4 * lax.axis_index("a").astype(int))[None]

    return (
        jax.shard_map(on_device, in_specs=P(), out_specs=P("a"), axis_names={"a"}),
        lambda key, t, at, centre: np.stack([twin(key, t, at + 4 * i, centre) for i in (0, 1)]),
    )


def difference(twin, direction):
    def slope(key, theta, *rest):
        ahead, behind = (twin(key, theta + h * direction, *rest) for h in (STEP, -STEP))
        return (ahead - behind) / (2 * STEP)

    return slope


def jvp(f, twin):
    def program(key, theta, start):
        return jax.jvp(lambda t: f(key, t, start), [theta], [0 * theta + DIRECTION])[1]

    return program, difference(twin, DIRECTION)


def grad(f, twin):
    def total(*given):
        return np.sin(twin(*given) / 4).sum()

    def program(key, theta, start):
        """Under shard_map, a parameter that did not vary would get the sum of the gradients."""
        return jax.grad(lambda t: jnp.sin(f(key, t, start) / 4).sum())(theta + 0 * start)

    return program, lambda *given: np.array([difference(total, unit)(*given) for unit in np.eye(2)])


def export(f, twin):
    def program(*given):
        everywhere = jax.NamedSharding(jax.sharding.get_mesh(), P())
        given = jax.device_put(given, everywhere)
        return jax.export.export(jax.jit(f))(*given).call(*given)

    return program, twin


FREE = [jit, remat, vmap_keys, vmap_parameters, vmap_offsets, scan, cond]


@pytest.mark.parametrize("seed", range(int(os.environ.get("DLRAND_COMPOSITIONS", 48))))
def test_a_composition_equals_its_twin(seed):
    choose = random.Random(seed)
    name = list(CALLS)[seed % len(CALLS)]
    derivatives = choose.choices([jvp, grad], k=choose.choice([0, 1, 1, 1 if name in LAWS else 2]))
    layers = choose.choices(FREE, k=3) + derivatives + [shard_map] * choose.randrange(2)
    choose.shuffle(layers)
    is_sharded = choose.random() < 0.6
    if is_sharded or shard_map in layers:
        layers.append(choose.choice([jit, export]))
    program, twin = draws(name, is_sharded and ("b" if shard_map in layers else ("a", "b")))
    for layer in layers:
        program, twin = layer(program, twin)

    kind = choose.choice([jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit])
    print(name, kind, is_sharded, [layer.__name__ for layer in layers])
    key, theta, start = dlrand.key(seed), np.array([1.25, 0.75]), np.int64(2**32 + 5)
    mesh = jax.make_mesh((2, 2), ("a", "b"), axis_types=(kind, kind))
    with jax.enable_x64(True), jax.set_mesh(mesh):
        result = np.asarray(program(ours.key(key), jnp.asarray(theta), jnp.asarray(start)))
    expected = twin(key, theta, start, theta)
    if derivatives:
        np.testing.assert_allclose(
            result, expected, rtol=1e-4, atol=1e-5 * abs(expected).max() + 1e-6
        )
    else:
        assert_same(result, expected)
