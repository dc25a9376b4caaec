"""dlrand.torch, and PyTorch's tensors in dlrand itself."""

import functools
from pathlib import Path

import numpy as np
import pytest
from common import CALLS, ROW, X, assert_same, converted, run_python, sampler_of

import dlrand

torch = pytest.importorskip("torch")
ours, nn = dlrand.torch, torch.nn
FakeTensorMode = torch._subclasses.FakeTensorMode
KEY = ours.key(42)
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


def assert_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.fixture
def theirs():
    return pytest.importorskip("torch.func._random")


def test_keys_equal_pytorchs(theirs):
    for seed in (0, 2**32 + 1, 2**64 - 1):
        key = ours.key(seed)
        assert_equal(key, theirs.key(seed))
        keys = ours.split(ours.split(key, 3))
        assert_equal(keys, theirs.split(theirs.split(key, 3)))
        for data in (0, -1, 2**63, torch.tensor(5, dtype=torch.uint64)):
            assert_equal(ours.fold_in(keys, data), theirs.fold_in(keys, data))
    assert_equal(ours.fold_in(KEY, "é"), ours.key(dlrand.fold_in(dlrand.key(42), "é")))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("batch", [(), (3, 1, 1), (3, 4, 1), (1, 4, 1), (1, 1, 5), (1, 1, 1)])
def test_uniform_and_normal_equal_pytorchs(theirs, batch, dtype):
    keys = theirs.split(KEY, int(np.prod(batch))).view(*batch, 2)
    if batch[:1] == (1,) and max(batch) > 1:
        with pytest.raises(ValueError, match="same values 3 times"):
            ours.uniform(keys, 3, 4, 5)
        keys = keys.expand(3, 4, -1, 2)
    assert_equal(
        ours.uniform(keys, 3, 4, 5, dtype=dtype), theirs.uniform(keys, 3, 4, 5, dtype=dtype)
    )
    if dtype in FLOATS[2:]:
        bounds = {"low": -3.3, "high": 7.1, "dtype": dtype}
        assert_equal(
            ours.uniform(keys, (3, 4, 5), **bounds), theirs.uniform(keys, (3, 4, 5), **bounds)
        )
    out = torch.empty(5, 4, 3, dtype=dtype).permute(2, 1, 0)
    torch.testing.assert_close(ours.normal_(keys, out), theirs.normal(keys, 3, 4, 5, dtype=dtype))


def test_mt19937_follows_manual_seed():
    torch.manual_seed(1234)
    rng = dlrand.Rng(1234, generator="mt19937")
    expected = torch.randint(0, 256, (3, 4), dtype=torch.uint8)
    assert_same(rng.randint((3, 4), low=0, high=256, dtype="uint8"), expected)
    assert_same(rng.uniform(700), torch.rand(700))
    assert_same(rng.permutation(50), torch.randperm(50))
    np.testing.assert_allclose(rng.normal(100), torch.randn(100), atol=1e-5)
    assert_same(rng.get_state(), torch.get_rng_state())
    torch.rand(5)
    rng.set_state(torch.get_rng_state())
    assert_same(rng.uniform(5), torch.rand(5))


def call_with_tensors(name):
    arguments = converted(CALLS[name], torch.from_numpy)
    shape = [arguments.pop("shape")] if name in ("uniform", "normal") else []
    return lambda key, **more: sampler_of(ours, name)(key, *shape, **arguments | more)


@pytest.mark.parametrize("name", CALLS)
def test_each_sampler_equals_numpys_eagerly_and_mapped(key, name):
    expected, call = sampler_of(dlrand, name)(key, **CALLS[name]), call_with_tensors(name)
    assert_same(call(KEY), expected)
    assert_same(call(key), expected)
    assert_same(sampler_of(dlrand, name)(key, **converted(CALLS[name], torch.from_numpy)), expected)
    keys = ours.split(ours.split(KEY, 2), 3)
    looped = torch.stack([torch.stack([call(each) for each in row]) for row in keys])
    assert_equal(torch.vmap(torch.vmap(call))(keys), looped)


def test_vmap_over_parameters_and_derivations():
    def draw(x, step):
        first, second = ours.split(ours.fold_in(ours.fold_in(KEY, "layer"), step))
        return ours.shuffle(first, x) + ours.normal(second, (2, 4), mean=x) + ours.dropout(KEY, x)

    x, steps = torch.from_numpy(X), torch.arange(6)
    looped = torch.stack([draw(x[:, i], i) for i in range(6)])
    assert_equal(torch.vmap(draw, (1, 0))(x, steps), looped)


