"""The fast path: simple calls go straight to C when nothing is recording them.

Each function gives None, with nothing written, for a call that it leaves to the custom op.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, get_num_threads
from torch._C import (
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction
from torch.compiler import is_dynamo_compiling

from .._core import Key, fill_exchanged
from .._ops import OPS
from ._op import Arguments, apply, is_in_backward, spread

BASE_TENSORS = (Tensor, torch.nn.Parameter)
_SHAPES = (tuple, int, torch.Size, list)
_OUTPUT_OPTIONS = {"dtype", "device"}

# None stands for the default dtype.
_DEFAULT_DTYPES = {
    op.name: None if op.is_differentiable else getattr(torch, op.default_dtype)
    for op in OPS.values()
    if not op.is_row_op and not op.has_input
}
# Each of these writes a tensor like its input.
_FUSED = {op.name for op in OPS.values() if op.keeps_dtype and not op.is_row_op}


def is_transformed() -> bool:
    """Whether `torch.func` or forward AD is at work."""
    return bool(_are_functorch_transforms_active() or forward_ad._current_level >= 0)


def is_recorded() -> bool:
    """Whether a compiler, a transform, a mode or forward AD has to see each op."""
    return bool(
        is_dynamo_compiling()
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _are_functorch_transforms_active()
        or _is_tracing()
        or forward_ad._current_level >= 0
    )


def _is_fast(key: Any) -> bool:
    return not is_recorded() and (type(key) is Tensor or type(key) is Key)


def _is_dense(tensor: Any) -> bool:
    return (
        type(tensor) in BASE_TENSORS
        and (tensor.is_cpu or tensor.is_cuda)
        and tensor.layout is torch.strided
        and not tensor.is_nested
        and not tensor.is_neg()
    )


def fold_in(key: Any, data: int) -> Tensor | None:
    if type(key) is not Tensor or not _is_fast(key):
        return None
    out = torch.empty_like(key)
    is_filled = fill_exchanged("fold_in", key, out, (data,), is_in_backward(), get_num_threads)
    return out if is_filled else None


def _sample(
    name: str, key: Any, shape: Any, values: tuple[Any, ...], options: Mapping[str, Any]
) -> Tensor | None:
    if type(shape) not in _SHAPES or options and not options.keys() <= _OUTPUT_OPTIONS:
        return None
    dtype, device = options.get("dtype"), options.get("device")
    if device is None and type(key) is Tensor and not key.is_cpu:
        device = key.device
    try:
        out = torch.empty(
            shape, dtype=_DEFAULT_DTYPES[name] if dtype is None else dtype, device=device
        )
    except (TypeError, RuntimeError):
        return None
    is_filled = fill_exchanged(name, key, out, values, is_in_backward(), get_num_threads)
    return out if is_filled else None


def _transform(name: str, key: Any, values: tuple[Any, ...]) -> Tensor | None:
    out = torch.empty_like(values[0])
    return (
        out if fill_exchanged(name, key, out, values, is_in_backward(), get_num_threads) else None
    )


def _add_in_place(key: Any, values: tuple[Any, ...], options: Mapping[str, Any]) -> Tensor | None:
    x, y, _ = values
    is_in_place = len(options) == 1 and "out" in options and options["out"] is x
    if not is_in_place or not _is_dense(x) or not _is_dense(y):
        return None
    if x.is_inference() or (torch.is_grad_enabled() and (x.requires_grad or y.requires_grad)):
        return None
    if not fill_exchanged("stochastic_add", key, x, values, is_in_backward(), get_num_threads):
        return None
    torch.autograd.graph.increment_version(x)
    return x  # type: ignore[no-any-return]


class _Dropout(_SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, x: Tensor, key: Tensor, p: float) -> Tensor | None:
        ctx.save_for_backward(key)
        ctx.p = p
        return _transform("dropout", key, (x, p))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (key,) = ctx.saved_tensors
        values = gradient, ctx.p
        result = draw("dropout", key, None, values, {})
        if result is None:
            output = list(gradient.shape), gradient.dtype, gradient.device
            result = apply(Arguments(key, *spread(values), "dropout", "philox", *output))
        return result, None, None


def draw(
    name: str, key: Any, shape: Any, values: tuple[Any, ...], options: Mapping[str, Any]
) -> Tensor | None:
    if not _is_fast(key):
        return None
    if name in _DEFAULT_DTYPES:
        return _sample(name, key, shape, values, options)
    if name == "stochastic_add":
        return _add_in_place(key, values, options)
    if options or name not in _FUSED or not _is_dense(x := values[0]):
        return None
    if not (x.requires_grad and torch.is_grad_enabled()):
        return _transform(name, key, values)
    if name == "dropout" and type(key) is Tensor and type(values[1]) is float:
        return _Dropout.apply(x, key, values[1])  # type: ignore[attr-defined, no-any-return]
    return None
