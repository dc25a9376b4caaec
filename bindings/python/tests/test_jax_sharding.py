"""Draws on meshes of four CPU devices."""

import functools
import math
import re

import numpy as np
import pytest
from common import CALLS, assert_same, run_python, sampler_of

import dlrand

jax = pytest.importorskip("jax")
jnp, ours, P = jax.numpy, dlrand.jax, jax.P
AUTO, EXPLICIT = jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit
KEY = dlrand.key(42)
COLLECTIVE = "all-gather|all-reduce|all-to-all|collective-|reduce-scatter"
WIDE = np.linspace(-3, 3, 64 * 256, dtype=np.float32).reshape(64, 256)

each_kind = pytest.mark.parametrize("kind", [AUTO, EXPLICIT], ids=["auto", "explicit"])


def mesh_of(kind, shape=(2, 2)):
    return jax.make_mesh(
        shape, ("a", "b"), axis_types=kind if isinstance(kind, tuple) else (kind,) * 2
    )


def run_without_communication(function, *arguments, size, **options):
    """`size` is the whole's number of elements, which no array of the program may reach."""
    compiled = jax.jit(function, **options).lower(*arguments).compile()
    text = compiled.as_text()
    assert "dlrand_draw" in text
    assert not re.search(COLLECTIVE, text)
    shapes = re.findall(r"\b(?:b?f|s|u)\d+\[([\d,]+)\]", text)
    assert max(math.prod(map(int, shape.split(","))) for shape in shapes) < size
    return compiled(*arguments)


def draw_sharded(kind, draw, spec, *arguments, size):
    mesh = mesh_of(kind)
    with jax.set_mesh(mesh):
        if kind == EXPLICIT:
            draw = functools.partial(draw, out_sharding=spec)
        options = {"out_shardings": spec} if kind == AUTO else {}
        result = run_without_communication(draw, *arguments, size=size, **options)
    assert result.sharding.is_equivalent_to(jax.NamedSharding(mesh, spec), result.ndim)
    return result


@each_kind
@pytest.mark.parametrize("name", [name for name in CALLS if "x" not in CALLS[name]])
def test_each_device_draws_only_its_shard(kind, name):
    given = {n: v[0] if np.ndim(v) == 2 and n != "cholesky" else v for n, v in CALLS[name].items()}
    given |= {"shape": (8, 12, 6)} | ({"n": 999} if name == "permutation" else {})
    draw = functools.partial(sampler_of(ours, name), **given)
    result = draw_sharded(kind, draw, P("b", "a"), ours.key(KEY), size=8 * 12 * 6)
    assert_same(result, sampler_of(dlrand, name)(KEY, **given).astype(result.dtype))


@each_kind
@pytest.mark.parametrize("generator", ["philox", "threefry"])
@pytest.mark.parametrize("spec", [P(("a", "b")), P(None, ("b", "a")), P("a", "b"), P(None, "b")])
def test_key_batches_and_windows_are_split_too(kind, generator, spec):
    keys = dlrand.split(dlrand.key(3, generator), 8)
    given = {"shape": (8, 100), "global_shape": 2**40, "offset": 2**35 + 1}
    draw = functools.partial(ours.normal, **given)
    assert_same(
        draw_sharded(kind, draw, spec, ours.key(keys), size=800), dlrand.normal(keys, **given)
    )


@each_kind
@pytest.mark.parametrize("generator", ["philox", "threefry"])
def test_orders_and_their_windows_on_a_mesh(kind, generator):
    key, x = dlrand.key(5, generator), WIDE[:8, :10]
    for name, given in [
        ("shuffle", {"x": x, "shape": (8, 4), "axis": 1}),
        (
            "shuffle",
            {"x": x, "shape": (8, 4), "axis": 1, "global_shape": (9, 10), "offset": (1, 3)},
        ),
        ("permutation", {"n": 99, "shape": (8, 4), "dtype": "int32"}),
        ("choice", {"n": 99, "shape": (8, 4), "replace": False, "dtype": "int32"}),
        ("categorical", {"logits": x[:4], "shape": (8, 4), "dtype": "int32"}),
        ("randint", {"high": 99, "shape": (8, 4)}),
    ]:
        draw = functools.partial(getattr(ours, name), key, **given)
        result = draw_sharded(kind, draw, P("a", "b"), size=math.inf)
        assert_same(result, getattr(dlrand, name)(key, **given))