def test_items_under_transforms(key):
    def pick(key, x):
        return ours.choice(key, x, 5, axis=1) + ours.choice(key, x)[:5]

    keys, x = ours.split(KEY, 3), torch.tensor(X, dtype=torch.float64, requires_grad=True)
    looped = torch.stack([pick(each, x) for each in keys])
    assert_equal(torch.vmap(pick, (0, None))(keys, x), looped)
    assert_equal(torch.compile(pick, fullgraph=True, backend="aot_eager")(keys[0], x), looped[0])
    assert torch.autograd.gradcheck(functools.partial(pick, KEY), x)
    assert torch.autograd.gradcheck(lambda x: ours.shuffle(KEY, x * 1j), x)
    assert_equal(dlrand.choice(key, x, 3), ours.choice(KEY, x, 3))


def test_compiled_calls_are_checked_too():
    def draw(key, logits, mean, check):
        return ours.categorical(key, logits, check=check), ours.truncated_normal(key, mean=mean)

    compiled = torch.compile(draw, fullgraph=True, backend="aot_eager")
    bad, zero = torch.tensor([0, torch.nan]), torch.zeros(2)
    assert compiled(KEY, bad, zero, False)[0] == -1
    with pytest.raises(ValueError, match="row 0 of logits"):
        compiled(KEY, bad, zero, True)
    with pytest.raises(ValueError, match="outside the default bounds"):
        compiled(KEY, zero, zero + 10, True)


def test_vmap_stretches_a_key_under_the_reuse_check():
    with dlrand.check_key_reuse():
        rows = torch.vmap(functools.partial(ours.dropout, KEY))(torch.ones(2, 9))
    assert_equal(rows[0], rows[1])


def test_every_sampler_compiles_whole():
    calls = [call_with_tensors(name) for name in CALLS]

    def draw_all(key):
        return [call(ours.fold_in(key, place)) for place, call in enumerate(calls)]

    assert_equal(torch.compile(draw_all, fullgraph=True, backend="aot_eager")(KEY), draw_all(KEY))


def test_inductor_compiles_training_with_dynamic_shapes():
    def loss(key, step, x, std):
        first, second = ours.split(ours.fold_in(ours.fold_in(key, "layer"), step))
        noise = ours.normal(second, x.shape, std=std)
        return ours.Dropout(0.3)(x, first) * ours.uniform_(key, torch.empty_like(x)) + noise

    compiled = torch.compile(loss, fullgraph=True, dynamic=True)
    for step, rows in ((2, 3), (5, 7)):
        inputs = (torch.randn(rows, 5, requires_grad=True), torch.tensor(2.0, requires_grad=True))
        results = [each(KEY, step, *inputs) for each in (compiled, loss)]
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*(torch.autograd.grad(each.sum(), inputs) for each in results))


SHIFTED = ["uniform", "normal", "gumbel", "laplace", "logistic", "cauchy", "lognormal"]


@pytest.mark.parametrize(
    "name", [*SHIFTED, "exponential", "gamma", "dropout", "add_noise", "shuffle"]
)
def test_gradients_match_finite_differences(name):
    names = [n for n, v in CALLS[name].items() if n not in ("shape", "alpha", "p", "axis")]
    inputs = [torch.tensor(CALLS[name][n], dtype=torch.float64, requires_grad=True) for n in names]

    def draw(*values):
        return call_with_tensors(name)(
            KEY, dtype="float64", **dict(zip(names, values, strict=True))
        )

    assert torch.autograd.gradcheck(draw, inputs)
    assert torch.autograd.gradgradcheck(draw, inputs)


def test_per_sample_gradients():
    def loss(weight, key):
        return ours.dropout(key, weight, 0.5).sum()

    keys = ours.split(KEY, 3)
    gradients = torch.vmap(torch.func.grad(loss), (None, 0))(torch.ones(9), keys)
    assert_equal(gradients, ours.dropout(keys, torch.ones(3, 9), 0.5))


def test_rounding_passes_gradients_and_probabilities_have_none():
    x = torch.tensor(ROW, requires_grad=True)
    ours.stochastic_round(KEY, x).sum().backward()
    assert_equal(x.grad, torch.ones(6))
    assert not ours.bernoulli(KEY, p=x / 8, dtype=torch.float32).requires_grad
    with pytest.raises(NotImplementedError, match="dropout has no gradient for p"):
        ours.dropout(KEY, x, x / 8).sum().backward()


def test_dropout_saves_only_its_key():
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t.shape), lambda t: t):
        ours.Dropout(0.5)(torch.ones(1000, requires_grad=True), KEY)
    assert saved == [(2,)]


