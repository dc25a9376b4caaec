"""One XLA custom call, in the form that bindings/xla/handler.c reads."""

from __future__ import annotations

from collections.abc import Sequence

import jax
import numpy as np

from .. import _arrays, _core
from .._ops import Shape
from ._plan import GENERATORS, Plan

CPU = "dlrand_draw"
CUDA = "dlrand_cuda_draw"
CUDA_LAUNCH = "dlrand_cuda_launch"
"""It only launches kernels, so XLA may record it in a command buffer."""

_VERSION, _INLINE_BOX = 1, 2
_GENERATOR_CODES = {"philox": 0, "threefry": 1, "chacha20": 3}
_MAX_PARAMS, _MAX_RANK = 8, 32
_WIDE_TYPES = {None: -1, "int64": 3, "uint64": 7, "float64": 10}  # As tensor.h numbers them.

jax.ffi.register_ffi_target(CPU, _core.xla_handler, platform="cpu")
jax.ffi.register_ffi_target(CUDA, _core.xla_cuda_handler, platform="CUDA")
jax.ffi.register_ffi_target(CUDA_LAUNCH, _core.xla_cuda_launch_handler, platform="CUDA")


def allow_export() -> None:
    """JAX exports only the custom calls whose form is promised to stay, as our handler's is."""
    from jax._src.export import _export

    _export._CUSTOM_CALL_TARGETS_GUARANTEED_STABLE.update((CPU, CUDA, CUDA_LAUNCH))


def is_key_reuse_checked() -> jax.Array:
    """On the CPU, as the program runs."""
    is_checked: jax.Array = jax.ffi.ffi_call(CPU, jax.ShapeDtypeStruct((), np.bool_))()
    return is_checked


def _padded(values: Sequence[int], length: int) -> list[int]:
    return [*values, *[0] * length][:length]


def emit(
    target: str,
    plan: Plan,
    operands: Sequence[jax.Array],
    shape: Shape,
    rulers: int = 0,
    box: Sequence[int] = (),
) -> jax.Array:
    """The last operands are `rulers`. A CUDA target also takes a box inline, or a string."""
    forms, tail = list(plan.forms), list(box)
    if target != CPU and forms and (text := forms[0].text) is not None:
        forms[0] = forms[0]._replace(bits=len(text))
        tail = np.frombuffer(text + bytes(-len(text) % 8), np.int64).tolist()
    unread = [place for place, form in enumerate(forms, 1) if form.bits is not None]
    read = [each for place, each in enumerate(operands) if place not in unread]
    packed = [
        _VERSION,
        plan.op.code,
        _GENERATOR_CODES[GENERATORS[operands[0].shape[-1]]],
        plan.flags,
        plan.check_flags,
        plan.has_company,
        _INLINE_BOX if box else len(operands) - rulers > 1 + len(forms),
        rulers,
        len(read),
        *_padded([form.kind for form in forms], _MAX_PARAMS),
        *_padded([_WIDE_TYPES[form.wide_dtype] for form in forms], _MAX_PARAMS),
        *_padded([form.bits is not None for form in forms], _MAX_PARAMS),
        *_padded([form.bits or 0 for form in forms], _MAX_PARAMS),
        *_padded(plan.shape if rulers else (), _MAX_RANK),
        *tail,
    ]
    result = jax.ShapeDtypeStruct(shape, _arrays.numpy_dtype(plan.dtype))
    # Weights that jit is given to keep are then updated where they lie.
    is_update = plan.name == "stochastic_add" and read[1].shape == shape
    call = jax.ffi.ffi_call(target, result, input_output_aliases={1: 0} if is_update else None)
    return call(*read, call=np.array(packed, np.int64))
