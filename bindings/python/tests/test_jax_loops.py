"""Small loops, whose draws are in XLA's own ops, beside the library."""

import ctypes
import functools
import subprocess
from pathlib import Path

import numpy as np
import pytest
from common import assert_same

import dlrand

jax = pytest.importorskip("jax")
jnp, lax, ours = jax.numpy, jax.lax, dlrand.jax
_inline, _loops = ours._inline, ours._loops

pytestmark = pytest.mark.skipif(
    not _loops.IS_USED, reason="with this version of JAX every loop calls the library"
)

# Keys whose first block has a rare word: one for each quarter turn, where a side is 0; one for a
# radius of -0; and one for a large radius. Then two whose counters carry.
RARE = [(9, 698027), (1, 177508), (0, 454764), (8, 404421), (11, 858091), (29, 987298)]
CARRYING = [(2**64 - 1, 2**32 - 2), (5, 2**64 - 1)]


def some_keys(count):
    seeded = dlrand.bits(dlrand.key(1), (count, 2), dtype="uint64")
    return dlrand.wrap_key(np.vstack([np.uint64(RARE + CARRYING), seeded]))


def words_of(keys):
    return np.array(dlrand.key_data(keys)).view(np.uint32)


def is_inline(function, *arguments):
    return "optimization_barrier" in jax.jit(function).lower(*arguments).as_text()


def run_inline(function, *arguments):
    assert is_inline(function, *arguments)
    return jax.jit(function)(*arguments)


def walk(library, key, steps=5):
    def step(key, i):
        key, child = library.split(key)
        return key, library.normal(library.fold_in(child, i), 3)

    if library is ours:
        return lax.scan(step, key, jnp.arange(steps))[1]
    values = []
    for i in range(steps):
        key, value = step(key, i)
        values.append(value)
    return np.stack(values)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    built = tmp_path_factory.mktemp("kernel") / "box_muller.so"
    flags = ["-shared", "-fPIC", "-O2", "-march=native", "-Wall", "-Werror"]
    source = Path(__file__).with_name("box_muller.c")
    subprocess.run(["cc", *flags, source, "-lm", "-o", built], check=True)
    library = ctypes.CDLL(str(built))

    def call(name, words, results):
        out = np.empty((results, words.size), np.float32)
        getattr(library, name)(words.ctypes, words.size, out.ctypes)
        return out

    return call


def test_every_radius_is_the_kernels(kernel):
    """A word counts only as the float32 that it rounds to."""
    low, radius = np.arange(2**23, dtype=np.uint32), jax.jit(_inline.radius)
    with jax.enable_x64(True):
        for binade in range(-1, 10):
            words = low if binade < 0 else ~low if binade == 9 else (low + 2**23) << binade
            assert np.asarray(radius(words)).tobytes() == kernel("radii", words, 1).tobytes()


def test_every_angle_is_the_kernels(kernel):
    """A word counts only by its top 24 bits."""
    cos_sin = jax.jit(_inline.cos_sin)
    with jax.enable_x64(True):
        for top in np.arange(2**24, dtype=np.uint32).reshape(4, -1):
            words = top << 8 | top & 0xFF
            assert np.stack(cos_sin(words)).tobytes() == kernel("sides", words, 2).tobytes()


def test_the_rare_keys_are_rare():
    pairs = dlrand.bits(some_keys(0), (8, 2, 2))
    for quarter in range(4):
        assert quarter << 22 in pairs[quarter, :, 1] >> 8
    assert pairs[4, :, 0].max() >= 2**32 - 128
    assert pairs[5, :, 0].min() < 64


@pytest.mark.parametrize("name", ["bits", "uniform", "normal", "split"])
def test_a_loop_draws_the_librarys_bits(name):
    shapes = [(), (1, 3), (8,)] if name == "split" else [(), (3, 3), (16,), (32,)]
    keys = some_keys(2**16)

    def draws(key):
        return [getattr(ours, name)(key, shape) for shape in shapes]

    results = run_inline(functools.partial(lax.map, draws), words_of(keys))
    for shape, result in zip(shapes, results, strict=True):
        if name == "split":
            assert_same(result, words_of(dlrand.split(keys, shape)))
        else:
            assert_same(result, getattr(dlrand, name)(keys, (len(keys), *shape)))


