"""PyTorch's own random ops under the override. test_override_programs.py has the costly tests."""

import contextlib
import re
import threading
import types
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from common import assert_same

import dlrand

torch = pytest.importorskip("torch")
from random_ops import STEPS, arguments_of, tagged_ops  # noqa: E402
from torch import nn  # noqa: E402
from torch._subclasses import FakeTensorMode  # noqa: E402
from torch.nn import functional  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

from dlrand.torch import override, samples  # noqa: E402
from dlrand.torch._override import _position  # noqa: E402

aten = torch.ops.aten
OPS = list(tagged_ops())
ON_CUDA = torch._C.DispatchKeySet(torch._C.DispatchKey.CUDA)


@pytest.fixture
def inside():
    with override():
        torch.manual_seed(42)
        yield


def seeded(work, *arguments, seed=42):
    torch.manual_seed(seed)
    return work(*arguments)


def assert_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


def draws_made():
    """Since the seed 42, as `Rng` counts them. It fails if PyTorch's own generator has drawn."""
    rng, now = dlrand.Rng(42), torch.rand(4).numpy()
    return [np.array_equal(rng.uniform(4), now) for _ in range(8)].index(True)


# ---- Every op ----

# Each of these has the tag, and either draws nothing or repeats its forward op's mask.
SILENT = ("_fused_sdp_choice", "_nested_tensor_softmax_with_shape", "_backward")
# These have no kernel in this build of PyTorch, or one that only raises.
ABSENT = ("_mps", "_overrideable")
FUSED = "cudnn|miopen|flash|efficient|triton|mem_eff|philox_rand"


def test_every_tagged_op_is_served_or_names_the_way_round(inside):
    served = 0
    for op in OPS:
        name, arguments = op.overloadpacket.__name__, arguments_of(op)
        torch.manual_seed(42)
        if name.endswith(SILENT):
            continue
        if name.endswith(ABSENT):
            with pytest.raises(NotImplementedError):
                op(**arguments)
        elif name.endswith("flash_attention_for_cpu"):
            with pytest.raises(RuntimeError, match="(?i)do not support dropout"):
                op(**arguments)
        elif re.search(FUSED, name):
            # An out= form calls the plain one. No GPU is needed, since the kernel refuses at once.
            op = op.overloadpacket.default if op._overloadname == "out" else op
            with pytest.raises(dlrand.UnsupportedError, match="cannot serve.*; (call|run|draw) "):
                op.redispatch(ON_CUDA, **arguments_of(op))
        else:
            if name == "_fused_dropout":
                op.overloadpacket.default.redispatch(
                    ON_CUDA, **arguments_of(aten._fused_dropout.default)
                )
            else:
                op(**arguments)
            assert draws_made() >= 1, op
            served += 1
    assert served > 100


def test_cuda_has_our_kernel_wherever_the_cpu_has(inside):
    def is_ours(op, key):
        return re.search(rf"^{key}: .*library\.py", torch._C._dispatch_dump(op.name()), re.M)

    ours = [op for op in OPS if is_ours(op, "CPU")]
    assert len(ours) > 25
    assert all(is_ours(op, "CUDA") for op in ours)


def test_attention_on_cuda_takes_the_path_that_calls_dropout(inside, monkeypatch):
    x = STEPS.view(1, 1, 4, 6) / 24
    sdpa, seen, dropout = aten.scaled_dot_product_attention.default, [], torch.native_dropout

    def watched(*arguments):
        seen.append(torch.backends.cuda.flash_sdp_enabled())
        return dropout(*arguments)

    monkeypatch.setattr(torch, "native_dropout", watched)
    result = seeded(sdpa.redispatch, ON_CUDA, x, x, x, None, 0.5)
    assert seen == [False] and torch.backends.cuda.flash_sdp_enabled()
    assert_equal(result, seeded(sdpa, x, x, x, None, 0.5))


