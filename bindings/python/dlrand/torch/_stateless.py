"""The functions of `torch.func._random`, with its signatures and its key tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch._compile import _disable_dynamo

from .. import _ops
from .._core import Key, Rng, UnsupportedError
from .._key_batch import SECRET, KeyBatch
from .._ops import OPS
from .._samplers import Extents, Options, Values
from . import _eager
from ._front import Source, draw, is_recorded, is_secret_tensor, read_keys, read_param
from ._op import Arguments, apply, fill, spread
from ._output import choose_device, device_of
from ._stateful import begin_draw

if TYPE_CHECKING:
    from typing_extensions import Unpack

_IMPL = "philox4x32-10"
_NO_OPTIONS: dict[str, Any] = {}


@_disable_dynamo
def _next_key(rng: Rng) -> Key:
    begin_draw(rng)
    return rng.next_key()


def key_tensor(key: Source) -> Tensor:
    keys, generator = read_keys(_next_key(key) if isinstance(key, Rng) else key)
    if generator not in ("philox", SECRET):
        raise UnsupportedError(
            f"a key tensor is philox's or {SECRET}'s; derive {generator} keys with dlrand"
        )
    return keys


def _derive(
    name: str, keys: Tensor, shape: Sequence[int], data: Sequence[Any], given: Any
) -> Tensor:
    """`given` is the arguments with which the fast path may repeat the call."""
    output = ([*shape, keys.shape[-1]], keys.dtype, device_of(keys, *data))
    call = Arguments(keys, *spread(data), name, read_keys(keys)[1], *output)
    if is_recorded(call, None):
        return apply(call)
    children = fill(call, None)
    _eager.remember(given, call, children, call.device)
    return children


def key(
    seed: Values | Key | KeyBatch, *, device: torch.device | str | None = None, impl: str = _IMPL
) -> Tensor:
    """The key tensor for a seed, for each in an array, or for a `dlrand.Key` or batch.

    A secret key becomes eight uint32, which print and are saved as any tensor's are.

    >>> dlrand.torch.key(42)
    tensor([42,  0], dtype=torch.uint64)
    """
    if impl != _IMPL:
        raise UnsupportedError(f"impl is {impl!r}; the only one is {_IMPL!r}")
    if isinstance(seed, (Key, KeyBatch)):
        return key_tensor(seed).to(device)
    if isinstance(seed, Tensor) and is_secret_tensor(seed):
        raise TypeError(
            "seed has the type of a secret key, whose words must not become philox seeds; use it "
            "as it is, or for eight seeds give int64"
        )
    op = OPS["key"]
    if not _ops.is_scalar(op.params[0], seed):
        seeds = read_param(op, op.params[0], seed)
        _ops.choose_dtype(op, None, [seeds])
        words = seeds.to(torch.int64)
        keys = torch.stack((words, torch.zeros_like(words)), -1).to(torch.uint64)
        return keys.to(choose_device(device, None, keys, [seed]))
    word = _ops.as_scalar(op.params[0], seed)
    if not isinstance(word, int) or not -(2**63) <= word < 2**64:
        raise ValueError(f"seed is {seed}; it must be from -2^63 to 2^64 - 1")
    return torch.tensor([word % 2**64, 0], dtype=torch.uint64, device=device)


def split(key: Source, num: int = 2) -> Tensor:
    """`num` new keys from each key. As in PyTorch, the new axis comes first."""
    given = "split", key, num, (), _NO_OPTIONS
    children = _eager.draw(*given)
    if children is None:
        keys = key_tensor(key)
        if num < 0:
            raise ValueError(f"num is {num}; it cannot be negative")
        children = _derive("split", keys, (*keys.shape[:-1], num), [], given)
    return children if children.ndim == 2 else children.movedim(-2, 0)


def fold_in(key: Source, data: int | str | Tensor) -> Tensor:
    """The key for an integer. Beyond PyTorch's, `data` may be a name or a tensor of ids.

    A tensor broadcasts with the keys' batch, so `ids` of shape (1,) give a batch of one key.
    """
    if type(data) is int and (child := _eager.fold_in(key, data)) is not None:
        return child
    if isinstance(data, str):
        return _fold_in_name(key, data)
    child = _eager.draw("fold_in", key, None, (data,), _NO_OPTIONS)
    if child is not None:
        return child
    keys, op = key_tensor(key), OPS["fold_in"]
    params = [read_param(op, op.params[0], data)]
    shape = _ops.infer_shape(op, keys.shape[:-1], params)
    return _derive("fold_in", keys, shape, params, ("fold_in", key, None, (data,), _NO_OPTIONS))


def _fold_in_name(key: Source, name: str) -> Tensor:
    text = None if torch.compiler.is_dynamo_compiling() else name.encode()
    given = "fold_in_string", key, None, (text,), _NO_OPTIONS
    child = _eager.draw(*given)
    if child is not None:
        return child
    keys = key_tensor(key)
    return _derive(f"fold_in_string:{name}", keys, keys.shape[:-1], [], given)


def _shape(extents: tuple[Any, ...], named: Extents | None) -> Any:
    if named is not None and extents:
        raise TypeError("shape is given twice, by position and by name")
    if len(extents) == 1 and not isinstance(extents[0], int) and isinstance(extents[0], Sequence):
        return extents[0]
    return extents or named


def uniform(
    key: Source,
    *extents: int | Sequence[int],
    shape: Extents | None = None,
    low: Values = 0.0,
    high: Values = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """As `torch.func._random.uniform`, to the bit, but that it never gives `high`."""
    return draw("uniform", key, _shape(extents, shape), (low, high), options)


def normal(
    key: Source,
    *extents: int | Sequence[int],
    shape: Extents | None = None,
    mean: Values = 0.0,
    std: Values = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """As `torch.func._random.normal`, within rounding, and with the same bits on every device."""
    return draw("normal", key, _shape(extents, shape), (mean, std), options)


def uniform_(key: Source, result: Tensor, *, low: Values = 0.0, high: Values = 1.0) -> Tensor:
    """`uniform`, in place."""
    return draw("uniform", key, None, (low, high), {"out": result})


def normal_(key: Source, result: Tensor, *, mean: Values = 0.0, std: Values = 1.0) -> Tensor:
    """`normal`, in place."""
    return draw("normal", key, None, (mean, std), {"out": result})
