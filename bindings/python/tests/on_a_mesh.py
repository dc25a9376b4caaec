"""DTensors on four ranks. test_torch.py runs this."""

import itertools
import os
import tempfile

import pytest
import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module

import dlrand.torch as ours


def worker(rank, folder):
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=4)
    mesh, key = init_device_mesh("cpu", (2, 2), mesh_dim_names=("data", "model")), ours.key(42)
    for placements in itertools.product([Shard(0), Shard(1), Replicate()], repeat=2):
        x = distribute_tensor(torch.ones(3, 7), mesh, placements).requires_grad_()
        assert torch.equal(ours.normal(key, like=x).full_tensor(), ours.normal(key, 3, 7))
        dropped = ours.dropout(key, x).full_tensor()
        dropped.sum().backward()
        assert torch.equal(dropped, ours.dropout(key, torch.ones(3, 7)))
        assert torch.equal(x.grad.full_tensor(), dropped)

    for rows in (8, 10):
        layer = parallelize_module(nn.Linear(5, rows), mesh["model"], ColwiseParallel())
        fully_shard(layer, mesh=mesh["data"])
        plain = ours.init_(nn.Linear(5, rows), key)
        assert torch.equal(ours.init_(layer, key).weight.full_tensor(), plain.weight)

    torch.manual_seed(rank)
    copies = distribute_tensor(torch.ones(200), mesh)
    mask = ours.Dropout(0.5)(copies).to_local()
    assert torch.equal(distribute_tensor(mask.clone(), mesh).to_local(), mask)
    with pytest.raises(TypeError, match="give it as like="):
        ours.normal(key, mean=copies)
    with pytest.raises(ValueError, match="must shard or replicate"):
        ours.dropout(key, DTensor.from_local(torch.ones(3), mesh, [Partial(), Replicate()]))
    dist.barrier()
    dist.destroy_process_group()


os.environ["GLOO_SOCKET_IFNAME"] = "lo"
with tempfile.TemporaryDirectory() as shared:
    torch.multiprocessing.start_processes(worker, (shared,), nprocs=4, start_method="fork")
print("passed")
