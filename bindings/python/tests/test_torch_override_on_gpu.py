"""The override on CUDA: against itself on the CPU, and torch_cuda against PyTorch."""

import pytest

import dlrand

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available(), reason="PyTorch has no CUDA GPU here"
)
override, functional = dlrand.torch.override, torch.nn.functional


def seeded(work, *arguments):
    torch.manual_seed(42)
    return work(*arguments)


def exact_in_both(x):
    return [
        torch.rand_like(x),
        torch.randint_like(x, 1000),
        torch.randint(2**40, (999,), device=x.device),
        torch.bernoulli(x),
        x.clone().bernoulli_(0.3),
        functional.dropout(x, 0.3),
        functional.dropout(x.half(), 0.3),
        functional.dropout(x.mT, 0.3),
        functional.dropout(x[:, ::2], 0.3),
    ]


def every_law(x):
    heads = x[None, None, :8, :8].half()
    identity = torch.eye(8).to(heads)[None, None]
    return [
        torch.rand(3),  # On the CPU, from the same stream.
        *exact_in_both(x),
        torch.normal(x, x),
        torch.randperm(99, device=x.device),
        torch.multinomial(x, 3),
        torch.poisson(x),
        torch._sample_dirichlet(x),
        torch.nn.init.trunc_normal_(x.clone()),
        functional.scaled_dot_product_attention(heads, heads, identity, None, 0.5) > 0,
        dlrand.torch.samples(range(len(x)))(functional.dropout)(x),
        torch.rand(3),
        torch.rand(3, device=x.device, generator=torch.Generator(x.device).manual_seed(1)),
    ]


def ramp():
    return torch.linspace(0.1, 0.9, 2**21).view(-1, 1024)


def assert_equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, check_device=False)


def test_one_seed_gives_what_it_gives_on_the_cpu():
    with override():
        assert_equal(seeded(every_law, ramp().cuda()), seeded(every_law, ramp()))


def test_torch_cuda_gives_what_pytorch_gives_here():
    if not torch.__version__.startswith("2.16"):
        pytest.skip("torch_cuda follows PyTorch 2.16")
    x, gpu = ramp(), torch.cuda.get_device_properties(0)
    theirs, normals = seeded(exact_in_both, x.cuda()), torch.randn_like(x.cuda())
    with override("torch_cuda", gpu.multi_processor_count * gpu.max_threads_per_multi_processor):
        for each in x, x.cuda():
            assert_equal(seeded(exact_in_both, each), theirs)
            torch.testing.assert_close(torch.randn_like(each).cuda(), normals, rtol=0, atol=1e-5)


def test_a_gpus_generator_can_be_seeded_and_restored_alone():
    with override():
        torch.manual_seed(1)
        torch.cuda.manual_seed(42)
        state, first = torch.cuda.get_rng_state(), torch.rand(9, device="cuda")
        torch.cuda.set_rng_state(state)
        assert_equal(torch.rand(9, device="cuda"), first)
        assert_equal(first, seeded(torch.rand, 9))


def test_the_cpus_generator_moves_with_the_gpus_and_a_side_stream_is_followed():
    expected, stream = dlrand.Rng(42), torch.cuda.Stream()
    with override(), torch.cuda.stream(stream):
        torch.manual_seed(42)
        for device in ("cuda", "cuda", "cpu", "cpu", "cuda"):
            assert_equal(torch.randn(5, device=device), torch.from_numpy(expected.normal(5)))
        assert_equal(
            torch.randperm(5000, device="cuda"), torch.from_numpy(expected.permutation(5000))
        )
        state = torch.get_rng_state()
        first = torch.rand(3, device="cuda")
        torch.set_rng_state(state)
        assert_equal(torch.rand(3), first)


def test_what_cannot_be_served_is_refused():
    x, lstm = torch.ones(3, 2, 4, device="cuda"), torch.nn.LSTM(4, 4, 2, dropout=0.5).cuda()
    with override():
        with pytest.raises(dlrand.UnsupportedError, match="cudnn.flags"):
            lstm(x)
        with torch.backends.cudnn.flags(enabled=False):
            assert lstm(x)[0].isfinite().all()
        with (
            pytest.raises(ValueError, match="CUDA graph"),
            torch.cuda.graph(torch.cuda.CUDAGraph()),
        ):
            torch.rand_like(x)
