"""Draws with no key of their own: from PyTorch's generator, or from an Rng.

A backward pass may run a forward pass again, under checkpointing or in a custom `Function` or hook.
Unless the state was restored first, it would get other values, and the gradients would be wrong. So
a backward pass may only repeat a draw that a forward pass has made.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch._C import _are_functorch_transforms_active
from torch._compile import _disable_dynamo
from torch._functorch import config as partitioning
from torch._functorch.pyfunctorch import VmapInterpreter, retrieve_all_functorch_interpreters
from torch.utils.checkpoint import checkpoint

from .._core import Rng, UnsupportedError
from .._key_batch import key_data
from .._rng import default_rng
from ._dtensor import is_dtensor, same_on_replicas
from ._eager import is_recorded
from ._op import Arguments, is_capturing, is_in_backward, library

_REMEMBERED_DRAWS = 2**16
_forward_draws: list[set[int]] = [set(), set()]  # The newer, and the older.


def _note(position: object, source: str, cure: str) -> None:
    mark = hash(position)
    if not is_in_backward():
        _forward_draws[0].add(mark)
        if len(_forward_draws[0]) >= _REMEMBERED_DRAWS:
            _forward_draws[:] = set(), _forward_draws[0]
    elif not any(mark in marks for marks in _forward_draws):
        raise RuntimeError(
            f"a backward pass drew from {source}, and did not repeat a draw of a forward pass, so "
            f"a recomputed pass would get wrong gradients. {cure}"
        )


def _note_generator(position: object) -> None:
    cure = "Give Dropout a key, or restore the generator as checkpoint's preserve_rng_state does"
    _note(position, "PyTorch's generator", cure)


def _as_key(words: Tensor) -> Tensor:
    return words.to(torch.uint64)


def _as_noted_key(words: Tensor) -> Tensor:
    _note_generator(words.numpy().tobytes())
    return _as_key(words)


def _batch(info: Any, dims: tuple[int], words: Tensor) -> tuple[Tensor, int]:
    return _note_key(words), dims[0]


# An op, so that compiled passes are checked as well.
library.define("note_key(Tensor words) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
_note_key = torch.ops.dlrand.note_key.default
library.impl("note_key", _disable_dynamo(_as_noted_key), "CPU")
torch.library.register_fake(_note_key, _as_key, lib=library)
torch.library.register_vmap(_note_key, _batch, lib=library)


def _draw_words(x: Tensor) -> Tensor:
    """As `randint`, which Inductor would replace by a draw whose state no checkpoint restores."""
    words: Tensor = torch.ops.aten.random.to(x.new_empty(2, dtype=torch.int64), 2**62)
    return words


def new_key(x: Tensor) -> Tensor:
    """From PyTorch's generator for x's device."""
    is_partitioned = torch.compiler.is_dynamo_compiling() and not _are_functorch_transforms_active()
    if is_partitioned and partitioning.activation_memory_budget < 1:
        # The backward graph may then draw again, and only a checkpoint has the state restored.
        words: Tensor = checkpoint(_draw_words, x.detach(), use_reentrant=False)
    else:
        words = torch.randint(0, 2**62, (2,), device=x.device)
    if is_dtensor(x) and not torch.compiler.is_compiling():
        words = same_on_replicas(words, x)
    if x.is_cpu:
        return _note_key(words) if is_recorded() else _as_noted_key(words)
    # Reading the words would wait for the device, but its generator's state is on the host.
    if x.is_cuda and not torch.compiler.is_compiling() and not is_capturing(x):
        generator = torch.cuda.default_generators[x.device.index]
        _note_generator((generator.initial_seed(), generator.get_offset()))
    return _as_key(words) if is_recorded() else words.view(torch.uint64)


def is_traced() -> bool:
    """Whether the ops that now run are being written into a graph."""
    has_proxies = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None
    return has_proxies or torch.compiler.is_compiling() or torch._C._is_tracing()


def begin_draw(rng: Rng) -> None:
    """Refuses a draw whose place in the stream a recording would lose."""
    if is_traced():
        raise UnsupportedError(
            "a graph would repeat one draw of the Rng on every run; "
            "pass dlrand.torch.key(rng.next_key()) into it"
        )
    for each in retrieve_all_functorch_interpreters():
        if isinstance(each, VmapInterpreter) and each.randomness() != "same":
            raise UnsupportedError(
                "under vmap an Rng would give every row the same values; "
                'map over split keys, or pass randomness="same"'
            )
    _note(rng._get_state(), "an Rng", "Take a key before the code that runs twice, and pass it in")


def with_next_key(call: Arguments, rng: Rng) -> Arguments:
    """A recorded op needs a key, from which to draw again."""
    if rng._is_same(default_rng()) and call.device.type != "meta":
        rng = default_rng(call.device)
    return call._replace(keys=torch.from_numpy(key_data(rng.next_key())))
