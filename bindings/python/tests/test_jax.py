import functools

import numpy as np
import pytest
from common import CALLS, ROW, X, assert_same, converted

import dlrand

jax = pytest.importorskip("jax")
jnp, ours = jax.numpy, dlrand.jax
enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64


@pytest.mark.parametrize("seed", [0, 42, 2**32 - 1])
def test_threefry_equals_jax_random(seed):
    key, theirs, random = dlrand.key(seed, "threefry"), jax.random.key(seed), jax.random
    assert_same(dlrand.key_data(dlrand.split(key, 3)), random.key_data(random.split(theirs, 3)))
    assert_same(dlrand.key_data(dlrand.fold_in(key, 7)), random.key_data(random.fold_in(theirs, 7)))
    for name in ("bits", "uniform", "normal", "exponential", "gumbel", "bernoulli"):
        assert_same(
            getattr(dlrand, name)(key, (50, 9)), getattr(random, name)(theirs, shape=(50, 9))
        )
    assert_same(dlrand.normal(key, 99, dtype=jnp.bfloat16), random.normal(theirs, 99, jnp.bfloat16))
    assert_same(dlrand.randint(key, 99, low=-5, high=999), random.randint(theirs, 99, -5, 999))
    assert_same(dlrand.permutation(key, 2000, dtype="int32"), random.permutation(theirs, 2000))
    assert_same(dlrand.categorical(key, X, dtype="int32"), random.categorical(theirs, X))
    assert_same(dlrand.choice(key, 50, 9, dtype="int32"), random.choice(theirs, 50, (9,)))


def test_jaxs_own_keys_work():
    key = jax.random.key(3)
    assert (ours.split(key, 3) == jax.random.split(key, 3)).all()
    assert ours.fold_in(key, 5) == jax.random.fold_in(key, 5)
    assert_same(ours.normal(key, 9), jax.random.normal(key, 9))
    assert_same(ours.normal(jax.random.PRNGKey(3), 9), jax.random.normal(key, 9))


@pytest.mark.parametrize("name", CALLS)
def test_each_sampler_equals_numpys_under_jit_vmap_and_scan(key, name):
    assert not jax.config.jax_enable_x64
    call = functools.partial(getattr(ours, name), **converted(CALLS[name], jnp.asarray))

    @jax.jit
    def every_way(keys):
        scanned = jax.lax.scan(lambda _, each: (None, call(each)), None, keys)[1]
        return scanned, jax.vmap(jax.vmap(call))(keys[None])[0]

    keys = dlrand.split(key, 3)
    expected = np.stack([getattr(dlrand, name)(each, **CALLS[name]) for each in keys])
    for result in every_way(ours.key(keys)):
        assert_same(result, expected.astype(jax.dtypes.canonicalize_dtype(expected.dtype)))


def test_traced_seeds_steps_and_parameters():
    def draw(library, seed, x):
        key = library.fold_in(library.fold_in(library.key(seed), "layer"), seed)
        first, second = library.split(key)
        return library.shuffle(first, x), library.normal(second, (2, 4), mean=x)

    mapped = jax.jit(jax.vmap(functools.partial(draw, ours), (0, 1)))(jnp.arange(6), X)
    for i in range(6):
        for result, expected in zip(mapped, draw(dlrand, i, X[:, i]), strict=True):
            assert_same(result[i], expected)
    one_key = jax.vmap(lambda x: ours.dropout(ours.key(1), x))(X)
    assert_same(one_key, [dlrand.dropout(dlrand.key(1), row) for row in X])


def test_items_and_markers_under_transforms(key):
    keys = jax.random.split(jax.random.key(1), 3)
    picked = jax.jit(jax.vmap(lambda each: ours.choice(each, jnp.asarray(X), 5, axis=1)))(keys)
    assert_same(picked, [jax.random.choice(each, X, (5,), axis=1) for each in keys])

    def token(logits):
        draw = functools.partial(ours.categorical, key, logits, check=False)
        return jax.lax.cond(jnp.isnan(logits).any(), lambda: 7, draw)

    assert jax.vmap(token)(jnp.array([[0, 99], [0, np.nan]])).tolist() == [1, 7]
    with pytest.raises(ValueError, match="would not fit int32"):
        ours.geometric(key, p=1e-10)


def test_a_traced_offset_gives_shards(key):
    def shard(column):
        return ours.normal(key, (2, 5), global_shape=(2**33, 20), offset=(2**32, column))

    whole = dlrand.normal(key, (2, 20), global_shape=(2**33, 20), offset=(2**32, 0))
    assert_same(np.hstack(jax.lax.map(shard, 5 * jnp.arange(4))), whole)
    with pytest.raises(Exception, match="offset cannot differ along an axis of vmap"):
        jax.vmap(shard)(5 * jnp.arange(4)).block_until_ready()


@pytest.mark.parametrize(
    "name", ["uniform", "lognormal", "gamma", "dropout", "add_noise", "shuffle"]
)
def test_gradients_match_finite_differences(key, name):
    from jax.test_util import check_grads

    names = [n for n in CALLS[name] if n not in ("shape", "alpha", "p", "axis")]

    def draw(*values):
        given = CALLS[name] | dict(zip(names, map(jnp.asarray, values), strict=True))
        return getattr(ours, name)(key, dtype="float64", **given)

    with enable_x64(True):
        inputs = [jnp.asarray(CALLS[name][n], float) for n in names]
        check_grads(draw, inputs, order=1)


def test_mistakes_raise_while_tracing(key):
    def trace(**arguments):
        jax.eval_shape(lambda words: ours.normal(words, 3, **arguments), ours.key(key))

    with pytest.raises(ValueError, match="std is -1"):
        trace(std=-1)
    with pytest.raises(ValueError, match="does not broadcast"):
        trace(std=ROW)
    with pytest.raises(TypeError, match="unexpected keyword argument 'out'"):
        trace(out=ROW)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        trace(dtype="float64")
    with pytest.raises(ValueError, match="data does not fit int32"):
        ours.fold_in(key, [2**32 + 1])
    with pytest.raises(ValueError, match=r"index \(1\), std is -1"):
        trace(std=[1, -1, 1])
    with pytest.raises(jax.errors.JaxRuntimeError, match="std is -1"):
        ours.normal(key, std=jnp.asarray(-ROW)).block_until_ready()
    with pytest.raises(jax.errors.JaxRuntimeError, match="row 0 of logits has nan"):
        jax.jit(functools.partial(ours.categorical, key))(
            np.float32([0, np.nan])
        ).block_until_ready()
    with pytest.raises(TypeError, match="use dlrand.jax"):
        jax.jit(functools.partial(dlrand.categorical, key))(ROW)
    with pytest.raises(NotImplementedError, match="no gradient for alpha"):
        jax.grad(lambda alpha: ours.gamma(key, alpha=alpha))(2.0)


def test_a_jax_array_is_a_parameter_but_never_an_output(key):
    array = jnp.asarray(ROW)
    assert_same(dlrand.dropout(key, array), dlrand.dropout(key, ROW))
    with pytest.raises(ValueError, match="read-only"):
        dlrand.normal(key, out=array)
    with pytest.raises(TypeError, match="use dlrand.jax"):
        dlrand.normal(key, like=array)
