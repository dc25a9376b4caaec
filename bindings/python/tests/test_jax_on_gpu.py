"""dlrand.jax on CUDA. jax_on_test_driver.py runs these too, and there a wait is seen and fails."""

import functools
import re

import numpy as np
import pytest
from common import CALLS, ELEMENTWISE, FUSED, ROW, SHAPE, X, assert_same, sampler_of

import dlrand

jax = pytest.importorskip("jax")
jnp, ours = jax.numpy, dlrand.jax
LAUNCH, DRAW = "dlrand_cuda_launch", "dlrand_cuda_draw"
RUN_TIME_ERRORS = jax.errors.JaxRuntimeError, ValueError  # The second, from jit's fast path.


@pytest.fixture(scope="module")
def gpus():
    try:
        return jax.devices("cuda")
    except RuntimeError as error:
        pytest.skip(f"JAX has no CUDA GPU here: {error}")


def key_on(device, key):
    return jax.device_put(ours.key(key), device)


def targets(function, *arguments):
    return re.findall(r"custom_call @(dlrand\w+)", function.lower(*arguments).as_text())


def assert_drawn(actual, name, key, **arguments):
    expected = sampler_of(dlrand, name)(key, **arguments | {"dtype": actual.dtype})
    assert_same(actual, expected)


def test_every_sampler_follows_its_key_with_no_wait(gpus):
    calls = CALLS | {"add_noise": {"x": X, "std": 2}}  # Beside an x, tracing checks no array.
    calls["stochastic_add"] = CALLS["stochastic_add"] | {"alpha": 2}
    calls["stochastic_quantize"] = {"x": X, "scale": 0.1, "dtype": "float8_e4m3fn"}

    @jax.jit
    def draw_all(key):
        return {name: sampler_of(ours, name)(key, **calls[name]) for name in calls}

    for key in map(dlrand.key, range(4)):  # XLA records a command buffer, and then replays it.
        for name, actual in draw_all(key_on(gpus[0], key)).items():
            assert actual.devices() == {gpus[0]}
            assert_drawn(actual, name, key, **calls[name])
    found = targets(draw_all, key_on(gpus[0], key))
    assert found.count(LAUNCH) == len(calls) - 2
    assert found.count(DRAW) == 2  # For the weights of choice, and the shared row of logits.


def test_a_token_for_each_row_is_recorded_with_no_wait(gpus):
    key, draw = dlrand.key(8), jax.jit(functools.partial(ours.categorical, check=False))
    for shape in ((1, 2**20), (200, 9)):
        logits = dlrand.normal(key, shape)
        arguments = key_on(gpus[0], key), jax.device_put(logits, gpus[0])
        assert_drawn(draw(*arguments), "categorical", key, logits=logits)
        assert targets(draw, *arguments) == [LAUNCH]


def test_unchecked_arrays_and_eager_numbers_with_no_wait(gpus):
    key = dlrand.key(1)
    words, row = key_on(gpus[0], key), jax.device_put(ROW, gpus[0])
    assert_drawn(ours.normal(words, SHAPE, mean=0.1), "normal", key, shape=SHAPE, mean=0.1)
    assert_drawn(ours.randint(words, 9, high=77), "randint", key, shape=9, high=77)
    assert_drawn(ours.categorical(words, row, check=False), "categorical", key, logits=ROW)
    assert np.isnan(ours.normal(words, std=-row, check=False)).all()


def test_keys_are_derived_with_no_wait(gpus):
    def derive(module, seed, step):
        key = module.fold_in(module.fold_in(module.key(seed), "a layer's name"), step)
        return module.split(module.fold_in(key, 2**63 + 5), 3)

    compiled = jax.jit(functools.partial(derive, ours))
    arguments = jax.device_put((np.int32(7), np.int32(-2)), gpus[0])
    assert_same(compiled(*arguments), dlrand.key_data(derive(dlrand, 7, -2)).view(np.uint32))
    assert set(targets(compiled, *arguments)) == {LAUNCH}


def test_a_jax_key_gives_jaxs_values_with_no_wait(gpus):
    def draw(module, key):
        first, second = module.split(module.fold_in(key, 3))
        return module.bits(first, shape=(5, 7)), module.bernoulli(second, p=0.25, shape=(9,))

    key = jax.device_put(jax.random.key(5), gpus[0])
    results = (jax.jit(functools.partial(draw, module))(key) for module in (ours, jax.random))
    for actual, expected in zip(*results, strict=True):
        assert_same(actual, expected)


def test_training_steps_get_new_masks_with_no_wait(gpus):
    key = dlrand.key(2)

    @jax.jit
    def gradients(key, x):
        def loss(x, step):
            keys = ours.split(ours.fold_in(key, step), len(x))
            return jax.vmap(lambda key, row: ours.dropout(key, row, 0.5))(keys, x).sum()

        return jax.lax.map(lambda step: jax.grad(loss)(x, step), jnp.arange(3))

    arguments = key_on(gpus[0], key), jax.device_put(X, gpus[0])
    for step, actual in enumerate(gradients(*arguments)):
        keys = dlrand.split(dlrand.fold_in(key, step), len(X))
        assert_same(actual, dlrand.dropout(keys, np.ones_like(X), 0.5))
    assert set(targets(gradients, *arguments)) == {LAUNCH}


