"""The functions of `torch.func._random`, with its signatures and its key tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .. import _ops
from .._core import Key, UnsupportedError
from .._key_batch import KeyBatch
from .._ops import OPS
from .._samplers import Options, Values
from ._front import Keys, device_of, read_keys, read_param, samplers
from ._op import Arguments, apply, spread

if TYPE_CHECKING:
    from typing_extensions import Unpack

_IMPL = "philox4x32-10"


def _philox(key: Keys) -> Tensor:
    keys, generator = read_keys(key)
    if generator != "philox":
        raise UnsupportedError(f"a key tensor is philox's; derive {generator} keys with dlrand")
    return keys


def _derive(name: str, keys: Tensor, shape: Sequence[int], data: Sequence[Any]) -> Tensor:
    output = ([*shape, 2], torch.uint64, device_of(keys, *data))
    return apply(Arguments(keys, *spread(data), name, "philox", *output, None, None, 0, 0))


def key(
    seed: int | Key | KeyBatch, *, device: torch.device | str | None = None, impl: str = _IMPL
) -> Tensor:
    """The key tensor for a seed, or for a `dlrand.Key` or batch.

    >>> dlrand.torch.key(42)
    tensor([42,  0], dtype=torch.uint64)
    """
    if impl != _IMPL:
        raise UnsupportedError(f"impl is {impl!r}; the only one is {_IMPL!r}")
    if isinstance(seed, (Key, KeyBatch)):
        return _philox(seed).to(device)
    word = _ops.as_scalar(OPS["key"].params[0], seed)
    if not isinstance(word, int) or not -(2**63) <= word < 2**64:
        raise ValueError(f"seed is {seed}; it must be from -2^63 to 2^64 - 1")
    return torch.tensor([word % 2**64, 0], dtype=torch.uint64, device=device)


def split(key: Keys, num: int = 2) -> Tensor:
    """`num` new keys from each key. As in PyTorch, the new axis comes first."""
    keys = _philox(key)
    if num < 0:
        raise ValueError(f"num is {num}; it cannot be negative")
    return _derive("split", keys, (*keys.shape[:-1], num), []).movedim(-2, 0)


def fold_in(key: Keys, data: int | str | Tensor) -> Tensor:
    """The key for an integer. Beyond PyTorch's, `data` may be a name or a tensor of ids.

    A tensor broadcasts with the keys' batch, so `ids` of shape (1,) give a batch of one key.
    """
    keys = _philox(key)
    if isinstance(data, str):
        return _derive(f"fold_in_string:{data}", keys, keys.shape[:-1], [])
    op = OPS["fold_in"]
    params = [read_param(op, op.params[0], data)]
    return _derive("fold_in", keys, _ops.infer_shape(op, keys.shape[:-1], params), params)


def _shape(extents: tuple[Any, ...]) -> Any:
    if len(extents) == 1 and isinstance(extents[0], Sequence):
        return extents[0]
    return extents or None


def uniform(
    key: Keys,
    *shape: int | Sequence[int],
    low: Values = 0.0,
    high: Values = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """As `torch.func._random.uniform`, to the bit, but that it never gives `high`."""
    return samplers.uniform(key, _shape(shape), low=low, high=high, **options)


def normal(
    key: Keys,
    *shape: int | Sequence[int],
    mean: Values = 0.0,
    std: Values = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """As `torch.func._random.normal`, within rounding, and with the same bits on every device."""
    return samplers.normal(key, _shape(shape), mean=mean, std=std, **options)


def uniform_(key: Keys, result: Tensor, *, low: Values = 0.0, high: Values = 1.0) -> Tensor:
    """`uniform`, in place."""
    return samplers.uniform(key, low=low, high=high, out=result)


def normal_(key: Keys, result: Tensor, *, mean: Values = 0.0, std: Values = 1.0) -> Tensor:
    """`normal`, in place."""
    return samplers.normal(key, mean=mean, std=std, out=result)
