"""dlrand.torch on CUDA. PyTorch makes any wait an error inside a graph's capture."""

import functools

import numpy as np
import pytest
from common import CALLS, ROW, X, assert_same, converted, run_python, sampler_of

import dlrand

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available(), reason="PyTorch has no CUDA GPU here"
)
from test_torch_assertions import CHECKED, compare_with_the_library, draw  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

ours, GPU = dlrand.torch, "cuda"


def on_gpu(array):
    return torch.from_numpy(array).to(GPU)


def sampler(name):
    arguments = converted(CALLS[name], on_gpu)
    return lambda key: sampler_of(ours, name)(key, **arguments)


def captured(work):
    """The graph, and the result that each replay writes."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        work()
    with torch.cuda.graph(graph, stream=stream):
        result = work()
    return graph, result


def expected_dropout(seed, step, x, p=0.5):
    return dlrand.dropout(dlrand.fold_in(dlrand.key(seed), step), x.detach().cpu().numpy(), p)


@pytest.mark.parametrize("name", CALLS)
def test_each_sampler_equals_the_cpu_and_replays_with_new_keys(name):
    key, work = ours.key(1, device=GPU), sampler(name)
    for _ in range(2):  # The second takes the fast path.
        assert_same(work(key).cpu(), sampler_of(dlrand, name)(dlrand.key(1), **CALLS[name]))
    graph, result = captured(lambda: work(key))
    key.copy_(ours.key(2))
    graph.replay()
    assert_same(result.cpu(), sampler_of(dlrand, name)(dlrand.key(2), **CALLS[name]))


@pytest.mark.parametrize("key_device", ["cpu", GPU])
def test_a_draw_is_enqueued_in_place_on_the_current_stream(key_device):
    key, x, stream = (
        ours.key(3, device=key_device),
        torch.zeros(4096, device=GPU),
        torch.cuda.Stream(),
    )

    def work():
        x.fill_(1)
        assert ours.dropout(key, x, out=x) is x

    work()  # The first use of a kernel may wait, to load it.
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        x.zero_()
        torch.cuda._sleep(1 << 31)  # About a second of cycles.
        work()
        assert not stream.query()
    stream.synchronize()
    assert_same(x.cpu(), dlrand.dropout(dlrand.key(3), np.ones(4096, np.float32)))


@pytest.mark.parametrize("key_device", ["cpu", GPU])
def test_calls_with_only_numbers_follow_the_current_stream(key_device):
    key, stream = ours.key(3, device=key_device), torch.cuda.Stream()

    def work():
        child = ours.fold_in(key, 9)
        x = ours.normal(child, (5, 999), std=2.0, device=GPU).requires_grad_()
        y = ours.dropout(key, x, 0.25)
        return x.detach(), y.detach(), torch.autograd.grad(y, x, x)[0]

    with torch.cuda.stream(stream):
        work()
        torch.cuda._sleep(1 << 30)
        results = work()
        assert not stream.query()
    stream.synchronize()
    x = dlrand.normal(dlrand.fold_in(dlrand.key(3), 9), (5, 999), std=2)
    y = dlrand.dropout(dlrand.key(3), x, 0.25)
    for result, expected in zip(results, (x, y, y), strict=True):
        assert_same(result.cpu(), expected)
    assert_same(ours.normal(key, 7, device="cpu"), dlrand.normal(dlrand.key(3), 7))
    with pytest.raises(ValueError, match="std is -1"):
        ours.normal(key, 7, std=-1.0, device=GPU)


def test_strided_and_half_tensors_and_key_batches():
    keys = ours.split(ours.key(4), 5)
    for dtype in (torch.float16, torch.bfloat16, torch.float64):
        out = torch.zeros(14, 5, dtype=dtype, device=GPU)
        ours.normal_(keys.to(GPU), out.T[:, ::2])
        assert torch.equal(out.T[:, ::2].cpu(), ours.normal(keys, (5, 7), dtype=dtype))
        assert not out[1::2].any()


def test_a_captured_step_counts_itself_and_gets_new_masks():
    key, step = ours.key(5, device=GPU), torch.zeros((), dtype=torch.int64, device=GPU)
    x = torch.ones(999, device=GPU, requires_grad=True)

    def train():
        y = ours.dropout(ours.fold_in(key, step.add_(1)), x)
        return y.detach(), torch.autograd.grad(y.sum(), x)[0]

    graph, results = captured(train)
    for _ in range(3):
        graph.replay()
        for result in results:
            assert_same(result.cpu(), expected_dropout(5, step.item(), x))


def test_a_captured_keyless_dropout_gets_new_masks():
    x = torch.ones(999, device=GPU)
    graph, y = captured(lambda: ours.Dropout()(x))
    masks = set()
    for _ in range(3):
        graph.replay()
        masks.add(y.cpu().numpy().tobytes())
    assert len(masks) == 3


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("source", [ours.key(6), dlrand.key(6), dlrand.Rng(6)], ids=type)
def test_a_capture_refuses_what_it_would_freeze(source, requires_grad):
    x = torch.ones(9, device=GPU, requires_grad=requires_grad)
    ours.dropout(source, x + 1)  # The fast path then knows the call.
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        y = x + 1
        with pytest.raises(ValueError, match="each replay would repeat"):
            ours.dropout(source, y)


def test_a_capture_refuses_a_fold_of_a_key_on_the_cpu():
    key, ids = ours.key(6), torch.arange(3, device=GPU)
    ours.fold_in(key, ids)
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        ids.add_(1)
        with pytest.raises(ValueError, match="each replay would repeat"):
            ours.fold_in(key, ids)


@pytest.mark.parametrize("secret", [False, True])
def test_the_fast_path_serves_repeated_calls_with_the_cpus_values(monkeypatch, secret):
    root = ours.key(dlrand.secure_key() if secret else 8)

    def work(device):
        key, ids = root.to(device), torch.arange(4, device=device)
        x = ours.normal_(key, torch.empty(4, 3000, device=device))
        keys = ours.fold_in(ours.split(ours.fold_in(key, "name"), 4), ids)
        results = [
            keys.view(torch.int32),
            ours.normal(keys[:, None], (4, 9), std=x[:, :9].abs()),
            ours.uniform(key, 9, global_shape=99, offset=5, check=False),
            ours.add_noise(keys, x),
            ours.permutation(key, 5000),
        ]
        if not secret:
            results += [ours.stochastic_round(key, x), ours.categorical(keys, x)]
            results += [ours.sample_tokens(keys, x, 0.5, ids, 0.9), ours.shuffle(key, x, axis=1)]
        return [each.cpu() for each in results]

    expected, first = work("cpu"), work(GPU)
    monkeypatch.setattr(ours._front, "_draw", None)
    monkeypatch.setattr(ours._stateless, "_derive", None)
    torch.testing.assert_close([first, work(GPU)], [expected] * 2, rtol=0, atol=0)


def test_a_compiled_decoding_step_goes_straight_to_c(monkeypatch):
    def step(keys, positions, logits):
        return ours.sample_tokens(ours.fold_in(keys, positions), logits, 0.8, top_p=0.9)

    given = ours.split(ours.key(9), 4), torch.arange(4), ours.normal(ours.key(0), (4, 50_000))
    expected, compiled = step(*given), torch.compile(step, fullgraph=True, backend="aot_eager")
    monkeypatch.setattr(ours._op, "_fill_generally", None)
    assert torch.equal(compiled(*(each.to(GPU) for each in given)).cpu(), expected)


def test_a_keyless_dropout_is_repeated_by_checkpointing_and_not_otherwise():
    x, layer = torch.ones(999, device=GPU, requires_grad=True), ours.Dropout()
    y = checkpoint(layer, x, use_reentrant=True)
    y.sum().backward()
    assert torch.equal(x.grad, y)
    y = checkpoint(layer, x, use_reentrant=True, preserve_rng_state=False)
    with pytest.raises(RuntimeError, match="did not repeat a draw"):
        y.sum().backward()


@pytest.mark.parametrize("key_device", ["cpu", GPU])
def test_reduce_overhead_follows_an_int_step_and_records_few_graphs(key_device):
    from torch._inductor.cudagraph_trees import get_manager

    def layer(key, step, x):
        return ours.dropout(ours.fold_in(key, step), x * 2) + 1

    torch.compiler.reset()
    compiled = torch.compile(layer, mode="reduce-overhead", fullgraph=True)
    key, x = ours.key(7, device=key_device), torch.ones(999, device=GPU)
    for step in range(2, 40):
        torch.compiler.cudagraph_mark_step_begin()
        assert_same(compiled(key, step, x).cpu(), expected_dropout(7, step, x * 2) + 1)
    manager = get_manager(x.device.index, create_if_none_exists=False)
    assert manager is None or manager.new_graph_id().id < 10


def test_dlrand_itself_takes_cuda_tensors(key):
    assert_same(
        dlrand.normal(key, like=on_gpu(X), std=ROW).cpu(), dlrand.normal(key, X.shape, std=ROW)
    )
    with pytest.raises(ValueError, match="std is -1"):
        dlrand.normal(key, std=on_gpu(-ROW))


def test_a_bad_parameter_fails_an_assertion():
    """In a process of its own, since the context is then lost."""
    script = """