def test_draws_are_those_of_an_rng(inside):
    rng, x, rates = dlrand.Rng(42), STEPS + 1, (STEPS + 1).numpy()
    assert_same(torch.randn(3, 5), rng.normal((3, 5)))
    assert_same(torch.rand(7, dtype=torch.float64), rng.uniform(7, dtype="float64"))
    assert_same(torch.empty(9).half().uniform_(-2, 5), rng.uniform(9, low=-2, high=5, dtype="f2"))
    assert_same(torch.randint(3, 900, (9,)), rng.randint(9, low=3, high=900, dtype="int64"))
    assert_same(torch.randperm(50), rng.permutation(50))
    assert_same(functional.dropout(x, 0.3), rng.dropout(rates, 0.3))
    assert_same(torch.bernoulli(x / 25), rng.bernoulli(p=rates / 25, dtype="float32"))
    assert_same(torch.empty(9).exponential_(4), rng.exponential(9, scale=0.25))
    assert_same(torch.poisson(x), rng.poisson(rate=rates).astype("float32"))
    assert_same(torch._standard_gamma(x), rng.gamma(alpha=rates))
    assert_same(torch._sample_dirichlet(x), rng.dirichlet(alpha=rates))
    assert_same(torch.multinomial(x[0], 4), rng.choice(6, 4, p=rates[0], replace=False))
    assert_same(torch.normal(x, x), rng.normal((4, 6)) * rates + rates)
    cut = nn.init.trunc_normal_(nn.Parameter(torch.empty(9)), 1, 2, 0, 3).detach()
    assert_same(cut, rng.truncated_normal(9, low=0, high=3, mean=1, std=2))
    parts = torch.view_as_real(torch.randn(5, dtype=torch.complex64))
    assert_same(parts, rng.normal((5, 2), std=0.5**0.5))


def test_trunc_normal_refuses_an_inference_tensor(inside):
    with torch.inference_mode():
        frozen = torch.zeros(9)
    with pytest.raises(RuntimeError, match="inference tensor"):
        nn.init.trunc_normal_(frozen)


LAYOUT_OPS = [
    lambda x: x.normal_(),
    lambda x: x.random_(100),
    lambda x: x.geometric_(0.1),
    lambda x: x.bernoulli_(x),
    torch.rand_like,
    torch.poisson,
    torch._sample_dirichlet,
    functional.dropout,
    functional.dropout2d,
    lambda x: functional.dropout(x, inplace=True),
    lambda x: functional.rrelu(-x, training=True),
    nn.init.trunc_normal_,
]


@pytest.mark.parametrize("work", LAYOUT_OPS)
def test_values_do_not_depend_on_the_layout(inside, work):
    x = torch.linspace(0.1, 0.9, 120).view(2, 3, 4, 5)
    expected = seeded(work, x.clone())
    for other in (
        x.contiguous(memory_format=torch.channels_last),
        x.mT.contiguous().mT,
        x.repeat_interleave(2, -1)[..., ::2],
    ):
        assert_equal(seeded(work, other), expected)


@pytest.mark.parametrize("work", LAYOUT_OPS)
def test_results_have_pytorchs_own_strides(work):
    x = torch.full((2, 3, 4, 5), 0.5).contiguous(memory_format=torch.channels_last)
    assert override()(work)(x.clone()).stride() == work(x.clone()).stride()


def test_values_do_not_depend_on_the_threads(inside):
    before, results = torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        results.append(seeded(lambda: functional.dropout(torch.randn(1 << 19))))
    torch.set_num_threads(before)
    assert_equal(*results)


def test_out_forms_empty_tensors_and_tensors_without_values(inside):
    for make in (torch.randn, torch.rand, torch.randperm, lambda n, **o: torch.poisson(STEPS[0])):
        expected = seeded(make, 6)
        out = expected.new_empty(0)
        assert_equal(seeded(lambda: make(6, out=out)), expected)  # noqa: B023
    assert torch.randn(0, 3).shape == functional.dropout(torch.ones(0, 3)).shape == (0, 3)
    assert torch.normal(torch.zeros(1), 1.0, out=torch.empty(5)).unique().shape == (5,)
    assert torch.randperm(0).shape == torch.poisson(torch.ones(0)).shape == (0,)
    assert torch.multinomial(torch.ones(0, 3), 2).shape == (0, 2)
    assert torch._sample_dirichlet(torch.ones(2, 0)).shape == (2, 0)
    assert torch.rand(()).shape == torch.bernoulli(torch.tensor(0.5)).shape == ()
    torch.manual_seed(42)
    with torch.device("meta"):
        nn.init.trunc_normal_(functional.dropout(nn.Linear(3, 4).weight.detach()))
    with FakeTensorMode():
        functional.dropout(torch.randn(3))
    assert draws_made() == 0
    with torch.device("meta"), torch.inference_mode():
        assert_equal(
            seeded(lambda: torch.rand(3, device="cpu")), torch.from_numpy(dlrand.Rng(42).uniform(3))
        )


