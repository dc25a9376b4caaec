"""With default settings a call is right or is refused, in every front end."""

import datetime

import numpy as np
import pytest
import scipy.linalg
from common import ROW, X, assert_same

import dlrand

KEY, NAN, INF = dlrand.key(42), float("nan"), float("inf")
COVARIANCE = [[1, 0.9], [0.9, 1]]
MASKED = np.ma.masked_array([1.0, 2.0, 3.0], [0, 1, 0])


class FrontEnd:
    """Its samplers give NumPy arrays, so that a lazy framework's error shows at once."""

    def __init__(self, name):
        pytest.importorskip(name)
        self.name = name
        self.module = dlrand if name == "numpy" else getattr(dlrand, name)

    def __getattr__(self, name):
        return lambda *given, **named: np.asarray(getattr(self.module, name)(*given, **named))


@pytest.fixture(params=["numpy", "torch", "jax", "dask"])
def d(request):
    return FrontEnd(request.param)


def assert_equal(actual, expected):
    """JAX's indices are narrower."""
    np.testing.assert_array_equal(actual, expected)
    assert np.shape(actual) == np.shape(expected)


# fmt: off
BAD_VALUES = {
    "row 0 of logits has nan at entry 1": lambda d, **o: d.categorical(KEY, [0, NAN, 0], **o),
    "row 1 of logits has inf": lambda d, **o: d.categorical(KEY, [[0, 0], [0, INF]], **o),
    "row 1 of logits has only -inf": lambda d, **o: d.categorical(KEY, [[0, 0], [-INF, -INF]], **o),
    "row 0 of p has no weight above 0": lambda d, **o: d.choice(KEY, 2, p=[0, 0], **o),
    "row 1 of p has -1 at entry 0": lambda d, **o: d.multinomial(KEY, n=3, p=[[1, 1], [-1, 2]], **o),
    r"index \(1\), high is 3; it must be above low": lambda d, **o: d.randint(KEY, low=[0, 5], high=[3, 3], **o),
    r"index \(0\), p is 1.0000001": lambda d, **o: d.bernoulli(KEY, p=[1.00000012], **o),
    r"index \(0\), rate is -1": lambda d, **o: d.poisson(KEY, rate=[-1], dtype="uint8", **o),
    "rate is 250.* not fit uint8": lambda d, **o: d.poisson(KEY, 9, rate=250, dtype="uint8", **o),
    r"index \(1\), rate is 250": lambda d, **o: d.poisson(KEY, rate=[1, 250], dtype="uint8", **o),
    "p is 0.01.* not fit int8": lambda d, **o: d.geometric(KEY, 9, p=0.01, dtype="int8", **o),
    "not fit int32": lambda d, **o: d.geometric(KEY, 9, p=1e-10, dtype="int32", **o),
    "not fit float16": lambda d, **o: d.lognormal(KEY, 9, mean=9, dtype="float16", **o),
    "leave only the value 1700000000": lambda d, **o: d.uniform(KEY, 9, low=1700000001, high=1700000060, **o),
    r"index \(0\), low is 1700000001": lambda d, **o: d.uniform(KEY, low=[1700000001], high=[1700000060], **o),
    "float32 they leave only the value": lambda d, **o: d.uniform(KEY, 9, low=2**60, high=2**60 + 1, **o),
    "mean is 10, outside the default bounds": lambda d, **o: d.truncated_normal(KEY, 9, mean=10, **o),
    "mean is -3, outside": lambda d, **o: d.truncated_normal(KEY, mean=[0, -3], high=5, **o),
    "at entry 1, above the diagonal": lambda d, **o: d.multivariate_normal(KEY, mean=[0, 0], cholesky=COVARIANCE, **o),
    "neither the upper one": lambda d, **o: d.multivariate_normal(KEY, mean=[0, 0], cholesky=scipy.linalg.cholesky(COVARIANCE), **o),
}
MISREADINGS = {
    "same values 4 times": lambda d: d.normal(dlrand.split(KEY, 1), 4),
    "same values 2 times, along axis 0": lambda d: d.normal(dlrand.split(KEY, (1, 3)), (2, 3, 4)),
    "same values 4 times, along": lambda d: d.categorical(dlrand.split(KEY, 1), X),
    "needs an offset": lambda d: d.normal(KEY, 4, global_shape=8),
    "key batch": lambda d: d.choice(KEY, 4, p=[[1000, 1, 1, 1]] * 3, replace=False),
    r"temperature has shape \(4, 1\)": lambda d: d.categorical(KEY, X, temperature=np.ones((4, 1))),
    r"n has shape \(4, 1\)": lambda d: d.multinomial(KEY, n=np.ones((4, 1), int), p=X + 4),
    r"temperature has shape \(4,\)": lambda d: d.categorical(KEY, X[:, None], temperature=np.ones(4)),
    r"key has shape \(4, 1\)": lambda d: d.dirichlet(dlrand.split(KEY, (4, 1)), alpha=X + 4),
    "no one dtype holds": lambda d: d.randint(KEY, low=[-1, 2**63], high=5),
    "axis is 2, but items": lambda d: d.choice(KEY, X, axis=2),
}
WRONG_TYPES = {
    "x is a masked array": lambda d: d.dropout(KEY, MASKED),
    "x is a masked": lambda d: d.shuffle(KEY, MASKED),
    "logits is a masked array": lambda d: d.categorical(KEY, MASKED),
    "logits is a masked": lambda d: d.categorical(KEY, [MASKED, MASKED]),
    "p is a masked array": lambda d: d.choice(KEY, 3, p=MASKED),
    "items is a masked array": lambda d: d.choice(KEY, MASKED),
    "inclusive is 'False'": lambda d: d.randint(KEY, high=3, inclusive="False"),
    "independent is 'no'": lambda d: d.shuffle(KEY, X, independent="no"),
    "replace is 'False'": lambda d: d.choice(KEY, 3, replace="False"),
    "check is 'False'": lambda d: d.normal(KEY, 3, check="False"),
    "check is None": lambda d: d.normal(KEY, 3, check=None),
    "allow_inexact is 'no'": lambda d: d.normal(KEY, 3, allow_inexact="no"),
    r"mean is np.complex64\(1\+2j\)": lambda d: d.normal(KEY, mean=np.complex64(1 + 2j)),
    "mean has dtype complex": lambda d: d.normal(KEY, mean=np.complex64([1 + 2j])),
    "high is np.timedelta64": lambda d: d.randint(KEY, high=np.timedelta64(3, "s")),
    "shape is True": lambda d: d.bernoulli(KEY, True),
    "give an array as rate=": lambda d: d.poisson(KEY, np.array([2, 3])),
    "give an infinity": lambda d: d.truncated_normal(KEY, low=0, high=None),
    "shuffle reorders items": lambda d: d.permutation(KEY, [0.5, 1.5]),
    "items is a set": lambda d: d.choice(KEY, {1, 2}),
    "either items or n": lambda d: d.choice(KEY, [1, 2], n=2),
    "takes no dtype": lambda d: d.choice(KEY, [1, 2], dtype="int32"),
    "no item can mark": lambda d: d.choice(KEY, [1, 2], p=[0, 0], check=False),
}
# fmt: on