@pytest.mark.parametrize("x64", [False, True])
def test_a_loop_folds_in_integers_of_every_kind(x64):
    traced = [np.int8(-3), np.uint8(200), np.int32([-1, 2**31 - 1]), np.uint32(2**32 - 1)]
    traced += [np.int64(-(2**40)), np.uint64(2**64 - 2)] if x64 else []
    fixed, keys = [7, -1, 2**64 - 1, [2**40, -5]], some_keys(9)

    def folds(words, ids):
        return lax.map(lambda key: [ours.fold_in(key, each) for each in ids + fixed], words)

    with jax.enable_x64(x64):
        results = run_inline(folds, words_of(keys), traced)
    for each, result in zip(traced + fixed, results, strict=True):
        assert_same(result, [words_of(dlrand.fold_in(key, each)) for key in keys])


@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0)])
def test_a_mapped_loop(axes):
    def draws(key, i):
        children = ours.split(ours.fold_in(ours.fold_in(key, i), 5), 2)
        return ours.normal(children, (2, 3)), ours.uniform(children[0], (2, 1))

    def looped(key, i):
        return lax.map(lambda step: draws(key, i + step), jnp.arange(3))

    given = words_of(some_keys(0))[-2:], np.int32([4, 90])
    given = [each[0] if axis is None else each for each, axis in zip(given, axes, strict=True)]
    results = run_inline(jax.vmap(looped, axes), *given)
    for step in range(3):
        expected = jax.vmap(draws, axes)(given[0], given[1] + step)
        jax.tree.map(assert_same, tuple(each[:, step] for each in results), expected)


def test_loops_and_branches_within_a_loop_that_ends_by_its_draws():
    def until_large(key):
        def step(state):
            key, first, second = ours.split(state[0], 3)
            inner = jax.jit(functools.partial(walk, ours, steps=2))
            draw = lax.cond(ours.uniform(first) < 0.5, inner, lambda _: jnp.zeros((2, 3)), second)
            return key, draw.max(), state[2] + 1

        return lax.while_loop(lambda state: state[1] < 2, step, (key, 0.0, 0))

    def in_numpy(key):
        largest, steps = 0, 0
        while largest < 2:
            key, first, second = dlrand.split(key, 3)
            largest = walk(dlrand, second, 2).max() if dlrand.uniform(first) < 0.5 else 0
            steps += 1
        return words_of(key), largest, np.int32(steps)

    keys = some_keys(0)[:2]
    jax.tree.map(assert_same, run_inline(until_large, words_of(keys[0])), in_numpy(keys[0]))
    mapped = run_inline(jax.vmap(until_large), words_of(keys))
    for i, key in enumerate(keys):
        jax.tree.map(assert_same, tuple(each[i] for each in mapped), in_numpy(key))


def test_a_constant_key_gives_the_same_bits():
    keys = some_keys(0)

    def draws(_):
        return jnp.stack([ours.normal(key, 4) for key in keys])

    result = run_inline(lambda: lax.map(draws, jnp.arange(2)))
    assert_same(result[1], dlrand.normal(keys, (8, 4)))


@pytest.mark.parametrize("options", [{}, {"xla_cpu_enable_fast_math": True}])
def test_the_callers_arithmetic_stays_out_of_a_draw(options):
    """Each result is rounded once, so that XLA has no choice in the caller's own ops."""
    keys, third, tiny = some_keys(2**14), np.float32(1 / 3), np.float32(2**-110)

    def uses(library, key, shape):
        normal, uniform = library.normal(key, shape), library.uniform(key, shape)
        return normal + third, normal * third, normal - uniform, (uniform + 1) * 2, uniform * tiny

    def looped(words):
        return lax.map(lambda key: uses(ours, key ^ 1, 8), words)

    words = words_of(keys) ^ 1
    assert is_inline(looped, words)
    *results, scaled = jax.jit(looped, compiler_options=options)(words)
    *expected, exact = uses(dlrand, keys, (len(keys), 8))
    jax.tree.map(assert_same, results, expected)
    assert_same(scaled, np.where(exact < 2.0**-126, 0, exact))  # XLA flushes subnormals.