def test_what_pytorch_allows_is_allowed(inside):
    assert torch.normal(torch.tensor([torch.nan, 0.0]), 1.0).isnan().tolist() == [True, False]
    assert torch.empty(99, dtype=torch.half).cauchy_().isfinite().all()
    assert torch.empty(9).uniform_(1700000001, 1700000060).unique().numel() == 1
    assert torch._standard_gamma(torch.tensor([0.0, 1e-30])).min() == torch.finfo().tiny
    counts = torch.binomial(torch.tensor([5.0, 5, -1, 5]), torch.tensor([-1, 2, 0.5, torch.nan]))
    assert_equal(counts, torch.tensor([0, 5, 0, torch.nan]))
    for weights in (torch.tensor([0, 2.0, 0, 1]), torch.tensor([[0, 2.0, 0, 1]] * 3)):
        picks = torch.multinomial(weights, 4).view(-1, 4)
        assert all({*row[:2]} == {1, 3} and {*row[2:]} == {0, 2} for row in picks.tolist())
    x = torch.ones(99, dtype=torch.complex64)
    assert {*torch.native_dropout(x, 0.5, True)[0].tolist()} == {0, 2}
    assert not functional.dropout(STEPS, 1).any()
    assert functional.dropout(STEPS, 0) is functional.dropout(STEPS, training=False) is STEPS
    rows = [torch.ones(2, 50), torch.ones(3, 50)]
    jagged = torch.nested.nested_tensor(rows, layout=torch.jagged)
    assert_equal(
        seeded(functional.dropout, jagged).values(), seeded(functional.dropout, torch.cat(rows))
    )


@pytest.mark.parametrize(
    ("dtype", "bounds", "least", "most"),
    [
        (torch.bool, (), 0, 1),
        (torch.uint8, (), 0, 255),
        (torch.int8, (), 0, 127),
        (torch.int8, (-128, 128), -128, 127),
        (torch.int8, (100, None), 100, 127),
        (torch.bfloat16, (), 0, 256),
        (torch.bfloat16, (1001, 1020), 1004, 1016),
        (torch.bfloat16, (-1019, -1000), -1016, -1004),
        (torch.int64, (2**63 - 3, None), 2**63 - 3, 2**63 - 1),
    ],
)
def test_the_ends_of_integer_ranges(inside, dtype, bounds, least, most):
    values = torch.empty(9000, dtype=dtype).random_(*bounds)
    assert (values.min().item(), values.max().item()) == (least, most)


def test_full_ranges(inside):
    assert torch.empty(99, dtype=torch.int64).random_().min() >= 0
    assert torch.empty(99, dtype=torch.int64).random_().max() > 2**62
    assert torch.empty(99, dtype=torch.int64).random_(-(2**63), None).min() < -(2**62)


def ones(*shape, dtype=None):
    return torch.ones(shape or 3, dtype=dtype)


BAD_CALLS = [
    lambda: ones().normal_(0, -1),
    lambda: ones().uniform_(2, 1),
    lambda: ones().uniform_(0, 1e39),
    lambda: ones(dtype=torch.int32).uniform_(),
    lambda: ones(dtype=torch.int32).normal_(),
    lambda: ones(1).expand(3).uniform_(),
    lambda: ones().exponential_(0),
    lambda: ones().cauchy_(0, 0),
    lambda: ones().log_normal_(0, 0),
    lambda: ones().geometric_(1),
    lambda: ones().bernoulli_(1.5),
    lambda: torch.bernoulli(ones() * 2),
    lambda: torch.bernoulli(ones(dtype=torch.int64)),
    lambda: ones().bernoulli_(ones(2)),
    lambda: torch.randint(5, 5, (3,)),
    lambda: torch.randint(300, (3,), dtype=torch.uint8),
    lambda: torch.randint(3, (3,), dtype=torch.bool),
    lambda: torch.randint(3, (3,), dtype=torch.complex64),
    lambda: torch.randperm(-1),
    lambda: torch.randperm(5000, dtype=torch.half),
    lambda: torch.normal(ones(), -ones()),
    lambda: torch.normal(ones(), ones(2)),
    lambda: torch.poisson(-ones()),
    lambda: torch.multinomial(ones(), 4),
    lambda: torch.multinomial(ones(), 0),
    lambda: torch.multinomial(-ones(), 1),
    lambda: torch.multinomial(ones(2, 3) * 0, 2, True),
    lambda: torch.multinomial(ones(2, 2, 2), 1),
    lambda: torch.dropout(ones(), 1.5, True),
    lambda: torch.dropout(ones(dtype=torch.int64), 0.5, True),
    lambda: ones().requires_grad_().normal_(),
]