@pytest.mark.parametrize("cause", BAD_VALUES)
def test_a_bad_value_is_refused_unless_markers_are_asked_for(d, cause):
    with pytest.raises(ValueError, match=f"{cause}.*check=False"):
        BAD_VALUES[cause](d)
    marked = BAD_VALUES[cause](dlrand, check=False)
    assert_equal(BAD_VALUES[cause](d, check=False), marked)


@pytest.mark.parametrize("cause", BAD_VALUES)
def test_a_refusal_leaves_the_output_untouched(cause):
    out = np.ones_like(BAD_VALUES[cause](dlrand, check=False))
    with pytest.raises(ValueError, match=cause):
        BAD_VALUES[cause](dlrand, out=out)
    assert (out == 1).all()


@pytest.mark.parametrize("place", [0, 4100, 8999])
def test_a_large_parameter_is_checked_too(d, place):
    """With an output that the call allocates, that happens as it draws."""
    std = np.ones(9000, np.float32)
    assert_equal(d.normal(KEY, std=std), dlrand.normal(KEY, 9000))
    std[place] = -1
    with pytest.raises(ValueError, match=rf"index \({place}\), std is -1"):
        d.normal(KEY, std=std)


@pytest.mark.parametrize("name", ["numpy", "torch"])
def test_a_large_refused_call_leaves_the_output_untouched(name):
    arrays = pytest.importorskip(name)
    std, out = arrays.ones(9000), arrays.ones(9000)
    std[-1] = -1
    with pytest.raises(ValueError, match="std is -1"):
        FrontEnd(name).normal(KEY, std=std, out=out)
    assert (out == 1).all()


