"""A valid call of every sampler, for each front end's tests."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[3]
SHAPE = (4, 6)
X = np.linspace(-3, 3, 24, dtype=np.float32).reshape(SHAPE)
ROW = np.float32([1, 2, 3, 4, 5, 6])

# fmt: off
ELEMENTWISE = {
    "bits": {}, "uniform": {"low": -ROW, "high": 2}, "normal": {"mean": 1, "std": ROW},
    "randint": {"low": -3, "high": np.int32(ROW)}, "bernoulli": {"p": ROW / 8},
    "truncated_normal": {"low": 0, "high": ROW, "mean": 0.5, "std": 2},
    "exponential": {"scale": ROW}, "gumbel": {"loc": X, "scale": 2},
    "laplace": {"loc": 1, "scale": ROW}, "logistic": {"loc": X, "scale": ROW},
    "cauchy": {"loc": 1, "scale": 3}, "lognormal": {"mean": X / 3, "std": ROW / 8},
    "gamma": {"alpha": 2, "scale": ROW}, "loggamma": {"alpha": 0.1}, "beta": {"a": ROW, "b": 2},
    "chisquare": {"df": 3}, "student_t": {"df": ROW}, "rademacher": {}, "geometric": {"p": 0.2},
    "poisson": {"rate": 5 * ROW}, "binomial": {"n": 50, "p": ROW / 8},
}
FUSED = {
    "dropout": {"x": X, "p": 0.3}, "add_noise": {"x": X, "std": ROW},
    "stochastic_round": {"x": X, "dtype": "float16"},
}
OVER_ROWS = {
    "dirichlet": {"alpha": ROW}, "multinomial": {"n": 20, "p": ROW},
    "multivariate_normal": {"mean": ROW, "cholesky": np.tril(np.outer(ROW, ROW))},
    "categorical": {"logits": ROW, "temperature": 2}, "choice": {"n": 6, "p": ROW},
    "permutation": {"n": 100}, "shuffle": {"x": X, "axis": 1},
}
# fmt: on
CALLS = FUSED | {name: {"shape": SHAPE, **rest} for name, rest in (ELEMENTWISE | OVER_ROWS).items()}


def assert_same(actual, expected):
    """The same shape, dtype and bits."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert actual.tobytes() == expected.tobytes()


def converted(arguments, convert):
    return {
        name: convert(value) if isinstance(value, np.ndarray) else value
        for name, value in arguments.items()
    }


def run_python(*arguments, **environment):
    """In a new process, for what must start afresh or may fork. Returns its output."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