@each_kind
def test_split_and_fold_in_follow_their_inputs(kind):
    def derive(library, ids):
        return library.split(library.fold_in(library.fold_in(library.key(ids), ids), "name"), 3)

    ids = np.arange(96, dtype=np.int32).reshape(8, 12)
    placed = jax.device_put(ids, jax.NamedSharding(mesh_of(kind), P("a", "b")))
    result = run_without_communication(functools.partial(derive, ours), placed, size=96 * 4)
    assert_same(result, ours.key(derive(dlrand, ids)))


@each_kind
@pytest.mark.parametrize("shape", [(2, 2), (4, 1)])
@pytest.mark.parametrize("name", ["dropout", "add_noise", "stochastic_round"])
def test_a_sharded_x_and_its_gradient_stay_where_they_are(kind, shape, name):
    def both(x):
        y, pull_back = jax.vjp(functools.partial(getattr(ours, name), KEY), x)
        return y, pull_back(y)[0]

    x = jax.device_put(WIDE, jax.NamedSharding(mesh_of(kind, shape), P("a", "b")))
    for result, alone in zip(
        run_without_communication(both, x, size=x.size), both(WIDE), strict=True
    ):
        assert result.sharding.is_equivalent_to(x.sharding, 2)
        assert_same(result, alone)
    assert_same(getattr(ours, name)(KEY, x), getattr(dlrand, name)(KEY, WIDE))


ROWS = {
    "categorical": lambda d, rows: d.categorical(KEY, rows, dtype="int32"),
    "mapped": lambda d, rows: (jax.vmap if d is ours else functools.partial(np.vectorize, signature="(n)->(n)"))(lambda row: d.dropout(KEY, row))(rows),
    "dirichlet": lambda d, rows: d.dirichlet(KEY, alpha=rows + 4),
    "shuffle": lambda d, rows: d.shuffle(KEY, rows, axis=1),
    "choice": lambda d, rows: d.choice(dlrand.split(KEY, 64), 256, (64, 5), p=rows[:, None] + 4, replace=False, dtype="int32"),
}  # fmt: skip


@each_kind
@pytest.mark.parametrize("name", ROWS)
def test_rows_are_split_between_devices_or_gathered_if_they_were_cut(kind, name):
    draw, expected = functools.partial(ROWS[name], ours), ROWS[name](dlrand, WIDE)
    with jax.set_mesh(mesh_of(kind)):
        whole_rows, cut_rows = (
            jax.device_put(WIDE, P(("a", "b"))),
            jax.device_put(WIDE, P("a", "b")),
        )
        assert_same(run_without_communication(draw, whole_rows, size=WIDE.size), expected)
        assert_same(jax.jit(draw)(cut_rows), expected)


