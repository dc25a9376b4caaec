"""init_ under FSDP, on two ranks and on four. test_torch_init.py runs this."""

import os
import tempfile

import pytest
import torch
import torch.distributed as dist
from models import PUBLISHED, Habits, on_meta, tensors_of
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Shard
from torch.profiler import profile

import dlrand.torch as ours

torch.set_num_threads(1)
KEY, BUILDS = ours.key(42), {**PUBLISHED, "habits": Habits}
EXPECTED = {name: ours.init_(build(), KEY) for name, build in BUILDS.items()}


def assert_same_whole(model, expected):
    actual = {
        name: value.full_tensor() if isinstance(value, DTensor) else value
        for name, value in tensors_of(model).items()
    }
    torch.testing.assert_close(actual, tensors_of(expected), rtol=0, atol=0)


def by_last_axis(parameter):
    return Shard(parameter.ndim - 1) if parameter.shape[-1] % 2 == 0 else None


class Normalised(nn.Linear):
    def reset_parameters(self):
        self.weight.data.normal_().div_(self.weight.norm())


def check_models(mesh):
    for name, build in BUILDS.items():
        model = on_meta(build)
        fully_shard(model, mesh=mesh, shard_placement_fn=by_last_axis if mesh.size() == 2 else None)
        before = dist.group.WORLD._get_sequence_number_for_group()
        ours.init_(model, KEY)
        has_sent = dist.group.WORLD._get_sequence_number_for_group() != before
        assert has_sent == (name == "habits")  # For its norms.
        assert_same_whole(model, EXPECTED[name])
        if name == "gpt2":
            tokens = torch.arange(8)[None]
            logits = [each.eval()(tokens).logits for each in (model, EXPECTED[name])]
            torch.testing.assert_close(*logits)
            ours.init_(model, ours.key(1))  # Its parameters are now gathered.
            assert_same_whole(model, ours.init_(build(), ours.key(1)))


def check_memory(mesh):
    for rule in (None, lambda *_: ours.normal):
        table = fully_shard(on_meta(lambda: nn.Embedding(1000, 500, padding_idx=3)), mesh=mesh)
        with profile(profile_memory=True) as seen:
            ours.init_(table, KEY, rule)
        largest = max(event.self_cpu_memory_usage for event in seen.events())
        assert largest == 1000 * 500 * 4 // mesh.size()
        assert_same_whole(table, ours.init_(nn.Embedding(1000, 500, padding_idx=3), KEY, rule))


def worker(rank, ranks, folder):
    store = f"file://{folder}/store"
    dist.init_process_group("gloo", init_method=store, rank=rank, world_size=ranks)
    mesh = init_device_mesh("cpu", (ranks,))
    check_models(mesh)
    check_memory(mesh)
    with pytest.raises(ValueError, match="needs more than a rank's shard"):
        ours.init_(fully_shard(Normalised(4, 4, bias=False), mesh=mesh), KEY)
    model = Habits()
    ours.init_(torch.compile(nn.parallel.DistributedDataParallel(model)), KEY)
    assert_same_whole(model, EXPECTED["habits"])
    dist.barrier()
    dist.destroy_process_group()


os.environ["GLOO_SOCKET_IFNAME"] = "lo"
for count in (2, 4):
    with tempfile.TemporaryDirectory() as shared:
        torch.multiprocessing.start_processes(worker, (count, shared), count, start_method="fork")
print("passed")