@pytest.mark.parametrize("call", BAD_CALLS)
def test_bad_arguments_get_pytorchs_own_error(call):
    with pytest.raises(RuntimeError) as theirs:
        call()
    with override(), pytest.raises(type(theirs.value)) as ours:
        call()
    assert str(ours.value) == str(theirs.value)


def test_a_refused_draw_changes_nothing(inside):
    x = ones()
    with pytest.raises(RuntimeError):
        x.normal_(0, -1)
    with pytest.raises(ValueError, match="mean is nan"):  # PyTorch would fill it with NaN.
        x.normal_(torch.nan, 1)
    assert_equal(x, ones())
    assert draws_made() == 0


# ---- The position ----


def test_generators_keep_their_meaning(inside):
    first, state, second = torch.rand(4), torch.get_rng_state(), torch.rand(4)
    with torch.random.fork_rng(devices=[]):
        third = torch.rand(4)
    assert_equal(torch.rand(4), third)
    torch.set_rng_state(state)
    own, copy = torch.Generator().manual_seed(42), torch.Generator().set_state(state)
    assert_equal(torch.rand(4, generator=own), first)
    assert_equal(torch.rand(4, generator=copy), second)
    assert_equal(torch.rand(4, generator=torch.default_generator), second)
    assert torch.initial_seed() == 42
    assert_same(seeded(torch.rand, 4, seed=2**40 + 42), dlrand.Rng(2**40 + 42).uniform(4))
    with dlrand.check_key_reuse():
        assert_equal(seeded(torch.rand, 4), seeded(torch.rand, 4))


def test_the_position_is_found_in_the_generators_memory(inside):
    """If it were not, draws would be right but slow."""
    torch.rand(1)
    assert _position.read_engine(_position.engine_of(torch.default_generator)) == (42, 1, 1, 4)


def test_the_offset_carries_into_its_high_word(inside):
    _position.take(torch.default_generator, 2**32 - 4)
    root = dlrand.fold_in(dlrand.key(42), "dlrand.rng.draw")
    for number in range(2**30 - 1, 2**30 + 2):
        assert_same(torch.rand(4), dlrand.uniform(dlrand.fold_in(root, number), 4))


def test_states_cross_the_border_and_nothing_repeats():
    torch.manual_seed(42)
    seen, states = [], []
    for _ in range(3):
        for context in (override(), override(), contextlib.nullcontext()):
            with context:
                states.append(torch.get_rng_state())
                seen.append(torch.rand(4))
    assert len({*torch.cat(seen).tolist()}) == 36
    with override():
        torch.set_rng_state(states[3])  # As PyTorch's own draws left it.
        assert_equal([torch.rand(4), torch.rand(4)], seen[3:5])


def test_afterwards_pytorch_is_itself():
    def values():
        return torch.randn(20), functional.dropout(STEPS), nn.init.trunc_normal_(ones())

    def kernels():
        return [torch._C._dispatch_dump(op.name()) for op in OPS]

    theirs, before = seeded(values), kernels()
    with warnings.catch_warnings(), pytest.raises(KeyError), override():
        warnings.simplefilter("error")
        with override():
            ours = seeded(values)
        assert_equal(seeded(values), ours)
        raise KeyError
    assert not any(map(torch.equal, ours, theirs))
    assert_equal(seeded(values), theirs)
    assert kernels() == before
    assert_equal(seeded(override()(values)), ours)


def test_no_other_op_is_touched():
    names = {*torch._C._dispatch_get_all_op_names()} - {op.name() for op in OPS}
    before = {name: torch._C._dispatch_dump(name) for name in names}
    with override():
        assert {name: torch._C._dispatch_dump(name) for name in names} == before
        assert not torch._C._len_torch_dispatch_stack() + torch._C._len_torch_function_stack()


