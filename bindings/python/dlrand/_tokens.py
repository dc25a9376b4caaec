"""What every front end shares for the token ops. torch.compile traces this file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._ops import as_shape, refuse_tensor_as_shape

SCORED = "sample_tokens_with_logprobs"
"""It writes pairs of integers: the token, and the bits of its float32 log-probability."""

OFF = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "min_p": 0.0}
"""The settings in their order, each with the value at which it does nothing."""


def _without_none(value: Any, off: float) -> Any:
    if isinstance(value, (list, tuple)):
        return [_without_none(each, off) for each in value]
    return off if value is None else value


def read_settings(*settings: Any) -> tuple[Any, ...]:
    for each in settings:
        if each is None or isinstance(each, (list, tuple)):
            return tuple(_without_none(*pair) for pair in zip(settings, OFF.values(), strict=True))
    return settings


def shape_of_pairs(shape: Any, options: Mapping[str, Any]) -> Any:
    if options.get("out") is not None:
        raise TypeError("with logprobs there are two results, so sample_tokens takes no out")
    refuse_tensor_as_shape(shape)
    return None if shape is None else (*as_shape(shape), 2)


def split_pairs(pairs: Any, float32: Any) -> tuple[Any, Any]:
    """As views. An int64's low half comes first in memory."""
    return pairs[..., 0], pairs.view(float32)[..., pairs.itemsize // 4]