def test_one_bad_row_among_good_ones_can_be_marked(d):
    assert_equal(d.categorical(KEY, [[0, 0, 99], [0, NAN, 0]], check=False), [2, -1])


@pytest.mark.parametrize("cause", MISREADINGS)
def test_a_call_that_would_mean_something_else_is_refused(d, cause):
    with pytest.raises(ValueError, match=cause):
        MISREADINGS[cause](d)


@pytest.mark.parametrize("cause", WRONG_TYPES)
def test_a_wrong_type_is_refused_by_name(d, cause):
    with pytest.raises(TypeError, match=cause):
        WRONG_TYPES[cause](d)


@pytest.mark.parametrize("framework", ["torch", "jax.numpy", "dask.array"])
@pytest.mark.parametrize("value", [3, [2, 3]])
def test_a_tensor_is_no_shape(d, framework, value):
    with pytest.raises(TypeError, match="shape is a tensor"):
        d.poisson(KEY, pytest.importorskip(framework).asarray(value))


def test_what_was_meant_can_be_said(d):
    one = dlrand.split(KEY, 1)
    assert_same(d.normal(one.broadcast_to(4), 4), np.repeat(dlrand.normal(one), 4))
    assert_same(d.normal(KEY, 4, global_shape=8, offset=0), dlrand.normal(KEY, 4))
    assert_same(d.normal(KEY, 4, global_shape=4), dlrand.normal(KEY, 4))
    assert d.categorical(KEY, X, (4, 4), temperature=np.ones((4, 1))).shape == (4, 4)
    assert 1.5 < d.truncated_normal(KEY, mean=10, low=-2.0, high=2.0) < 2
    assert d.truncated_normal(KEY, mean=10, high=INF) > 4
    assert_same(d.truncated_normal(KEY, 9), dlrand.truncated_normal(KEY, 9, low=-2, high=2))
    firsts = d.choice(dlrand.split(KEY, 300), 4, p=[[1000, 1, 1, 1]] * 300, replace=False)
    assert (firsts == 0).mean() > 0.98


@pytest.mark.parametrize("shape", [None, 7, (2, 3)])
def test_choice_picks_items(d, shape):
    indices = dlrand.choice(KEY, 3, shape)
    assert_equal(d.choice(KEY, [10, 20, 30], shape), 10 * indices + 10)
    assert_equal(d.choice(KEY, range(10, 40, 10), shape), 10 * indices + 10)
    assert_equal(d.choice(KEY, np.array(3), shape), indices)
    assert_equal(d.choice(KEY, n=3, shape=shape), indices)
    assert_same(d.choice(KEY, X, shape), X[dlrand.choice(KEY, 4, shape)])
    columns = dlrand.choice(KEY, 6, shape, p=ROW)
    assert_same(d.choice(KEY, X, shape, p=ROW, axis=-1), X[:, columns])


def test_choice_still_takes_bounds_by_name(d):
    assert_equal(d.choice(KEY, n=[10, 20, 30]), [3, 8, 0])
    assert sorted(d.choice(KEY, [10, 20, 30], 3, replace=False)) == [10, 20, 30]


