"""A model's initial weights and dropout masks do not depend on how it is sharded.

It runs on 1, 2 and 4 ranks, by rows and by columns, and resumes on another number of ranks.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Shard, distribute_tensor
from torch.multiprocessing.spawn import start_processes

import dlrand.torch

STEPS = 4


def whole(tensor: torch.Tensor) -> torch.Tensor:
    assert isinstance(tensor, DTensor)
    return tensor.full_tensor().detach()


def train(mesh: DeviceMesh, axis: int, key: torch.Tensor, steps: range) -> dict[str, Any]:
    """No extent divides by 4, so the shards are uneven, and one is empty."""
    model = nn.Sequential(nn.Embedding(9, 6, padding_idx=7), nn.Linear(6, 30), nn.Linear(30, 7))
    for layer in model:
        for name, value in list(layer.named_parameters()):
            sharded = distribute_tensor(value.detach(), mesh, [Shard(min(axis, value.ndim - 1))])
            layer.register_parameter(name, nn.Parameter(sharded))
    weights_key, dropout_key = dlrand.torch.split(key)
    dlrand.torch.init_(model, weights_key)
    seen = {name: whole(value) for name, value in model.named_parameters()}

    dropout = dlrand.torch.Dropout(0.3)
    activations = distribute_tensor(torch.ones(7, 30), mesh, [Shard(axis)])
    for step in steps:
        dropped = dropout(activations, dlrand.torch.fold_in(dropout_key, step))
        seen[f"mask {step}"] = whole(dropped) != 0
    return seen


def worker(rank: int, ranks: int, folder: Path) -> None:
    store = f"file://{folder}/store"
    dist.init_process_group("gloo", init_method=store, rank=rank, world_size=ranks)
    mesh = init_device_mesh("cpu", (ranks,))
    # A key and a step are all the random state there is, so any world size can load them.
    checkpoint = torch.load(folder / "checkpoint.pt")
    steps = range(checkpoint["step"], checkpoint["stop"])
    results = [train(mesh, axis, checkpoint["key"], steps) for axis in (0, 1)]
    if rank == 0:
        torch.save(results, folder / "results.pt")
    dist.barrier()
    dist.destroy_process_group()


def run(ranks: int, step: int, stop: int) -> list[dict[str, torch.Tensor]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkpoint = {"key": dlrand.torch.key(42), "step": step, "stop": stop}
        torch.save(checkpoint, folder / "checkpoint.pt")
        start_processes(worker, (ranks, folder), nprocs=ranks, start_method="fork")
        return list(torch.load(folder / "results.pt"))


def main() -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    expected, by_columns = run(1, 0, STEPS)
    assert not torch.equal(expected["mask 0"], expected["mask 1"])
    first_half, second_half = run(2, 0, STEPS // 2), run(4, STEPS // 2, STEPS)
    resumed = [before | after for before, after in zip(first_half, second_half, strict=True)]
    for seen in (by_columns, *run(2, 0, STEPS), *run(4, 0, STEPS), *resumed):
        torch.testing.assert_close(seen, expected, rtol=0, atol=0)
    print("The weights and masks are the same on 1, 2 and 4 ranks, and after resuming.")


if __name__ == "__main__":
    main()
