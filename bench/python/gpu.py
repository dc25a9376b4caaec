"""Times each sampler beside PyTorch's or JAX's own, on that framework's GPU.

Usage: gpu.py torch|jax [ELEMENTS [DEVICE]], where DEVICE is cuda, or cpu to try this script.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from rows import Row, Work

import dlrand

ROUNDS, SECONDS_A_ROUND, MOST_CALLS = 7, 0.005, 50
FEW, WIDTH, CLASSES = 16, 64, 128_000
SKIPPED = 77
KEYLESS = {"token_logprobs"}

Wait = Callable[[object], object]
Around = AbstractContextManager[object]


def list_calls(n: int) -> dict[str, dict[str, Any]]:
    """Our arguments. Rejection samplers and rows, whose peers are slow, get fewer elements."""
    key, many, few, rows = dlrand.key(0), {"shape": n}, {"shape": n // 16}, max(1, n // 64 // WIDTH)
    x, row = dlrand.normal(key, n), dlrand.uniform(key, WIDTH, low=0.5, high=1.5)
    events, classes = {"shape": (rows, WIDTH)}, min(CLASSES, n // 32)
    logits = {"logits": 2 * x[: 32 * classes].reshape(32, -1)}
    plain = ("bits", "uniform", "normal", "exponential", "gumbel", "laplace", "logistic", "cauchy")
    return {
        **dict.fromkeys((*plain, "lognormal", "rademacher", "truncated_normal"), many),
        "randint": {**many, "high": 1000},
        "bernoulli": {**many, "p": 0.1},
        "geometric": {**many, "p": 0.1},
        "weibull": {**many, "alpha": 2.0},
        "gamma": {**few, "alpha": 2.0},
        "loggamma": {**few, "alpha": 2.0},
        "beta": {**few, "a": 2.0, "b": 2.0},
        "chisquare": {**few, "df": 2.0},
        "student_t": {**few, "df": 2.0},
        "poisson": {**few, "rate": 10.0},
        "binomial": {**few, "n": 100, "p": 0.1},
        "pareto": {**many, "alpha": 3.0},
        "rayleigh": {**many, "scale": 2.0},
        "triangular": {**many, "low": 0.0, "mode": 0.25, "high": 1.0},
        "wald": {**many, "mean": 2.0},
        "f": {**few, "df1": 5.0, "df2": 10.0},
        "negative_binomial": {**few, "n": 5.0, "p": 0.5},
        "von_mises": {**few, "kappa": 4.0},
        "discrete_laplace": {**few, "scale": 10.0},
        "discrete_gaussian": {**few, "sigma": 10.0},
        "dropout": {"x": x, "p": 0.1},
        "add_noise": {"x": x, "std": 0.1},
        "stochastic_round": {"x": x},
        "stochastic_round int8": {"x": x, "scale": 0.05, "dtype": "int8"},
        "stochastic_add": {"x": x.astype(np.float16), "y": x, "alpha": 0.01},
        "dirichlet": {**events, "alpha": row},
        "multivariate_normal": {**events, "mean": row, "cholesky": np.tril(np.outer(row, row))},
        "multinomial": {**events, "n": 100, "p": row / row.sum()},
        "categorical": {"logits": x[: 32 * classes].reshape(32, -1)},
        "sample_tokens": logits,
        "sample_tokens k and p": {**logits, "top_k": 50, "top_p": 0.9},
        "sample_tokens p": {**logits, "top_p": 0.9},
        "token_logprobs k and p": {**logits, "top_k": 50, "top_p": 0.9},
        "choice": {"shape": 50, "n": classes, "p": np.abs(x[:classes]), "replace": False},
        "permutation": {"n": n // 16},
        "shuffle": {"x": x[: rows * WIDTH].reshape(events["shape"])},
    }


def placed(arguments: dict[str, Any], place: Callable[[Any], object]) -> dict[str, Any]:
    return {name: place(v) if isinstance(v, np.ndarray) else v for name, v in arguments.items()}


def torch_peers(device: str) -> dict[str, Callable[..., Any]]:
    """Each takes our arguments. Where PyTorch lacks the op, it is what a user would write."""
    import torch
    from torch import distributions as laws
    from torch_rows import round_by_bits

    laws.Distribution.set_default_validate_args(False)
    empty, full = partial(torch.empty, device=device), partial(torch.full, device=device)

    def law(kind: Any, *fixed: float) -> Callable[..., Any]:
        return lambda shape, **given: kind(
            *(full((), each) for each in (*fixed, *given.values()))
        ).sample([shape])

    def gamma(shape: int, alpha: float) -> Any:
        return torch._standard_gamma(full((), alpha).expand(shape))

    def rounded(x: Any, scale: float = 1, dtype: str = "bfloat16") -> Any:
        if dtype == "int8":
            return (x / scale).add_(torch.rand_like(x)).floor_().clamp_(-128, 127).char()
        return round_by_bits(x, getattr(torch, dtype))

    def triangular(shape: int, mode: float, **_: float) -> Any:
        u = empty(shape).uniform_()
        return torch.where(u < mode, (u * mode).sqrt(), 1 - ((1 - u) * (1 - mode)).sqrt())

    def wald(shape: int, mean: float) -> Any:
        y = empty(shape).normal_().square_().mul_(mean / 2)
        root = mean * (1 + y - (y * (y + 2)).sqrt())
        return root.where(empty(shape).uniform_() * (mean + root) <= mean, mean * mean / root)

    def discrete_laplace(shape: int, scale: float) -> Any:
        counts = empty((2, shape), dtype=torch.int64).geometric_(-math.expm1(-1 / scale))
        return counts[0] - counts[1]

    def filtered(logits: Any, top_k: int = 0, top_p: float = 1) -> Any:
        if top_p == 1:
            return logits
        values, tokens = logits.topk(top_k) if top_k else logits.sort(descending=True)
        shares = values.softmax(-1)
        values = values.masked_fill(shares.cumsum(-1) - shares >= top_p, -torch.inf)
        return torch.full_like(logits, -torch.inf).scatter_(-1, tokens, values)

    return {
        "bits": lambda shape: empty(shape, dtype=torch.int32).random_(),
        "uniform": lambda shape: empty(shape).uniform_(),
        "normal": lambda shape: empty(shape).normal_(),
        "exponential": lambda shape: empty(shape).exponential_(),
        "gumbel": lambda shape: empty(shape).exponential_().log_().neg_(),
        "laplace": law(laws.Laplace, 0.0, 1.0),
        "logistic": lambda shape: empty(shape).uniform_().logit_(),
        "cauchy": lambda shape: empty(shape).cauchy_(),
        "lognormal": lambda shape: empty(shape).log_normal_(0, 1),
        "rademacher": lambda shape: empty(shape, dtype=torch.int32).random_(2).mul_(2).sub_(1),
        "truncated_normal": lambda shape: torch.nn.init.trunc_normal_(empty(shape)),
        "randint": lambda shape, high: empty(shape, dtype=torch.int32).random_(high),
        "bernoulli": lambda shape, p: empty(shape, dtype=torch.bool).bernoulli_(p),
        "geometric": lambda shape, p: empty(shape, dtype=torch.int64).geometric_(p),
        "weibull": law(laws.Weibull, 1.0),
        "gamma": gamma,
        "loggamma": lambda shape, alpha: gamma(shape, alpha).log_(),
        "beta": law(laws.Beta),
        "chisquare": law(laws.Chi2),
        "student_t": law(laws.StudentT),
        "poisson": law(laws.Poisson),
        "binomial": lambda shape, n, p: law(laws.Binomial)(shape, n=float(n), p=p),
        "pareto": law(laws.Pareto, 1.0),
        "rayleigh": lambda shape, scale: empty(shape).exponential_(0.5 / scale**2).sqrt_(),
        "triangular": triangular,
        "wald": wald,
        "f": law(laws.FisherSnedecor),
        "negative_binomial": law(laws.NegativeBinomial),
        "von_mises": law(laws.VonMises, 0.0),
        "discrete_laplace": discrete_laplace,  # Neither this peer nor the next is exact.
        "discrete_gaussian": lambda shape, sigma: empty(shape).normal_(0, sigma).round_().long(),
        "stochastic_add": lambda x, y, alpha: rounded(x.add(y, alpha=alpha), dtype="float16"),
        "dropout": lambda x, p: torch.nn.functional.dropout(x, p),
        "add_noise": lambda x, std: x.add(torch.randn_like(x), alpha=std),
        "stochastic_round": rounded,
        "dirichlet": lambda shape, alpha: laws.Dirichlet(alpha).sample(shape[:1]),
        "multivariate_normal": lambda shape, mean, cholesky: mean.addmm(
            empty(shape).normal_(), cholesky.T
        ),
        "multinomial": lambda shape, n, p: laws.Multinomial(n, p).sample(shape[:1]),
        "categorical": lambda logits, **_: torch.multinomial(logits.softmax(-1), 1),
        "sample_tokens": lambda **given: torch.multinomial(filtered(**given).softmax(-1), 1),
        "token_logprobs": lambda **given: filtered(**given).log_softmax(-1),
        "choice": lambda shape, p, **_: torch.multinomial(p, shape),
        "permutation": lambda n: torch.randperm(n, device=device),
        "shuffle": lambda x: x[torch.randperm(len(x), device=device)],
    }


def small_torch_rows(device: str) -> Iterator[Row]:
    """Calls whose time is all the host's."""
    import torch
    from override_rows import Seeded
    from torch_rows import training_row

    ours, key, x = dlrand.torch, dlrand.torch.key(42, device=device), torch.ones(FEW, device=device)
    keys, logits = ours.split(key, 8), torch.randn(8, 1000, device=device)
    heat, randn = logits.new_full((8,), 0.8), partial(torch.randn, FEW, device=device)
    dropouts = partial(ours.dropout, key, p=0.1), "PyTorch", torch.nn.Dropout(0.1).forward
    yield Row("normal of 16", partial(ours.normal, key, FEW), "PyTorch", randn)
    yield Row("normal_ of 16", partial(ours.normal_, key, x), "PyTorch", x.normal_)
    yield Row("normal of 8 keys x 2", partial(ours.normal, keys, (8, 2)), "PyTorch", randn)
    yield training_row("train dropout of 16", x.clone(), *dropouts)
    yield Row(
        "sample_tokens 8 x 1000",
        partial(ours.sample_tokens, keys, logits, heat),
        "PyTorch",
        lambda: torch.multinomial((logits / heat[:, None]).softmax(-1), 1),
    )
    yield Row("override randn of 16", randn, "PyTorch", randn, FEW, Seeded())


