"""Dropout, as a function and as a module."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from .._ops import read_flag
from .._samplers import Options, Values
from ._front import Source, draw
from ._stateful import new_key

if TYPE_CHECKING:
    from typing_extensions import Unpack


def dropout(
    key: Source, x: Tensor, p: Values = 0.5, training: bool = True, **options: Unpack[Options]
) -> Tensor:
    """0 with probability `p`, and otherwise x / (1 - p). Without `training` it is x itself.

    The backward pass keeps the key and no mask. `out` may be `x`.

    >>> dlrand.torch.dropout(key, torch.ones(4), p=0.2)
    tensor([0.0000, 1.2500, 1.2500, 1.2500])
    """
    if training is True or read_flag("training", training):
        return draw("dropout", key, None, (x, p), options)
    out: Tensor | None = options.get("out")
    return x if out is None or out is x else out.copy_(x)


class Dropout(torch.nn.Dropout):
    """Dropout that stores no mask. Its backward pass draws the mask again.

    Call it with a key, or a key for each sample, to fix the mask whatever the device, sharding or
    batch order. With none, it takes a new key from PyTorch's generator for x's device, which
    `torch.manual_seed` seeds and activation checkpointing restores.

    >>> dlrand.torch.Dropout(0.2)(torch.ones(4), dlrand.torch.key(42))
    tensor([0.0000, 1.2500, 1.2500, 1.2500])
    """

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"p is {p}; it must be from 0 to 1")
        super().__init__(p, inplace)

    def __setstate__(self, state: dict[str, object]) -> None:
        """A module that 0.1 pickled has no `inplace`."""
        super().__setstate__({"inplace": False, **state})  # type: ignore[no-untyped-call]

    def forward(self, x: Tensor, key: Source | None = None, **options: Unpack[Options]) -> Tensor:
        if isinstance(x, torch.fx.Proxy):  # A leaf of symbolic_trace, as PyTorch's own is.
            return x.tracer.create_proxy(
                "call_module", x.tracer.path_of_module(self), (x, key), options
            )
        if not self.training:
            return x
        if self.inplace:
            options["out"] = x
        return draw("dropout", new_key(x) if key is None else key, None, (x, self.p), options)