import torch, dlrand.torch
try:
    dlrand.torch.normal(dlrand.torch.key(1), std=-torch.ones(3, device="cuda")).cpu()
except RuntimeError as error:
    print(error)
"""
    assert "assert" in run_python("-c", script)


@pytest.mark.parametrize("name", CHECKED)
def test_the_assertions_refuse_what_the_library_refuses(monkeypatch, name):
    """Each is read on the host instead, so that the context survives."""

    def assert_now(condition, message):
        assert condition.is_cuda
        if not condition.item():
            raise RuntimeError(message)

    monkeypatch.setattr(torch, "_assert_async", assert_now)
    key = ours.key(42, device=GPU)
    for dtype in ("float32", "float64"):
        compare_with_the_library(name, lambda given: draw(name, given, on_gpu, key).cpu(), dtype)


def test_a_captured_decoding_step_follows_its_inputs_and_never_waits():
    seeds, top_k = dlrand.key(range(8)), np.arange(8) * 10
    logits = dlrand.normal(dlrand.key(0), (2, 8, 50_000), std=3)
    keys, row, limits = ours.key(seeds, device=GPU), on_gpu(logits[0]), on_gpu(top_k)
    positions = torch.zeros(8, dtype=torch.int64, device=GPU)

    def step():
        drawn = ours.sample_tokens(
            ours.fold_in(keys, positions), row, 0.8, limits, 0.9, logprobs=True
        )
        return *drawn, ours.token_logprobs(row, 0.8, limits, 0.9)

    graph, results = captured(step)  # A wait would end the capture with an error.
    row.copy_(on_gpu(logits[1]))
    positions.fill_(5)
    graph.replay()
    given = logits[1], 0.8, top_k, 0.9
    drawn = dlrand.sample_tokens(dlrand.fold_in(seeds, 5), *given, logprobs=True)
    for result, expected in zip(results, (*drawn, dlrand.token_logprobs(*given)), strict=True):
        assert_same(result.cpu(), expected)


def test_a_model_is_initialised_as_on_the_cpu_and_generates_whatever_the_batch():
    transformers = pytest.importorskip("transformers")
    special = {"vocab_size": 99, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": None}
    config = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, **special)
    # In float64, the batch's effect on the logits' last bits cannot move a token.
    on_cpu, model = (
        ours.init_(transformers.GPT2LMHeadModel(config).to(device).double(), ours.key(0)).eval()
        for device in ("cpu", GPU)
    )
    assert all(each.device.type == GPU for each in model.parameters())
    weights = model.state_dict(), on_cpu.state_dict()
    torch.testing.assert_close(*weights, rtol=0, atol=0, check_device=False)

    ids = torch.tensor([[0, 0, 5, 6], [7, 8, 9, 10], [0, 11, 12, 13]], device=GPU)
    generate = functools.partial(dlrand.transformers.generate, model, max_new_tokens=8, top_p=0.9)
    batch = generate(ids, attention_mask=ids != 0, seed=[3, 4, 5], temperature=[0.5, 1.0, 2.0])
    for row, start, temperature in ((0, 2, 0.5), (2, 1, 2.0)):
        alone = generate(ids[row : row + 1, start:], seed=3 + row, temperature=temperature)
        assert torch.equal(alone[0], batch[row, start:])
    assert len(set(batch[:, 4:].flatten().tolist())) > 8
