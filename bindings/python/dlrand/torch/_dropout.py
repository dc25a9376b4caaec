"""The Dropout module."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from .._samplers import Options
from ._front import Keys, samplers

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Dropout(torch.nn.Module):
    """Dropout that stores no mask. Its backward pass draws the mask again.

    Call it with a key, or a key for each sample, to fix the mask whatever the device, sharding or
    batch order. With none, it takes a new key from PyTorch's generator for x's device, which
    `torch.manual_seed` seeds and activation checkpointing restores.

    >>> dlrand.torch.Dropout(0.2)(torch.ones(4), dlrand.torch.key(42))
    tensor([0.0000, 1.2500, 1.2500, 1.2500])
    """

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"p is {p}; it must be from 0 to 1")
        self.p = p

    def forward(self, x: Tensor, key: Keys | None = None, **options: Unpack[Options]) -> Tensor:
        if not self.training:
            return x
        if key is None:
            key = torch.randint(0, 2**62, (2,), device=x.device).to(torch.uint64)
        return samplers.dropout(key, x, self.p, **options)

    def extra_repr(self) -> str:
        return f"p={self.p}"
