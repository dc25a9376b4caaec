"""`nn.init.trunc_normal_` as one draw.

PyTorch builds it from `erfinv` or `log`, whose last bits depend on the processor, and builds it
otherwise in each release.
"""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import torch
from torch import Generator, Tensor
from torch._compile import _disable_dynamo

from .._dtensor import is_dtensor
from .._eager import BASE_TENSORS
from .._op import is_writable
from . import _sharding, _streams
from ._kernels import FLOATS
from ._patching import set_attribute


def _truncate(
    theirs: Any,
    tensor: Tensor,
    mean: float,
    std: float,
    a: float,
    b: float,
    generator: Generator | None = None,
) -> Any:
    local = getattr(tensor, "_local_tensor", tensor)
    is_real = type(local) in BASE_TENSORS and (local.is_cpu or local.is_cuda)
    is_real = is_real and is_writable(local)  # No dispatcher has seen to that.
    is_served = is_real and tensor.dtype in FLOATS and _streams.current.name == "philox"
    if not is_served or torch._C._len_torch_dispatch_stack() or not (std > 0 and a <= b):
        return theirs(tensor, mean, std, a, b, generator=generator)
    params = tuple(map(float, (a, b, mean, std)))

    def fill(out: Tensor) -> Tensor:
        return _streams.current.fill("truncated_normal", out, params, generator)

    if is_dtensor(tensor):
        _sharding.fill_in_place(fill, tensor)
    else:
        fill(tensor)
    torch.autograd.graph.increment_version(tensor)
    return tensor


_truncate_outside_graphs = _disable_dynamo(_truncate)


def patch(undo: ExitStack) -> None:
    theirs = torch.nn.init._no_grad_trunc_normal_

    def ours(*args: Any, **kwargs: Any) -> Any:
        # The first call of the other imports Dynamo, which takes seconds.
        is_traced = torch.compiler.is_dynamo_compiling()
        return (_truncate_outside_graphs if is_traced else _truncate)(theirs, *args, **kwargs)

    set_attribute(undo, torch.nn.init, "_no_grad_trunc_normal_", ours)