def test_a_range_of_items_may_be_of_any_length():
    assert_same(
        dlrand.choice(KEY, range(1, 10**12, 2), 9), 2 * dlrand.choice(KEY, 10**12 // 2, 9) + 1
    )


ANY_ITEMS = [
    ["a", "bb", "ccc", "d"],
    np.arange("2026-01-01", "2026-01-05", dtype="datetime64[D]"),
    [datetime.date(2026, 1, day) for day in (1, 2, 3, 4)],
    [2**63 + 1, 1, 5, 6],
    [-1, 2**63 + 1, 5, 6],
    [2**80 + 1, 1, 5, 6],
    [2**53 + 1, 0.5, 5, 6],
    ["a", 1, None, 2.5],
    ["a", 1, 2, 3],
    [[1], [2, 3], [], [4, 5, 6]],
    np.array([(1, 2.5), (3, 4.5), (5, 6.5), (7, 8.5)], "i4,f8"),
    np.longdouble([1, 2, 3, 4]) / 3,
]


@pytest.mark.parametrize("d", ["numpy", "dask"], indirect=True)
@pytest.mark.parametrize("items", ANY_ITEMS, ids=lambda items: f"{items!s:.24}")
def test_any_items_move_unchanged(d, items):
    held = items.tolist() if isinstance(items, np.ndarray) else items
    assert d.shuffle(KEY, items).tolist() == [held[i] for i in dlrand.permutation(KEY, 4)]
    assert d.choice(KEY, items, 9).tolist() == [held[i] for i in dlrand.choice(KEY, 4, 9)]


def test_complex_numbers_move_as_floats_do(d):
    keys, x = dlrand.split(KEY, 4), X + 1j * X[::-1]
    for key, axis in ((KEY, 0), (KEY, 1), (keys, 1)):
        parts = [dlrand.shuffle(key, part.copy(), axis=axis) for part in (x.real, x.imag)]
        assert_same(d.shuffle(key, x, axis=axis), parts[0] + 1j * parts[1])


def test_items_can_be_shuffled_into_an_output_or_a_window():
    words, out = np.array(list("abcdefgh")), np.empty(3, "U1")
    assert dlrand.shuffle(KEY, words, out=out, global_shape=8, offset=2) is out
    assert_same(out, dlrand.shuffle(KEY, words)[2:5])
    with pytest.raises(TypeError, match="out must be an array of that"):
        dlrand.shuffle(KEY, words, out=np.empty(8))


def test_a_parameter_at_its_limit_gives_the_limit(d):
    shares = d.dirichlet(KEY, alpha=[5, 9, 0, 8])
    assert shares[2] == 0
    assert shares.sum() == pytest.approx(1)
    assert_same(d.gamma(KEY, 3, alpha=0), np.zeros(3, np.float32))
    assert_same(
        d.gamma(KEY, alpha=[2, 0, 2]), dlrand.gamma(KEY, 3, alpha=2) * np.float32([1, 0, 1])
    )
    assert_equal(d.beta(KEY, a=[0, 2], b=[2, 0]), [0, 1])
    assert np.isfinite(d.student_t(KEY, 3, df=INF)).all()


def test_nothing_comes_from_an_empty_range(d):
    assert d.randint(KEY, 0, high=0).shape == (0,)
    assert d.choice(KEY, 0, 0).shape == d.choice(KEY, [], 0).shape == (0,)
    assert d.shuffle(KEY, []).shape == d.permutation(KEY, 0).shape == (0,)


def test_any_real_array_is_read_as_its_values(d):
    records = np.zeros(6, "i4,f8")
    records["f1"] = ROW
    for mean in (
        records["f1"],
        ROW.astype(np.longdouble),
        ROW[::-1].copy()[::-1],
        ROW.astype(">f4"),
    ):
        assert_same(d.normal(KEY, mean=mean), dlrand.normal(KEY, mean=ROW))


@pytest.mark.parametrize("d", ["numpy", "jax"], indirect=True)
def test_lists_of_seeds_and_ids_stay_integers(d):
    words = dlrand.key_data if d.name == "numpy" else lambda keys: np.asarray(keys).view(np.uint64)
    assert words(d.module.fold_in(KEY, range(0))).shape == (0, 2)
    assert words(d.module.key([-1, 2**63])).tolist() == [[2**64 - 1, 0], [2**63, 0]]
    with pytest.raises(ValueError, match=r"must be from -2\^63"):
        d.module.key([1, 2**64])


def test_jaxs_words_need_their_generator():
    for words in (np.uint32([0, 42]), np.int32([[0, 42]])):
        with pytest.raises(ValueError, match="threefry"):
            dlrand.wrap_key(words)
    assert dlrand.wrap_key(np.uint32([0, 42]), "threefry") == dlrand.key(42, "threefry")
    assert dlrand.wrap_key(np.uint32([42, 0, 0, 0])) == dlrand.wrap_key([42, 0]) == KEY


@pytest.mark.parametrize("text", [repr(KEY), f"'{KEY}'"])
def test_a_quoted_key_is_told_so(text):
    with pytest.raises(ValueError, match="quot"):
        dlrand.Key(text)


def test_switches_take_only_true_or_false():
    with pytest.raises(TypeError, match="warn_only is 'False'"):
        dlrand.use_deterministic_algorithms(True, warn_only="False")
    with pytest.raises(TypeError, match="enabled is 'off'"), dlrand.check_key_reuse("off"):
        pass
    for derive in (dlrand.split, dlrand.fold_in):
        with pytest.raises(TypeError, match="replay is 'no'"):
            derive(KEY, 2, replay="no")
