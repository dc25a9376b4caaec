"""dlrand.torch on CUDA. PyTorch makes any wait an error inside a graph's capture."""

import numpy as np
import pytest
from common import CALLS, ROW, X, assert_same, converted, run_python, sampler_of

import dlrand

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available(), reason="PyTorch has no CUDA GPU here"
)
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
    key, draw = ours.key(1, device=GPU), sampler(name)
    assert_same(draw(key).cpu(), sampler_of(dlrand, name)(dlrand.key(1), **CALLS[name]))
    graph, result = captured(lambda: draw(key))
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
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        y = x + 1
        with pytest.raises(ValueError, match="each replay would repeat"):
            ours.dropout(source, y)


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
