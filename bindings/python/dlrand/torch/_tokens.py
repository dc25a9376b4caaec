"""The token ops on a DTensor's rows, and a drawn token's log-probability.

torch.compile traces this file.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _arrays, _ops, _tokens
from .._draw import as_array
from .._key_batch import KeyBatch
from ._dtensor import is_dtensor, local_offset
from ._eager import is_recorded, is_transformed

Draw = Callable[[str, Any, Any, tuple[Any, ...], Mapping[str, Any]], Tensor]


class LocalRows:
    """A call with DTensor logits, cut down to this rank's rows.

    A vocabulary that is sharded is gathered first, and a partial sum is completed.
    """

    def __init__(
        self, key: Any, shape: object, values: Sequence[Any], options: Mapping[str, Any]
    ) -> None:
        from torch.distributed.tensor import Replicate

        given = [options.get(name) for name in ("out", "like", "global_shape", "offset")]
        if any(each is not None for each in (shape, *given)):
            raise TypeError(
                "logits is a DTensor, which gives the result's layout; "
                "give no shape, out, like, global_shape or offset"
            )
        logits = values[0]
        self.shape, self.mesh = tuple(logits.shape[:-1]), logits.device_mesh
        self.placements = [
            each if getattr(each, "dim", len(self.shape)) < len(self.shape) else Replicate()
            for each in logits.placements
        ]
        logits = logits.redistribute(placements=self.placements)
        local, offset = logits.to_local(), local_offset(logits)[:-1]
        self.box = [slice(at, at + n) for at, n in zip(offset, local.shape, strict=False)]
        self.key, batch_rank = self._cut_keys(key)
        settings = zip(_ops.OPS["sample_tokens"].params[1:], values[1:], strict=True)
        self.values = (local, *(self._cut_setting(*pair) for pair in settings))
        self.options = {**options, "memory_format": torch.contiguous_format}
        if batch_rank < len(self.shape):
            self.options |= {"global_shape": self.shape[batch_rank:], "offset": offset[batch_rank:]}

    def _cut_keys(self, key: Any) -> tuple[Any, int]:
        if is_dtensor(key):
            raise TypeError("key is a DTensor; give every rank the keys of all rows")
        if not isinstance(key, (Tensor, KeyBatch)):
            return key, 0
        batch = tuple(key.shape[:-1]) if isinstance(key, Tensor) else key.shape
        if batch != self.shape[: len(batch)]:
            raise ValueError(f"key has shape {batch}, but the DTensor's rows have {self.shape}")
        return key[tuple(self.box[: len(batch)])], len(batch)

    def _cut_setting(self, param: _ops.Param, value: Any) -> Any:
        from torch.distributed.tensor import Partial

        if is_dtensor(value):
            sums = [each if each.is_replicate() else Partial() for each in self.placements]
            value = value.full_tensor(grad_placements=sums)
        elif _arrays.is_tracked(value):
            raise TypeError(f"{param.name} requires grad, so beside a DTensor it must be one too")
        if not _ops.has_axes(value):
            return value
        value = as_array(param, value)
        if value.ndim != len(self.shape) or any(
            own not in (1, whole) for own, whole in zip(value.shape, self.shape, strict=True)
        ):
            raise ValueError(
                f"{param.name} has shape {tuple(value.shape)}, "
                f"but the DTensor's rows have {self.shape}"
            )
        return _arrays.broadcast(value, self.shape)[tuple(self.box)]

    def distribute(self, local: Tensor) -> Tensor:
        from torch.distributed.tensor import DTensor

        shape = torch.Size((*self.shape, *local.shape[len(self.shape) :]))
        strides = torch.empty(shape, device="meta").stride()
        return DTensor.from_local(
            local.contiguous(), self.mesh, self.placements, shape=shape, stride=strides
        )


def _is_in_make_fx() -> bool:
    proxy = torch._C._TorchDispatchModeKey.PROXY
    mode = torch._C._get_dispatch_mode(proxy) or torch._ops._get_dispatch_mode_pre_dispatch(proxy)
    return mode is not None


def _may_be_differentiated(values: Sequence[Any]) -> bool:
    """Under a transform a tensor does not tell, and a saved graph may be differentiated later."""
    if torch.is_grad_enabled() and any(isinstance(v, Tensor) and v.requires_grad for v in values):
        return True
    return is_recorded() and (
        is_transformed()
        or torch.compiler.is_exporting()
        or torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
        or (not torch.compiler.is_dynamo_compiling() and _is_in_make_fx())
    )


def draw_scored(
    draw: Draw, key: Any, shape: object, values: tuple[Any, ...], options: Mapping[str, Any]
) -> tuple[Tensor, Tensor]:
    """No gradient passes through integer pairs, so then `token_logprobs` gives the same bits."""
    if is_dtensor(values[0]):
        rows = LocalRows(key, shape, values, options)
        tokens, logprobs = draw_scored(draw, rows.key, None, rows.values, rows.options)
        return rows.distribute(tokens), rows.distribute(logprobs)
    pairs_shape = _tokens.shape_of_pairs(shape, options)
    if not _may_be_differentiated(values):
        dense = {**options, "memory_format": torch.contiguous_format}
        pairs = draw(_tokens.SCORED, key, pairs_shape, values, dense)
        return _tokens.split_pairs(pairs, torch.float32)
    tokens = draw("sample_tokens", key, shape, values, options)
    every = draw("token_logprobs", None, None, values, {"device": tokens.device, "check": False})
    places = tokens.long().clamp(min=0)[..., None]  # A marked row is all NaN.
    return tokens, every.expand(*tokens.shape, -1).gather(-1, places)[..., 0]