def test_threads_share_the_stream(inside):
    with ThreadPoolExecutor(4) as pool:
        drawn = pool.map(lambda _: [torch.rand(4).tolist() for _ in range(500)], range(4))
    rng = dlrand.Rng(42)
    assert sorted(sum(drawn, [])) == sorted(rng.uniform(4).tolist() for _ in range(2000))


def test_threads_may_leave_in_any_order():
    has_entered, may_leave = threading.Event(), threading.Event()

    @override()
    def wait():
        has_entered.set()
        may_leave.wait()

    with ThreadPoolExecutor(1) as pool:
        try:
            with override():
                pool.submit(wait)
                has_entered.wait()
            ours = seeded(torch.rand, 4)
        finally:
            may_leave.set()
    assert_same(ours, dlrand.Rng(42).uniform(4))
    assert not torch.equal(seeded(torch.rand, 4), ours)


class GpuGenerator:
    """What `_position` asks of a CUDA generator."""

    device = types.SimpleNamespace(type="cuda")

    def __init__(self, seed, offset=0):
        self.initial_seed, self.offset = lambda: seed, offset

    def get_offset(self):
        return self.offset

    def set_offset(self, offset):
        self.offset = offset


def test_default_generators_at_one_position_move_together(inside, monkeypatch):
    torch.rand(1)
    gpus = late, ahead, apart = GpuGenerator(42), GpuGenerator(42, 8), GpuGenerator(7)
    monkeypatch.setattr(_position, "defaults", lambda: (torch.default_generator, *gpus))
    monkeypatch.setattr(torch.cuda, "_initialized", True)
    _position.gather(_position.defaults(), must_know=False)
    assert _position.take(late, 4) == (42, 8)
    assert _position.take(apart, 4) == (7, 0)
    assert _position.take(GpuGenerator(42, 12), 4) == (42, 12)
    assert draws_made() == 3
    assert (late.offset, ahead.offset, apart.offset) == (16, 16, 4)


# ---- Gradients ----