def torch_rows(n: int, device: str) -> Iterator[tuple[Row, Wait]]:
    """With dlrand's checks on, which are assertions on the device."""
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        skip("PyTorch has no CUDA GPU here")
    key, peers = dlrand.torch.key(42, device=device), torch_peers(device)
    calls = list_calls(n)

    def wait(_: object) -> None:
        getattr(torch, device).synchronize()

    calls["categorical unchecked"] = {**calls["categorical"], "check": False}
    for title, given in calls.items():
        name, arguments = title.split()[0], placed(given, partial(torch.tensor, device=device))
        keys = () if name in KEYLESS else (key,)
        ours = partial(getattr(dlrand.torch, name), *keys, **arguments)
        yield Row(title, ours, "PyTorch", partial(peers[name], **arguments)), wait
    for row in small_torch_rows(device):
        yield row, wait


def jax_peers() -> dict[str, Callable[..., Any]]:
    """Those that jax.random does not take by our names and arguments."""
    import jax.numpy as jnp
    from jax import lax, nn, random

    def rounded(key: Any, x: Any, scale: float = 1, dtype: str = "bfloat16") -> Any:
        if dtype == "int8":
            return jnp.floor(x / scale + random.uniform(key, x.shape)).clip(-128, 127).astype(dtype)
        cut = {"bfloat16": 16, "float16": 13}[dtype]
        words = lax.bitcast_convert_type(x, jnp.uint32) + (random.bits(key, x.shape) >> 32 - cut)
        return lax.bitcast_convert_type(words >> cut << cut, jnp.float32).astype(dtype)

    def discrete_laplace(key: Any, shape: tuple[int], scale: float) -> Any:
        counts = random.geometric(key, -math.expm1(-1 / scale), (2, *shape))
        return counts[0] - counts[1]

    def negative_binomial(key: Any, shape: tuple[int], n: float, p: float) -> Any:
        first, second = random.split(key)
        return random.poisson(second, random.gamma(first, n, shape) * (1 - p) / p)

    def filtered(logits: Any, top_k: int = 0, top_p: float = 1) -> Any:
        if top_p == 1:
            return logits
        values = lax.top_k(logits, top_k)[0] if top_k else jnp.sort(logits, descending=True)
        shares = nn.softmax(values)
        least = jnp.where(shares.cumsum(-1) - shares < top_p, values, jnp.inf).min(-1)
        return jnp.where(logits >= least[:, None], logits, -jnp.inf)

    return {
        "truncated_normal": lambda key, shape: random.truncated_normal(key, -2, 2, shape),
        "randint": lambda key, shape, high: random.randint(key, shape, 0, high),
        "weibull": lambda key, shape, alpha: random.weibull_min(key, 1, alpha, shape),
        "gamma": lambda key, shape, alpha: random.gamma(key, alpha, shape),
        "loggamma": lambda key, shape, alpha: random.loggamma(key, alpha, shape),
        "student_t": random.t,
        "poisson": lambda key, shape, rate: random.poisson(key, rate, shape),
        "pareto": lambda key, shape, alpha: random.pareto(key, alpha, shape),
        "triangular": lambda key, shape, low, mode, high: random.triangular(
            key, low, mode, high, shape
        ),
        "f": lambda key, shape, df1, df2: random.f(key, df1, df2, shape),
        "negative_binomial": negative_binomial,
        "discrete_laplace": discrete_laplace,  # Neither this peer nor the next is exact.
        "discrete_gaussian": lambda key, shape, sigma: (
            (sigma * random.normal(key, shape)).round().astype(int)
        ),
        "stochastic_add": lambda key, x, y, alpha: rounded(key, x + alpha * y, dtype="float16"),
        "dropout": lambda key, x, p: jnp.where(random.bernoulli(key, p, x.shape), 0, x / (1 - p)),
        "add_noise": lambda key, x, std: x + std * random.normal(key, x.shape),
        "stochastic_round": rounded,
        "dirichlet": lambda key, shape, alpha: random.dirichlet(key, alpha, shape[:1]),
        "multivariate_normal": lambda key, shape, mean, cholesky: (
            mean + random.normal(key, shape) @ cholesky.T
        ),
        "sample_tokens": lambda key, **given: random.categorical(key, filtered(**given)),
        "token_logprobs": lambda key, **given: nn.log_softmax(filtered(**given)),
        "choice": lambda key, n, **rest: random.choice(key, n, **rest),
        "permutation": lambda key, n: random.permutation(key, n),
        "shuffle": random.permutation,
    }