@each_kind
@pytest.mark.parametrize(
    "name",
    [
        "normal",
        "beta",
        "student_t",
        "truncated_normal",
        "dirichlet",
        "multivariate_normal",
        "shuffle",
    ],
)
def test_gradients_on_a_mesh_equal_those_on_one_device(kind, name):
    arrays = {n: v for n, v in CALLS[name].items() if isinstance(v, np.ndarray)}

    def loss(arrays, weights, **placing):
        return (sampler_of(ours, name)(KEY, **CALLS[name] | arrays, **placing) * weights).sum()

    weights = WIDE[::16, ::43]
    expected = jax.jit(jax.grad(loss))(arrays, weights)
    with jax.set_mesh(mesh_of(kind)):
        placed = functools.partial(
            loss, **({"out_sharding": P("a", "b")} if kind == EXPLICIT else {})
        )
        result = jax.jit(jax.grad(placed))(arrays, jax.device_put(weights, P("a", "b")))
    for n in arrays:
        np.testing.assert_allclose(result[n], expected[n], rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("rows", [1, 5, 6])
def test_the_padding_of_uneven_shards_is_not_checked(rows):
    def draw(alpha):
        alpha = jax.lax.with_sharding_constraint(-jnp.log(alpha), P(("a", "b")))
        return ours.gamma(KEY, alpha=alpha), alpha

    with jax.set_mesh(mesh_of(AUTO)):
        result, alpha = jax.jit(draw)(np.full((rows, 7), 0.1, np.float32))
    assert_same(result, dlrand.gamma(KEY, alpha=np.asarray(alpha)))


def test_a_sharding_that_no_partition_spec_names():
    def by_heads(x):
        return ours.dropout(KEY, x.reshape(2, 32, 256)).reshape(x.shape)

    mesh = jax.sharding.Mesh(np.array(jax.devices())[[2, 0, 3, 1]], "a")
    x = jax.device_put(WIDE, jax.NamedSharding(mesh, P("a")))
    assert_same(run_without_communication(by_heads, x, size=x.size), dlrand.dropout(KEY, WIDE))


@pytest.mark.parametrize("kinds", [(AUTO, AUTO), (EXPLICIT, AUTO), (EXPLICIT, EXPLICIT)])
def test_a_mesh_whose_axes_are_of_several_kinds(kinds):
    def shard(x):
        return ours.dropout(
            KEY, x, global_shape=WIDE.shape, offset=(32 * jax.lax.axis_index("a"), 0)
        )

    by_hand = jax.shard_map(shard, in_specs=P("a"), out_specs=P("a"), axis_names={"a"})
    with jax.set_mesh(mesh_of(kinds)):
        x = jax.device_put(WIDE, P("a", "b"))
        for draw in (functools.partial(ours.dropout, KEY), by_hand):
            assert_same(
                run_without_communication(draw, x, size=x.size // 2), dlrand.dropout(KEY, WIDE)
            )


@each_kind
def test_a_sharded_export(kind):
    with jax.set_mesh(mesh_of(kind)):
        x = jax.device_put(WIDE, P("a", "b"))
        exported = jax.export.export(jax.jit(functools.partial(ours.dropout, KEY)))(x)
        call = jax.export.deserialize(exported.serialize()).call
        result = run_without_communication(call, x, size=x.size) if kind == EXPLICIT else call(x)
    assert_same(result, dlrand.dropout(KEY, WIDE))


def test_an_export_for_devices_that_are_not_here():
    for kind in (AUTO, EXPLICIT):
        mesh = jax.sharding.AbstractMesh((16,), ("a",), (kind,))
        x = jax.ShapeDtypeStruct(WIDE.shape, WIDE.dtype, sharding=jax.NamedSharding(mesh, P("a")))
        dropout = jax.jit(functools.partial(ours.dropout, KEY))
        assert jax.export.export(dropout, platforms=["cpu"])(x).nr_devices == 16


CACHED = """
import sys, jax, numpy as np, dlrand.jax
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.config.update("jax_remove_custom_partitioning_ptr_from_cache_key", True)
mesh = jax.sharding.Mesh(np.array(jax.devices()), "a")
for name in ("normal", "gumbel"):
    draw = lambda: getattr(dlrand.jax, name)(dlrand.key(1), 8)
    values = jax.jit(draw, out_shardings=jax.NamedSharding(mesh, jax.P("a")))()
    print(np.array_equal(values, getattr(dlrand, name)(dlrand.key(1), 8)))
"""


def test_the_compilation_cache_tells_two_sharded_ops_apart(tmp_path):
    assert run_python("-c", CACHED, JAX_COMPILATION_CACHE_DIR=str(tmp_path)) == "True\nTrue\n"
    assert list(tmp_path.iterdir())


def test_a_bad_row_on_one_device_raises_and_is_reported(capfd):
    logits = WIDE.copy()
    logits[40, 3] = np.nan
    logits = jax.device_put(logits, jax.NamedSharding(mesh_of(AUTO), P("a")))
    with pytest.raises(jax.errors.JaxRuntimeError, match="row 8 of logits has nan"):
        ours.categorical(KEY, logits).block_until_ready()
    assert "categorical failed on one device: row 8 of logits" in capfd.readouterr().err


def test_the_partitioner_before_shardy():
    x = jax.device_put(WIDE, jax.NamedSharding(mesh_of(AUTO), P("a", "b")))
    jax.config.update("jax_use_shardy_partitioner", False)
    try:
        result = run_without_communication(lambda x: ours.dropout(KEY, x), x, size=x.size)
    finally:
        jax.config.update("jax_use_shardy_partitioner", True)
    assert_same(result, dlrand.dropout(KEY, WIDE))


def test_operands_that_are_sharded_differently_are_refused():
    with jax.set_mesh(mesh_of(EXPLICIT)), pytest.raises(ValueError, match="both 'a' and 'b'"):
        ours.normal(KEY, mean=jax.device_put(WIDE, P("a")), std=jax.device_put(abs(WIDE), P("b")))


def on_each_device(function, in_specs, out_specs, kind=AUTO):
    return jax.shard_map(
        function, mesh=mesh_of(kind, (4, 1)), in_specs=in_specs, out_specs=out_specs
    )


def own_noise():
    return ours.normal(ours.fold_in(jax.random.key(0), jax.lax.axis_index("a")), 8)


@each_kind
@pytest.mark.parametrize("stage", [jax.jit, lambda function: function], ids=["jit", "eager"])
def test_gradients_under_shard_map(kind, stage):
    loss = on_each_device(lambda w: jax.lax.psum((w * own_noise()).sum(), "a"), P(), P(), kind)
    dropped = on_each_device(functools.partial(ours.dropout, KEY), P("a"), P("a"), kind)
    shifted = on_each_device(
        lambda mean, std: ours.normal(KEY, mean=mean, std=std), (P(), P("a")), P("a"), kind
    )
    with jax.set_mesh(mesh_of(kind, (4, 1))):
        value, gradient = stage(jax.value_and_grad(loss))(1.0)
        assert value == pytest.approx(-7.859, abs=1e-3)
        assert gradient == pytest.approx(value)
        x = jax.device_put(abs(WIDE), P("a"))
        mask = dlrand.dropout(KEY, np.ones((16, 256), np.float32))
        assert_same(stage(jax.grad(lambda x: dropped(x).sum()))(x), np.tile(mask, (4, 1)))
        assert stage(jax.grad(lambda mean: shifted(mean, x).sum()))(0.0) == x.size


def test_a_varying_draw_is_not_taken_for_a_replicated_one():
    def window():
        return ours.normal(KEY, 2, global_shape=8, offset=2 * jax.lax.axis_index("a"))

    for draw in (own_noise, window):
        with pytest.raises(ValueError, match="out_specs"):
            jax.jit(on_each_device(draw, (), P()))()
    assert_same(jax.jit(on_each_device(window, (), P("a")))(), dlrand.normal(KEY, 8))
    assert_same(
        jax.jit(on_each_device(lambda: ours.normal(KEY, 8), (), P()))(), dlrand.normal(KEY, 8)
    )


def test_replicas_are_no_reuse_of_a_key():
    with dlrand.check_key_reuse(), jax.set_mesh(mesh_of(AUTO)):
        result = jax.jit(lambda: ours.normal(KEY, 8), out_shardings=P("a"))().block_until_ready()
    assert_same(result, dlrand.normal(KEY, 8))