def test_gradients_of_dropout_and_rsample(inside):
    def fixed(work):
        return lambda x: seeded(work, x)

    x = (STEPS[:2].double() / 10 + 0.5).requires_grad_()
    assert torch.autograd.gradcheck(fixed(functional.dropout), x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(fixed(lambda x: functional.dropout(x) ** 2), x)
    assert torch.autograd.gradcheck(fixed(lambda x: functional.rrelu(x - 1.05, training=True)), x)
    assert torch.autograd.gradcheck(fixed(lambda x: torch.distributions.Normal(x, x).rsample()), x)
    slopes = seeded(torch.func.grad(lambda x: functional.dropout(x).sum()), x.detach())
    assert_equal(slopes, seeded(functional.dropout, torch.ones_like(x)))
    rows = torch.vmap(functional.dropout, randomness="different")(ones(2, 99))
    assert not torch.equal(*rows)
    # The means are a, and a / (a + 3).
    a = torch.tensor(2.0, requires_grad=True)
    for law, slope in (torch.distributions.Gamma(a, 1), 1), (torch.distributions.Beta(a, 3), 0.12):
        (found,) = torch.autograd.grad(law.rsample((20000,)).mean(), a)
        assert found == pytest.approx(slope, rel=0.02)


def layers(x):
    return functional.dropout(functional.dropout(x).sin() + torch.randn_like(x)).square()


def gradient(run, forward, backward, x=STEPS):
    x = x.clone().requires_grad_()
    with forward:
        y = seeded(run, x)
    with backward:
        y.sum().backward()
    return x.grad


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("forward", [override, contextlib.nullcontext])
@pytest.mark.parametrize("backward", [override, contextlib.nullcontext])
def test_checkpointing_recomputes_on_either_side_of_the_border(reentrant, forward, backward):
    def recomputed(x):
        return checkpoint(layers, x, use_reentrant=reentrant)

    expected = gradient(layers, forward(), backward())
    assert_equal(gradient(recomputed, forward(), backward()), expected)


def test_dlrands_own_keyless_calls_still_work(inside):
    masks = [seeded(dlrand.torch.Dropout(), ones(99)) for _ in range(2)]
    assert_equal(*masks)
    assert 0 < masks[0].count_nonzero() < 99


# ---- samples ----

IDS = [17, 4, 2**40, -3]
ROW_OPS = [
    torch.randn_like,
    torch.bernoulli,
    torch.poisson,
    torch._standard_gamma,
    torch._sample_dirichlet,
    functional.dropout,
    lambda x: functional.dropout1d(x[..., None]),
    lambda x: functional.dropout(x.reshape(-1, 3)).view(x.shape),
    lambda x: torch.randint(1000, x.shape[:1]),
    lambda x: torch.randn(x.shape, dtype=torch.complex64),
    lambda x: torch.multinomial(x, 3),
    lambda x: torch.multinomial(x, 9, True),
    lambda x: x * torch.rand(()),
    lambda x: x[:, torch.randperm(6)],
]


@pytest.mark.parametrize("work", ROW_OPS)
def test_a_sample_has_its_values_in_any_batch(inside, work):
    def run(rows):
        with samples(torch.tensor(IDS)[rows]):
            return work(x[rows]), work(x[rows])

    x = (STEPS + 8) / 40
    first, second = run([0, 1, 2, 3])
    assert not torch.equal(first, second)
    for rows in [3, 1, 0, 2], [2, 0], [1]:
        assert_equal(run(rows), (first[rows], second[rows]))
    assert draws_made() == 0


def test_a_samples_values_do_not_depend_on_padding(inside):
    with samples(IDS):
        short = functional.dropout(ones(4, 2, 5, 5)), torch.randn(4, 5, 7)
    with samples(IDS):
        long = functional.dropout(ones(4, 2, 9, 9)), torch.randn(4, 9, 7)
    assert_equal(short, (long[0][..., :5, :5], long[1][:, :5]))
    assert long[1].unique().numel() == long[1].numel()
    with samples([1]):
        assert torch.rand(1, 5000, 1, 1, 1, 2).unique().numel() > 9900


def test_samples_get_new_values_after_a_step(inside):
    optimizer = types.SimpleNamespace()  # A real one imports Dynamo, which takes seconds.
    hooks = torch.optim.Optimizer.profile_hook_step(lambda self: None)
    vars(optimizer).update(_optimizer_step_pre_hooks={}, _optimizer_step_post_hooks={})
    optimizer._optimizer_step_code = lambda: None

    def step(parts, steps_inside=False):
        values = []
        for part in parts:
            with samples(part):
                values.append(torch.rand(len(part), 3))
                if steps_inside:
                    hooks(optimizer)
        if not steps_inside:
            hooks(optimizer)
        return torch.cat(values)

    whole = seeded(lambda: [step([IDS]) for _ in range(3)])
    assert torch.stack(whole).unique().numel() == 36
    assert_equal(seeded(lambda: [step([IDS[:1], IDS[1:]]) for _ in range(3)]), whole)
    assert_equal(seeded(lambda: [step([IDS], True) for _ in range(3)]), whole)


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_recomputes_after_the_samples_have_ended(reentrant):
    def halves(run):
        def both(x):
            with samples(IDS[:2]):
                first = run(x[:2])
            with samples(IDS[2:]):
                return torch.cat([first, run(x[2:])])

        return both

    expected = gradient(samples(IDS)(layers), override(), override())
    recomputed = halves(lambda x: checkpoint(layers, x, use_reentrant=reentrant))
    assert_equal(gradient(recomputed, override(), contextlib.nullcontext()), expected)


def test_samples_refuses_what_it_cannot_key(inside):
    with samples(IDS):
        for shape, problem in ((3, 4), "are not"), ((8, 4, 2), "may not be"):
            with pytest.raises(ValueError, match=f"{problem} on its first axis"):
                torch.rand(shape)
        own = torch.Generator().manual_seed(42)
        assert_same(torch.rand(3, generator=own), dlrand.Rng(42).uniform(3))
        with pytest.raises(RuntimeError, match="already open"), samples([1]):
            pass
        with pytest.raises(RuntimeError, match="seeded or restored inside samples"):
            seeded(torch.rand, 4)
    for ids, error in ([0.5], TypeError), ([[1]], ValueError), (3, ValueError), ("ab", TypeError):
        with pytest.raises(error, match="ids"), samples(ids):
            pass
    assert draws_made() == 0


def test_bad_settings():
    with pytest.raises(RuntimeError, match="only inside"), samples([1]):
        pass
    with pytest.raises(dlrand.UnsupportedError, match="has philox and torch_cuda"):
        override("threefry")