@pytest.mark.parametrize("reentrant", [True, False])
@pytest.mark.parametrize("key", [KEY, None])
def test_dropout_under_checkpointing(key, reentrant):
    from torch.utils.checkpoint import checkpoint

    dropout, x = ours.Dropout(0.5), torch.ones(200, requires_grad=True)
    with dlrand.check_key_reuse():
        y = checkpoint(lambda x: dropout(x, key).square(), x, use_reentrant=reentrant)
        y.sum().backward()
    assert_equal(x.grad, 2 * y.detach())
    assert 60 < y.count_nonzero() < 140
    assert not torch.equal(dropout(x), dropout(x))
    assert dropout.eval()(x) is x


def test_dropout_without_a_key_compiles():
    dropout = torch.compile(ours.Dropout(0.5), fullgraph=True, backend="aot_eager")
    assert not torch.equal(dropout(torch.ones(200)), dropout(torch.ones(200)))


def test_dtensors_on_two_dimensional_meshes():
    assert run_python(Path(__file__).with_name("on_a_mesh.py")) == "passed\n"


def test_autograd_is_never_surprised(key):
    weight = torch.zeros(3, requires_grad=True)
    with pytest.raises(ValueError, match="out requires grad"):
        dlrand.normal(key, out=weight)
    with pytest.raises(RuntimeError, match="leaf Variable"):
        ours.normal_(KEY, weight)
    with pytest.raises(ValueError, match="use dlrand.torch.dropout"):
        dlrand.dropout(key, weight)
    assert not weight.any()
    loss = weight.square().sum()
    with torch.no_grad():
        assert_same(dlrand.normal(key, out=weight).detach(), dlrand.normal(key, 3))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        frozen = dlrand.normal(key, out=torch.zeros(3))
    with pytest.raises(ValueError, match="inference tensor"):
        dlrand.normal(key, out=frozen)


def test_like_and_other_generators(key):
    like = torch.zeros(2, 3, dtype=torch.bfloat16)
    assert_equal(dlrand.normal(key, like=like), ours.normal(KEY, 2, 3).bfloat16())
    assert_equal(ours.normal(KEY, like=like), dlrand.normal(key, like=like))
    assert ours.normal(KEY, like=like.to("meta")).is_meta
    keys = dlrand.split(dlrand.key(1, "threefry"), 3)
    assert_same(ours.normal(keys, 3, 2), dlrand.normal(keys, (3, 2)))


def test_mistakes_raise_the_usual():
    with pytest.raises(ValueError, match="std is -1"):
        ours.normal(KEY, 3, std=-1)
    with pytest.raises(TypeError, match="unexpected keyword argument 'sdt'"):
        ours.normal(KEY, 3, sdt=1)
    with pytest.raises(TypeError, match="a key tensor is uint64"):
        ours.normal(torch.zeros(2), 3)
    with pytest.raises(TypeError, match="normal writes"):
        ours.normal(KEY, 3, dtype=torch.int32)


def ops_for_a_gpu(function, key_device, steps):
    """dlrand's ops in the last graph that torch.compile makes, traced on fake CUDA tensors."""
    graphs = []

    def record(graph, _):
        names = (str(node.target) for node in graph.graph.nodes)
        graphs.append([name.split(".")[1] for name in names if name.startswith("dlrand.")])
        return graph

    torch.compiler.reset()
    compiled = torch.compile(function, backend=record, fullgraph=True)
    with FakeTensorMode():
        key = torch.empty(2, dtype=torch.uint64, device=key_device)
        for step in steps:
            compiled(key, step, torch.empty(9, device="cuda"))
    return graphs[-1]


def test_what_a_cuda_graph_would_freeze_is_compiled_outside_it():
    def layer(key, step, x):
        return ours.dropout(ours.fold_in(key, step), x, 0.1)

    assert ops_for_a_gpu(layer, "cuda", [2]) == ["draw", "draw"]
    assert ops_for_a_gpu(layer, "cuda", [2, 3]) == ["draw_uncaptured", "draw"]
    assert ops_for_a_gpu(layer, "cpu", [2]) == ["draw", "draw_uncaptured"]
    assert torch.Tag.cudagraph_unsafe in torch.ops.dlrand.draw_uncaptured.default.tags


def test_a_capture_refuses_a_key_on_the_cpu(monkeypatch):
    """The library would let a fold pass, and a replay in a backward pass."""
    monkeypatch.setattr(ours._op, "is_capturing", lambda out: True)
    with FakeTensorMode():
        out = torch.empty(3, 2, dtype=torch.uint64, device="cuda")
    output = list(out.shape), out.dtype, out.device
    call = ours._op.Arguments(KEY, *ours._op.spread([]), "split", "philox", *output)
    with pytest.raises(ValueError, match="key of split is on the CPU.*on cuda:0"):
        ours._op.fill(call, out)