def test_a_traced_offset_moves_the_key_with_no_wait(gpus):
    key = dlrand.wrap_key(np.uint64([3, 2**64 - 2**40 - 1]))  # The sum carries, and wraps.
    whole, start = (2**31, 2**30 + 8), 2**31 - 77
    calls = {name: CALLS[name] for name in ELEMENTWISE | FUSED}
    calls |= {name: CALLS[name] for name in ("dirichlet", "multivariate_normal", "multinomial")}
    calls |= {name: CALLS[name] for name in ("categorical", "choice", "sample_tokens")}

    def place(name, start):
        if name in ("dirichlet", "multivariate_normal", "multinomial"):
            return {"global_shape": whole[:1], "offset": (start,)}
        return {"global_shape": whole, "offset": (start, 3)}

    @jax.jit
    def draw_all(key, start):
        return {
            name: sampler_of(ours, name)(key, **arguments, **place(name, start), check=False)
            for name, arguments in calls.items()
        }

    for name, actual in draw_all(key_on(gpus[0], key), start).items():
        assert_drawn(actual, name, key, **calls[name], **place(name, start))
    with jax.enable_x64():
        wide = jax.jit(
            lambda key, at: ours.bits(key, SHAPE, dtype="uint64", **place("", at), check=False)
        )
        actual = wide(key_on(gpus[0], key), start)
    assert_drawn(actual, "bits", key, shape=SHAPE, **place("", start))


def test_each_gpu_draws_its_shard_with_no_wait(gpus):
    if len(gpus) < 2:
        pytest.skip("JAX has only one GPU here")
    key, shape = dlrand.key(4), (8, 16)
    for kind in (jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit):
        mesh = jax.make_mesh((2,), ("data",), axis_types=(kind,), devices=gpus[:2])
        for spec in (jax.P("data"), jax.P(None, "data")):
            explicit = {"out_sharding": spec} if kind == jax.sharding.AxisType.Explicit else {}
            draw = functools.partial(ours.normal, shape=shape, **explicit)
            with jax.set_mesh(mesh):
                actual = jax.jit(draw, out_shardings=spec)(ours.key(key))
            assert_drawn(actual, "normal", key, shape=shape)


def test_explicit_and_automatic_axes_together_with_no_wait(gpus):
    if len(gpus) < 4:
        pytest.skip("JAX has fewer than four GPUs here")
    key, x = dlrand.key(4), np.ones((8, 16), np.float32)
    kinds = jax.sharding.AxisType.Explicit, jax.sharding.AxisType.Auto
    with jax.set_mesh(jax.make_mesh((2, 2), ("a", "b"), axis_types=kinds, devices=gpus[:4])):
        actual = jax.jit(functools.partial(ours.dropout, key))(jax.device_put(x, jax.P("a", "b")))
    assert_same(actual, dlrand.dropout(key, x))


def test_what_the_host_must_read_waits_and_is_right(gpus):
    key = dlrand.key(6)
    words, row = key_on(gpus[0], key), jax.device_put(ROW, gpus[0])
    assert_drawn(ours.gamma(words, alpha=row - 1), "gamma", key, alpha=ROW - 1)
    assert_drawn(ours.gamma(words, 3, alpha=0), "gamma", key, shape=3, alpha=0)
    assert_same(ours.fold_in(words, "name"), ours.key(dlrand.fold_in(key, "name")))
    window = jax.jit(lambda key, start: ours.normal(key, 5, global_shape=99, offset=(start,)))
    assert_same(window(words, 41), dlrand.normal(key, 99)[41:46])
    with pytest.raises(RUN_TIME_ERRORS, match="outside global_shape"):
        window(words, 95).block_until_ready()
    with pytest.raises(RUN_TIME_ERRORS, match=r"index \(0\), std is -1"):
        ours.normal(words, std=-row).block_until_ready()


def test_scratch_comes_from_xla(gpus):
    weights = np.arange(1, 3000, dtype=np.float32)
    for replace in (False, True):
        given = {"n": len(weights), "shape": 900, "p": weights, "replace": replace}
        draw = jax.jit(functools.partial(ours.choice, **given))
        for key in map(dlrand.key, range(3)):
            assert_drawn(draw(key_on(gpus[0], key)), "choice", key, **given)


def test_tokens_and_their_logprobs_come_with_no_wait(gpus):
    keys = dlrand.split(dlrand.key(1), 8)
    given = dlrand.normal(dlrand.key(0), (8, 5000), std=3), 0.8, np.arange(8, dtype=np.int32), 0.9
    draw = jax.jit(lambda *each: ours.sample_tokens(*each, logprobs=True, check=False))
    placed = key_on(gpus[0], keys), *jax.device_put(given, gpus[0])
    expected = dlrand.sample_tokens(keys, *given, logprobs=True, dtype="int32")
    for result, each in zip(draw(*placed), expected, strict=True):
        assert_same(result, each)
    assert targets(draw, *placed) == [LAUNCH]