def jax_rows(n: int, device: str) -> Iterator[tuple[Row, Wait]]:
    """Jitted, and with check=False, since jax.random checks nothing."""
    import jax

    try:
        place = partial(jax.device_put, device=jax.devices(device)[0])
    except RuntimeError as error:
        skip(f"JAX has no CUDA GPU here: {error}")
    keys, peers = (place(dlrand.jax.key(42)), place(jax.random.key(42))), jax_peers()

    def compiled(sampler: Callable[..., Any], key: Any, given: dict[str, Any]) -> Work:
        arrays = {name: place(v) for name, v in given.items() if isinstance(v, np.ndarray)}
        fixed = given | ({"shape": (n,)} if isinstance(n := given.get("shape"), int) else {})
        program = jax.jit(lambda key, arrays: sampler(key, **fixed | arrays))
        return partial(program.lower(key, arrays).compile(), key, arrays)

    def row(title: str, given: dict[str, Any]) -> tuple[Row, Wait]:
        name = title.split()[0]
        op = partial(getattr(dlrand.jax, name), check=False)
        ours = compiled((lambda _, **rest: op(**rest)) if name in KEYLESS else op, keys[0], given)
        peer = compiled(peers.get(name) or getattr(jax.random, name), keys[1], given)
        return Row(title, ours, "jax.random", peer), jax.block_until_ready

    calls = list_calls(n)
    del calls["von_mises"]  # JAX has nothing like it.
    with ThreadPoolExecutor() as pool:  # All compiling ends before any timing starts.
        rows = list(pool.map(lambda call: row(*call), calls.items()))
    yield from rows


