"""Times dlrand beside NumPy, PyTorch, JAX and others, on one thread. A missing peer is left out.

Usage: peers.py [WORD ...], where the words pick rows by name.
"""

import itertools
import os
import statistics
import sys
import time
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import tomllib
from c_call import bind_typed_call
from privacy_rows import opendp_rows, openssl_rows
from rows import ELEMENTS, Row, Work
from token_rows import token_rows

import dlrand

OPS = Path(__file__).parents[2] / "abi/ops.toml"
ROUNDS = 15
SECONDS_A_ROUND = 0.01


def call_rows() -> list[Row]:
    """What Python adds: to a small call, and to a fill."""
    key, rng = dlrand.key(42), np.random.default_rng(42)
    few32, few64, many = np.empty(16, np.float32), np.empty(16), np.empty(1 << 20, np.float32)
    small = {
        "16 float32 into out": (
            lambda: dlrand.uniform(key, out=few32),
            lambda: rng.random(out=few32, dtype=np.float32),
        ),
        "16 float64 into out": (
            lambda: dlrand.uniform(key, out=few64),
            lambda: rng.random(out=few64),
        ),
        "16 float32, allocated": (
            lambda: dlrand.uniform(key, 16),
            lambda: rng.random(16, dtype=np.float32),
        ),
    }
    rows = [Row(name, ours, "NumPy", peer, 16) for name, (ours, peer) in small.items()]
    for op in ("uniform", "normal"):
        in_c = bind_typed_call(op, many)
        ours = partial(getattr(dlrand, op), key, out=many)
        rows.append(Row(f"{op}, 1 Mi into out", ours, "C", in_c, many.size))
        shard = partial(ours, global_shape=2**40, offset=0)
        rows.append(Row(f"{op}, 1 Mi, a shard", shard, "C", in_c, many.size))
    return rows


def check_rows() -> list[Row]:
    """What the checks cost with a parameter for every element."""
    rows = []
    sizes = {"256 Ki": ELEMENTS, "16 Mi": 1 << 24}
    for (size, n), dtype in itertools.product(sizes.items(), ("float32", "float64")):
        mean, std = (dlrand.exponential(dlrand.key(seed), n, dtype=dtype) for seed in (1, 2))
        for output, out in (("fresh", None), ("out", np.empty(n, np.float32))):
            ours = partial(
                dlrand.normal, dlrand.key(42), mean=mean, std=std, dtype="float32", out=out
            )
            name = f"checks {size} {dtype} {output}"
            rows.append(Row(name, ours, "check=False", partial(ours, check=False), n))
    return rows


def numpy_rows() -> list[Row]:
    """NumPy fills our arrays where it can, and otherwise allocates float64 or int64."""
    key, n, rng = dlrand.key(42), ELEMENTS, np.random.default_rng(42)
    f32, f64, i64 = np.empty(n, np.float32), np.empty(n), np.empty(n, np.int64)
    weights = rng.random(1000)
    weights /= weights.sum()
    tenths, alpha, mean = np.full(8, 0.125), np.full(8, 0.5), np.zeros(64)
    covariance = np.eye(64) + 1
    factor = {"mean": mean, "cholesky": np.linalg.cholesky(covariance)}
    table = rng.random((n // 64, 64), np.float32)

    def row(name: str, out: object, peer: Work, **params: Any) -> Row:
        ours = partial(getattr(dlrand, name.split()[0]), key, out=out, **params)
        return Row(name, ours, "NumPy", peer)

    listed = []
    for name, op in tomllib.loads(OPS.read_text())["ops"].items():
        for params in op.get("benchmarks", []):  # NumPy takes them in our order.
            peer = partial(getattr(rng, params.pop("numpy")), *params.values(), size=n)
            title = f"{name} {', '.join(map(str, params.values()))}".strip()
            listed.append(row(title, i64 if op["family"] == "discrete" else f32, peer, **params))
    return [
        row("exponential", f32, lambda: rng.standard_exponential(dtype=np.float32, out=f32)),
        row("exponential float64", f64, lambda: rng.standard_exponential(out=f64)),
        row("gamma 2", f32, lambda: rng.standard_gamma(2, dtype=np.float32, out=f32), alpha=2),
        row("gamma 0.5", f32, lambda: rng.standard_gamma(0.5, dtype="f4", out=f32), alpha=0.5),
        *listed,
        row("permutation", i64, lambda: rng.permutation(n), n=n),
        row(
            "dirichlet of 8", f32.reshape(-1, 8), lambda: rng.dirichlet(alpha, n // 8), alpha=alpha
        ),
        row(
            "multivariate_normal of 64",
            f32.reshape(-1, 64),
            lambda: rng.multivariate_normal(mean, covariance, n // 64, method="cholesky"),
            **factor,
        ),
        row(
            "multinomial 100 over 8",
            i64.reshape(-1, 8),
            lambda: rng.multinomial(100, tenths, n // 8),
            n=100,
            p=tenths,
        ),
        row("choice of 1,000", i64, lambda: rng.choice(1000, n), n=1000),
        row(
            "choice of 1,000 by weight",
            i64,
            lambda: rng.choice(1000, n, p=weights),
            n=1000,
            p=weights,
        ),
        row("shuffle rows of 64", f32.reshape(-1, 64), lambda: rng.permutation(table), x=table),
    ]


def seconds_a_call(work: Work, batch: int) -> float:
    """The clock is read once a batch, since it costs as much as a small call."""
    start, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < SECONDS_A_ROUND:
        for _ in itertools.repeat(None, batch):
            work()
        calls += batch
    return spent / calls


def race(row: Row) -> str:
    """The two take turns, so that a slow spell of the machine falls on both."""
    batch = max(1, 2**14 // row.elements)
    row.ours(), row.peer()  # Either may compile.
    rounds = []
    for _ in range(ROUNDS):
        with row.around_ours:
            ours = seconds_a_call(row.ours, batch)
        with row.around_peer:
            rounds.append((ours, seconds_a_call(row.peer, batch)))
    low, ratio, high = statistics.quantiles([peer / ours for ours, peer in rounds])
    nanoseconds = statistics.median(ours for ours, _ in rounds) / row.elements * 1e9
    return f"{row.name:28}{nanoseconds:8.2f}{ratio:8.2f} ({low:.2f}-{high:.2f}) x {row.peer_name}"


def main(words: list[str]) -> None:
    os.environ["DLRAND_NUM_THREADS"] = "1"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{ELEMENTS} elements, unless a row says otherwise")
    for peer, list_rows in (
        ("dlrand", call_rows),
        ("dlrand", check_rows),
        ("numpy", numpy_rows),
        ("numpy", token_rows),
        ("cryptography", openssl_rows),
        ("opendp", opendp_rows),
        ("torch", lambda: import_module("torch_rows").torch_rows()),
        ("torch", lambda: import_module("override_rows").override_rows()),
        ("jax", lambda: import_module("jax_rows").jax_rows()),
    ):
        if not find_spec(peer):
            print(f"\n{peer} is not installed, and is left out.")
            continue
        print(f"\n{peer + ' ' + version(peer):28}{'ns each':>8}{'ratio':>8} (quartiles)")
        for row in list_rows():
            if not words or any(word in row.name for word in words):
                print(race(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