def test_a_gradient_through_a_loop(key):
    def total(scale):
        def step(x, i):
            return x + scale * jax.checkpoint(ours.normal)(ours.fold_in(ours.key(key), i)), None

        return lax.scan(step, 0.0, jnp.arange(2))[0]

    draws = dlrand.normal(dlrand.fold_in(key, [0, 1]), 2)
    assert_same(run_inline(jax.grad(total), 2.0), draws.sum())


@pytest.mark.parametrize(
    "setting",
    [
        lambda: jax.numpy_dtype_promotion("strict"),
        lambda: jax.numpy_rank_promotion("raise"),
        lambda: jax.enable_checks(True),
        lambda: jax.enable_x64(True),
    ],
)
def test_jaxs_settings_change_nothing(key, setting):
    with setting():
        assert_same(run_inline(lambda words: walk(ours, words), ours.key(key)), walk(dlrand, key))


def test_the_key_reuse_check_sees_a_loop_that_was_compiled_before(key, monkeypatch):
    """Zeros stand for the inline draws, to show which copy of the loop has run."""
    monkeypatch.setattr(_inline, "draw", lambda plan, *_: jnp.zeros(plan.shape, plan.dtype))
    words, expected = ours.key(key), walk(dlrand, key)
    compiled = jax.jit(lambda words: walk(ours, words)).lower(words).compile()
    assert not np.any(compiled(words))
    with dlrand.check_key_reuse():
        assert_same(compiled(words), expected)
        with pytest.raises(Exception, match="used twice"):
            compiled(words).block_until_ready()


def test_xla_makes_one_function_of_the_loop(key):
    compiled = jax.jit(functools.partial(walk, ours)).lower(ours.key(key)).compile()
    assert "xla_cpu_small_call" in compiled.as_text()


@pytest.mark.parametrize(
    "draw",
    [
        lambda key: ours.normal(key, 33),
        lambda key: ours.normal(key, 0),
        lambda key: ours.normal(key, 3, std=2),
        lambda key: ours.normal(key, 3, mean=-0.0),
        lambda key: ours.normal(key, 3, std=jnp.ones(3)),
        lambda key: ours.normal(key, 3, dtype="bfloat16"),
        lambda key: ours.normal(key, 3, global_shape=9, offset=2),
        lambda key: ours.uniform(key, 3, high=0),
        lambda key: ours.bits(key, 3, dtype="uint8"),
        lambda key: ours.bits(key[:2], 3),
        lambda key: ours.bits(jnp.tile(key, 2), 3),
        lambda key: ours.fold_in(key, "name"),
        lambda key: ours.normal(key, 3) + ours.exponential(key, 3),
        lambda key: ours.normal(key) * jnp.ones(257),
        lambda key: functools.reduce(ours.fold_in, range(17), key),
        lambda key: jax.debug.callback(id, ours.normal(key)),
    ],
)
def test_any_other_loop_calls_the_library(draw):
    assert not is_inline(functools.partial(lax.map, draw), words_of(some_keys(0)))


def test_a_draw_in_a_loops_test_is_made_once(key):
    def count(words):
        def goes_on(state):
            return ours.uniform(ours.fold_in(words, state[0])) < 0.9

        def step(state):
            return state[0] + 1, ours.split(state[1])[0]

        return lax.while_loop(goes_on, step, (0, ours.key(1)))[0]

    uniforms = dlrand.uniform(dlrand.fold_in(key, np.arange(99)), 99)
    assert not is_inline(count, ours.key(key))
    with dlrand.check_key_reuse():
        assert jax.jit(count)(ours.key(key)) == np.argmax(uniforms >= 0.9)


def test_an_exported_or_sharded_loop_calls_the_library(key):
    words, looped = ours.key(key), jax.jit(functools.partial(walk, ours))
    assert "optimization_barrier" not in jax.export.export(looped)(words).mlir_module()
    for devices in (1, 4):
        with jax.set_mesh(jax.make_mesh((devices,), ("a",))):
            assert not is_inline(looped, words_of(key))
            assert_same(looped(words_of(key)), walk(dlrand, key))