def skip(reason: str) -> None:
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def seconds_a_call(work: Work, around: Around, wait: Wait, calls: int) -> float:
    """Calls are enqueued one after another, so that the host's time overlaps the GPU's."""
    with around:
        start = time.perf_counter()
        for _ in range(calls):
            result = work()
        wait(result)
        return (time.perf_counter() - start) / calls


def race(row: Row, wait: Wait) -> str:
    timers = []
    for side in (row.ours, row.around_ours), (row.peer, row.around_peer):
        timer = partial(seconds_a_call, *side, wait)
        timer(1)
        timers.append(partial(timer, min(MOST_CALLS, 1 + int(SECONDS_A_ROUND / timer(1)))))
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    low, ratio, high = statistics.quantiles([peer / ours for ours, peer in rounds])
    microseconds = statistics.median(ours for ours, _ in rounds) * 1e6
    return f"{row.name:22}{microseconds:10.1f}{ratio:8.2f} ({low:.2f}-{high:.2f}) x {row.peer_name}"


def main(framework: str, elements: str = str(1 << 26), device: str = "cuda") -> None:
    n = max(int(elements), 1 << 12)
    print(f"{framework} {version(framework)} on {device}, with fills of {n} elements")
    print(f"{'':22}{'us a call':>10}{'ratio':>8} (quartiles)")
    for row, wait in {"torch": torch_rows, "jax": jax_rows}[framework](n, device):
        print(race(row, wait), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
