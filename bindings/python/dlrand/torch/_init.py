"""Initialising a model by its parameters' names."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn

from ._dtensor import is_dtensor, local_offset
from ._front import Keys
from ._stateless import fold_in, normal, uniform

M = TypeVar("M", bound=nn.Module)

Initializer = float | Callable[..., object]
"""A constant, or a sampler that is called as `sampler(key, out=parameter)`."""

_WRAPPERS = ("_orig_mod", "_checkpoint_wrapped_module", "_fsdp_wrapped_module")
_NORMS = (nn.LayerNorm, nn.RMSNorm, nn.GroupNorm, nn.modules.batchnorm._NormBase)


def _within(fan_in: int) -> Initializer:
    bound = 1 / math.sqrt(fan_in) if fan_in else 0.0
    return functools.partial(uniform, low=-bound, high=bound)


def _embedding(key: Tensor, out: Tensor, padding_row: int | None) -> None:
    normal(key, out=out)
    if padding_row is None:
        return
    if is_dtensor(out):
        padding_row -= local_offset(out)[0]  # type: ignore[arg-type]
        out = out.to_local()  # type: ignore[attr-defined]
    if 0 <= padding_row < len(out):
        out[padding_row] = 0


def _usual(owner: nn.Module, own_name: str, parameter: Tensor) -> Initializer | None:
    if isinstance(owner, _NORMS):
        return 1.0 if own_name == "weight" else 0.0
    if isinstance(owner, (nn.Embedding, nn.EmbeddingBag)):
        return functools.partial(_embedding, padding_row=owner.padding_idx)
    if isinstance(owner, (nn.RNNBase, nn.RNNCellBase)):
        return _within(owner.hidden_size)
    weight = getattr(owner, "weight", None) if own_name == "bias" else parameter
    if isinstance(weight, Tensor) and weight.ndim > 1:
        return _within(math.prod(weight.shape[1:]))
    return 0.0 if own_name.endswith("bias") else None


@torch.no_grad()
def init_(
    module: M, key: Keys, rule: Callable[[str, Tensor], Initializer | None] | None = None
) -> M:
    """Fills each parameter from `fold_in(key, its name)`, and returns the module.

    A DTensor's local shard gets the values of the whole, so the model does not depend on how it is
    sharded, or on what other parameters it has. Buffers are left as they are.

    `rule(name, parameter)` may give a constant or a sampler. Where it gives None:

    - a norm's weight is 1 and its bias 0;
    - an embedding is standard normal, but for its padding row;
    - other weights of two or more axes, and their `bias`, are uniform within 1 / sqrt(fan-in),
      which for a recurrent layer is its hidden size; and any other bias is 0.

    >>> small = functools.partial(dlrand.torch.normal, std=0.02)
    >>> layer = dlrand.torch.init_(
    ...     torch.nn.Linear(4, 2), key, lambda name, _: 0.0 if name == "bias" else small
    ... )
    """
    inner = module.module if isinstance(module, nn.parallel.DistributedDataParallel) else module
    steps = []
    for path, parameter in inner.named_parameters():
        owner, _, own_name = path.rpartition(".")
        name = ".".join(part for part in path.split(".") if part not in _WRAPPERS)
        if nn.parameter.is_lazy(parameter) or parameter.is_meta:
            raise ValueError(f"{name} has no memory yet; call to_empty, or run a lazy module once")
        chosen = rule(name, parameter) if rule else None
        if chosen is None:
            chosen = _usual(inner.get_submodule(owner), own_name, parameter)
        if chosen is None:
            raise ValueError(f"{name} has no usual initial values; give a rule that covers it")
        steps.append((parameter, fold_in(key, name), chosen))
    for parameter, own_key, chosen in steps:
        if callable(chosen):
            chosen(own_key, out=parameter)
        else:
            parameter.fill_(chosen)
    return module
