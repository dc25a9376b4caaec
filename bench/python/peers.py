"""Times dlrand beside NumPy, PyTorch and JAX, on one thread. A missing framework is left out.

Usage: peers.py LIBDLRAND [WORD ...], where the words pick rows by name.
"""

import os
import statistics
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from binding import Array, Library, Work, number

ELEMENTS = 1 << 18
ROUNDS = 15
SECONDS_A_TURN = 0.01


@dataclass(frozen=True)
class Row:
    name: str
    ours: Work
    peer_name: str
    peer: Work
    elements: int = ELEMENTS


def numpy_rows(path: str) -> list[Row]:
    """NumPy fills our arrays where it can, and otherwise allocates float64 or int64."""
    lib, n, rng = Library(path), ELEMENTS, np.random.default_rng(42)
    f32, f64, i64 = np.empty(n, np.float32), np.empty(n), np.empty(n, np.int64)
    weights = rng.random(1000)
    weights /= weights.sum()
    tenths, alpha, mean = np.full(8, 0.125), np.full(8, 0.5), np.zeros(64)
    covariance = np.eye(64) + 1
    cholesky = np.linalg.cholesky(covariance)
    table = rng.random((n // 64, 64), np.float32)

    def row(name: str, op: str, out: Array, params: tuple[float, ...], peer: Work) -> Row:
        return Row(name, lib.call(op, out, *map(number, params)), "NumPy", peer)

    def other(name: str, ours: Work, peer: Work) -> Row:
        return Row(name, ours, "NumPy", peer)

    return [
        row(
            "exponential",
            "exponential",
            f32,
            (1,),
            lambda: rng.standard_exponential(dtype=np.float32, out=f32),
        ),
        row(
            "exponential float64",
            "exponential",
            f64,
            (1,),
            lambda: rng.standard_exponential(out=f64),
        ),
        row(
            "gamma 2",
            "gamma",
            f32,
            (2, 1),
            lambda: rng.standard_gamma(2, dtype=np.float32, out=f32),
        ),
        row(
            "gamma 0.5",
            "gamma",
            f32,
            (0.5, 1),
            lambda: rng.standard_gamma(0.5, dtype=np.float32, out=f32),
        ),
        row("poisson 4", "poisson", i64, (4,), lambda: rng.poisson(4, n)),
        row("poisson 100", "poisson", i64, (100,), lambda: rng.poisson(100, n)),
        row("binomial 100, 0.3", "binomial", i64, (100, 0.3), lambda: rng.binomial(100, 0.3, n)),
        row("geometric 0.1", "geometric", i64, (0.1,), lambda: rng.geometric(0.1, n)),
        row("gumbel", "gumbel", f32, (0, 1), lambda: rng.gumbel(size=n)),
        row("lognormal", "lognormal", f32, (0, 1), lambda: rng.lognormal(size=n)),
        row("beta 2, 3", "beta", f32, (2, 3), lambda: rng.beta(2, 3, n)),
        row("student_t 5", "student_t", f32, (5,), lambda: rng.standard_t(5, n)),
        row("permutation", "permutation", i64, (n,), lambda: rng.permutation(n)),
        other(
            "dirichlet of 8",
            lib.call("dirichlet", f32.reshape(-1, 8), alpha),
            lambda: rng.dirichlet(alpha, n // 8),
        ),
        other(
            "multivariate_normal of 64",
            lib.call("multivariate_normal", f32.reshape(-1, 64), mean, cholesky),
            lambda: rng.multivariate_normal(mean, covariance, n // 64, method="cholesky"),
        ),
        other(
            "multinomial 100 over 8",
            lib.call("multinomial", i64.reshape(-1, 8), number(100), tenths),
            lambda: rng.multinomial(100, tenths, n // 8),
        ),
        other(
            "choice of 1,000",
            lib.call("choice", i64, number(1000), None, 1),
            lambda: rng.choice(1000, n),
        ),
        other(
            "choice of 1,000 by weight",
            lib.call("choice", i64, number(1000), weights, 1),
            lambda: rng.choice(1000, n, p=weights),
        ),
        other(
            "shuffle rows of 64",
            lib.call("shuffle", f32.reshape(-1, 64), table, 0),
            lambda: rng.permutation(table),
        ),
    ]


def torch_rows(path: str) -> list[Row]:
    import torch

    torch.set_num_threads(1)
    lib = Library(path)
    out, tokens = np.empty(ELEMENTS, np.float32), np.empty(32, np.int64)
    x, weight, logits = torch.randn(ELEMENTS), torch.empty(ELEMENTS), torch.randn(32, 128_000)
    return [
        Row(
            "truncated_normal",
            lib.call("truncated_normal", out, *map(number, (-2.0, 2.0, 0, 1))),
            "trunc_normal_",
            lambda: torch.nn.init.trunc_normal_(weight),
        ),
        Row(
            "dropout",
            lib.call("dropout", out, x.numpy(), number(0.1)),
            "F.dropout",
            lambda: torch.nn.functional.dropout(x, 0.1),
        ),
        Row(
            "categorical 32 x 128,000",
            lib.call("categorical", tokens, logits.numpy(), number(1)),
            "softmax + multinomial",
            lambda: torch.multinomial(torch.softmax(logits, -1), 1),
            logits.numel(),
        ),
    ]


def jax_rows(path: str) -> list[Row]:
    import jax

    lib, key = Library(path, b"threefry"), jax.random.key(42)

    def row(op: str, out: Array, *params: float) -> Row:
        ours = lib.call(op, out, *map(number, params))
        jitted = jax.jit(lambda given: getattr(jax.random, op)(given, (ELEMENTS,)))
        ours()
        if not np.array_equal(out, jitted(key)):
            raise RuntimeError(f"JAX's {op} gives other values")
        return Row(f"threefry {op}", ours, "jitted JAX", lambda: jitted(key).block_until_ready())

    reals = np.empty(ELEMENTS, np.float32)
    return [
        row("bits", reals.view(np.uint32)),
        row("uniform", reals, 0, 1),
        row("normal", reals, 0, 1),
    ]


def seconds_a_call(work: Work) -> float:
    start, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < SECONDS_A_TURN:
        work()
        calls += 1
    return spent / calls


def race(row: Row) -> str:
    """The two take turns, so that a slow spell of the machine falls on both."""
    rounds = [(seconds_a_call(row.ours), seconds_a_call(row.peer)) for _ in range(ROUNDS)]
    low, ratio, high = statistics.quantiles([peer / ours for ours, peer in rounds])
    nanoseconds = statistics.median(ours for ours, _ in rounds) / row.elements * 1e9
    return f"{row.name:27}{nanoseconds:8.2f}{ratio:8.1f} ({low:.1f}-{high:.1f}) x {row.peer_name}"


def main(path: str, words: list[str]) -> None:
    os.environ["DLRAND_NUM_THREADS"] = "1"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{ELEMENTS} elements")
    for peer, list_rows in (("numpy", numpy_rows), ("torch", torch_rows), ("jax", jax_rows)):
        if not find_spec(peer):
            print(f"\n{peer} is not installed, and is left out.")
            continue
        print(f"\n{peer + ' ' + version(peer):27}{'ns each':>8}{'ratio':>8} (quartiles)")
        for row in list_rows(path):
            if not words or any(word in row.name for word in words):
                print(race(row), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
