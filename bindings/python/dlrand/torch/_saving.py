"""Lets PyTorch save and load keys."""

from __future__ import annotations

from typing import Any

import torch

from .._core import Key
from .._key_batch import KeyBatch

torch.serialization.add_safe_globals([Key, KeyBatch])

if torch.__version__ < "2.14":  # torch.export.save has no code for uint64 there.
    from torch._export.serde import serialize

    _UINT64: Any = 35  # As in later releases.
    serialize._TORCH_TO_SERIALIZE_DTYPE.setdefault(torch.uint64, _UINT64)
    serialize._SERIALIZE_TO_TORCH_DTYPE.setdefault(_UINT64, torch.uint64)
