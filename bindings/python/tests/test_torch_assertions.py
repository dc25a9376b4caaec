"""The checks that PyTorch makes on a device, run on the CPU beside the library's own."""

import functools
import itertools

import numpy as np
import pytest
from common import CALLS, assert_same, converted, function_of, sampler_of

import dlrand
from dlrand._ops import OPS

torch = pytest.importorskip("torch")
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402

ours, KEY = dlrand.torch, dlrand.key(42)
REALS = [float("nan"), float("inf"), -float("inf"), -1, 0, 1e-30, 0.5, 1, 1.5, 3, 1e39]
INTEGERS = [-(2**40), -1, 0, 1, 6, 100, 2**31, 2**40]


def on_a_device(monkeypatch, name, arguments):
    with monkeypatch.context() as patch:
        patch.setattr(ours._op, "_asserts", lambda *_: True)
        return draw(name, arguments)


def draw(name, arguments, place=torch.from_numpy, key=KEY):
    arguments = converted(arguments, place)
    shape = [arguments.pop("shape")] if name in ("uniform", "normal") else []
    return sampler_of(ours, name)(key, *shape, **arguments)


def variations(name):
    """Each parameter in turn is a tensor with one unusual element."""
    given = CALLS[name]
    for param in OPS[name].checked(OPS[name].params, given.get("dtype")):
        if param.name not in given or param.name == "axis" or (name, param.name) == ("choice", "n"):
            continue
        for value in INTEGERS if param.is_integer else REALS:
            usual = np.asarray(given[param.name], int if param.is_integer else float)
            tensor = usual.copy() if usual.ndim else usual.reshape(1).copy()
            tensor.flat[min(1, tensor.size - 1)] = value
            yield {**given, param.name: tensor}


# fmt: off
MORE = {
    "uniform": [{"shape": 2, "low": np.float64([0, low]), "high": high} for low, high in
                itertools.product([1, 1 + 1e-9, 1700000001], [1, 1 + 1e-9, 1 + 1e-7, 1700000060])],
    "truncated_normal": [{"mean": np.float64([0, mean])} for mean in (-3, 2, 3)]
                        + [{"low": np.float64([1]), "high": high, "dtype": "float16"} for high in (1.0005, 1.001)],
    "randint": [{"low": np.int8([low]), "high": high, "inclusive": inclusive, "dtype": "int8"} for
                low, high, inclusive in itertools.product([-128, 127], [127, 128], [False, True])
                if high < 128 + (not inclusive)],
    "poisson": [{"shape": 99, "rate": np.float64([rate]), "dtype": "int8"} for rate in (9, 126)],
    "geometric": [{"shape": 99, "p": np.float64([p]), "dtype": "int8"} for p in (0.9, 0.001)],
    "binomial": [{"n": np.int64([n]), "p": 1, "dtype": "int8"} for n in (127, 128)],
    "beta": [{"a": np.float64([0]), "b": b} for b in (0, 1e-12, 1)],
    "dirichlet": [{"alpha": np.float64([0, other])} for other in (0, 1e-12, 1)],
    "discrete_laplace": [{"shape": 99, "scale": np.float64([scale]), "dtype": "int32"} for scale in (1e6, 1e10)],
    "stochastic_add": [{"x": np.float16([np.nan, np.inf]), "y": np.float32([1, np.nan]), "alpha": np.float64([alpha])}
                       for alpha in (2.0**100, -(2.0**100), 2.0**101)],
    "stochastic_quantize": [{"x": np.float32([-200, x]), "scale": scale, "dtype": "int8"} for x, scale in
                            itertools.product([1, np.nan, -np.inf], [1, np.float64([1e-50]), np.float64([2.0**100])])],
}
# fmt: on


CHECKED = [name for name in CALLS if any(variations(name))]


def narrowed(arguments, dtype):
    with np.errstate(over="ignore"):
        return converted(arguments, lambda a: a.astype(dtype) if a.dtype == np.float64 else a)


def compare_with_the_library(name, asserting, dtype="float64"):
    """`dtype` is that of the real parameters."""
    refusals = 0
    for given in (CALLS[name], *variations(name), *MORE.get(name, ())):
        arguments = narrowed(given, dtype)
        try:
            expected = draw(name, arguments)
        except ValueError as error:
            refusals += 1
            cause = f"dlrand.torch.{function_of(name)} met a bad.*check=False"
            with pytest.raises(RuntimeError, match=cause):
                print(error, asserting(arguments))
        else:
            assert_same(asserting(arguments), expected)
    assert refusals


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("name", CHECKED)
def test_it_gives_the_librarys_bits_and_refuses_with_it(monkeypatch, name, dtype):
    if dtype == "float64":  # The others take the fast path, once a call like theirs is known.
        monkeypatch.setattr(ours._eager, "draw", lambda *_: None)
    compare_with_the_library(name, functools.partial(on_a_device, monkeypatch, name), dtype)


def test_a_parameter_that_is_the_output_is_judged_as_it_was(monkeypatch):
    monkeypatch.setattr(ours._op, "_asserts", lambda *_: True)
    low = torch.ones(99)
    expected = ours.uniform(KEY, low=low, high=1 + 2**-22)
    assert_same(ours.uniform(KEY, low=low, high=1 + 2**-22, out=low), expected)
    p = torch.tensor([0.5, 1.5])
    with pytest.raises(RuntimeError, match="met a bad"):
        ours.dropout(KEY, torch.zeros(2), p, out=p)


class Ops(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.sizes = []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **kwargs or {})
        if not op.is_view:
            self.sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
        return result


# fmt: off
@pytest.mark.parametrize(("name", "params", "dtype", "most"), [
    ("sample_tokens", "tttrr", torch.int64, 3), ("token_logprobs", "tttrr", torch.float32, 3),
    ("categorical", "tt", torch.int64, 3), ("normal", "tt", torch.float32, 3),
    ("poisson", "t", torch.int64, 5), ("bernoulli", "t", torch.bool, 5),
    ("multivariate_normal", "tt", torch.float32, 7),
])
# fmt: on
def test_checks_take_few_ops_and_no_temporary_like_the_output(name, params, dtype, most):
    out, tensor = torch.zeros(50, 4, dtype=dtype), torch.eye(4)
    given = tuple(tensor if form == "t" else 1.0 for form in params)
    with Ops() as ops:
        assert ours._assertions.draw_asserting(OPS[name], given, out, 0, lambda _: True)
    assert 0 < len(ops.sizes) <= most
    assert max(ops.sizes) <= tensor.numel()


def test_unsigned_dtypes_are_left_to_the_library(monkeypatch):
    with pytest.raises(ValueError, match="rate is -1"):
        on_a_device(monkeypatch, "poisson", {"rate": np.float32([-1]), "dtype": "uint8"})
