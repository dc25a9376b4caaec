"""Tensors that a module computes from others, as under `weight_norm` and `spectral_norm`.

Initialisers set such a tensor as if it were a parameter. Its sources are then found from it, as
when the parametrisation was registered.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils import parametrizations, parametrize
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from ._model import Model, Place, joined, take_assignments
from ._recorder import Recorder
from ._slots import Box, Slot
from ._stand_in import StandIn, assign

_POWER_ITERATIONS = 50  # PyTorch's own 15 can leave the norm 6% above 1.


def _shard(tensor: Tensor) -> tuple[Box, Tensor]:
    """In float64, so that the order of a sum next to never shows."""
    if isinstance(tensor, StandIn) and tensor.is_whole:
        with Recorder.paused():
            return tensor.slot.box, tensor.slot.snapshot().evaluate("cpu").double()
    values = tensor.read("a norm") if isinstance(tensor, StandIn) else tensor
    return Box.of(values), values.double()


def _total(box: Box, axes: list[int], partial: Tensor) -> Tensor:
    """Adds up the ranks' partial sums, which keep those axes."""
    total = partial.new_zeros([box.whole[axis] for axis in axes])
    total[tuple(box.slices[axis] for axis in axes)] = partial
    if not box.is_sharded:
        return total
    from torch.distributed.tensor import DTensor, Partial

    placements = [each if each.is_replicate() else Partial() for each in box.placements]
    with Recorder.paused():
        return DTensor.from_local(total, box.mesh, placements).full_tensor().cpu()


def _set_once(target: Any, values: Tensor) -> None:
    """Unless an initialiser has set the source itself."""
    if not target.slot.is_changed:
        assign(target, values)


def _weight_norm(weight: StandIn, magnitude: Any, direction: Any, dim: int) -> None:
    if weight.slot.is_changed:
        _set_once(direction, weight)
    if direction.slot.is_changed:
        box, shard = _shard(direction)
        kept = [] if dim == -1 else [dim % shard.ndim]  # -1 is PyTorch's mark for no axis.
        axes = list(range(shard.ndim))
        squares = _total(box, kept, torch.einsum(shard, axes, shard, axes, kept))
        _set_once(magnitude, squares.sqrt().view(magnitude.shape))


def _spectral_norm(weight: Tensor, u: Tensor, v: Tensor, dim: int, eps: float) -> None:
    box, shard = _shard(weight)
    axes = list(range(shard.ndim))
    rows, columns = [dim], [axis for axis in axes if axis != dim]

    def product(vector: Tensor, along: list[int], kept: list[int]) -> Tensor:
        part = vector.view([box.whole[axis] for axis in along])
        part = part[tuple(box.slices[axis] for axis in along)]
        total = _total(box, kept, torch.einsum(shard, axes, part, along, kept))
        return normalize(total.flatten(), dim=0, eps=eps)

    right = _shard(v.normal_())[1]
    for _ in range(_POWER_ITERATIONS):
        left = product(right, columns, rows)
        right = product(left, rows, columns)
    u.copy_(left)
    v.copy_(right)


def _sources(chain: Any) -> list[Any]:
    if chain.is_tensor:
        return [chain.original]
    return [getattr(chain, f"original{place}") for place in range(chain.ntensors)]


def _invert(chain: Any, weight: StandIn) -> None:
    sources, links = _sources(chain), list(chain)
    is_normed = isinstance(links[0], parametrizations._WeightNorm)
    values: Any = weight
    if weight.slot.is_changed:
        for link in reversed(links[is_normed:]):
            with contextlib.suppress(NotImplementedError):
                values = link.right_inverse(values) if hasattr(link, "right_inverse") else values
        results = [values] if chain.is_tensor or is_normed else values
        for source, result in zip(sources[is_normed:], results, strict=True):
            _set_once(source, result)
    if is_normed:
        _weight_norm(weight, sources[0], sources[1], links[0].dim)
    for place, link in enumerate(links):
        is_spectral = isinstance(link, parametrizations._SpectralNorm) and hasattr(link, "_u")
        if is_spectral and all(each.slot.is_changed for each in sources):
            values = sources
            for earlier in links[:place]:
                values = [earlier(*values)]
            _spectral_norm(values[0], link._u, link._v, link.dim, link.eps)


def _invert_hook(module: Any, hook: Any, weight: StandIn) -> None:
    def source(suffix: str) -> Any:
        return getattr(module, f"{hook.name}_{suffix}")

    if isinstance(hook, WeightNorm):
        return _weight_norm(weight, source("g"), source("v"), hook.dim)
    if weight.slot.is_changed:
        _set_once(source("orig"), weight)
    if source("orig").slot.is_changed:
        _spectral_norm(source("orig"), source("u"), source("v"), hook.dim, hook.eps)


def _computed(name: str, sources: list[Any], shape: torch.Size) -> StandIn:
    """It is sharded as the source of its shape is."""
    boxes = [each.slot.box for each in sources if each.shape == shape]
    box = boxes[-1] if boxes else Box.of(torch.empty(shape, device="meta"))
    return StandIn(Slot(name, box, sources[-1].dtype))


def _shape(chain: Any) -> torch.Size:
    if not any(hasattr(link, "right_inverse") for link in chain):
        return chain.original.shape  # type: ignore[no-any-return]
    named = (*chain.named_parameters(), *chain.named_buffers())
    described = {name: each.layout_in_slot for name, each in named}
    with Recorder.paused():
        return torch.func.functional_call(chain, described, ()).shape  # type: ignore[no-any-return]


@contextlib.contextmanager
def as_parameters(
    model: Model, stand_ins: dict[Place, StandIn], recorder: Recorder
) -> Iterator[None]:
    inversions: list[tuple[nn.Module, Callable[[], None]]] = []
    with contextlib.ExitStack() as undo:
        for module, path in model.paths.items():
            chains: Any = module.parametrizations if parametrize.is_parametrized(module) else {}
            for name, chain in chains.items():
                weight = _computed(joined(path, name), _sources(chain), _shape(chain))
                chain.forward = functools.partial(lambda same: same, weight)
                undo.callback(delattr, chain, "forward")
                inversions.append((chain, functools.partial(_invert, chain, weight)))
            for hook in module._forward_pre_hooks.values():
                if isinstance(hook, WeightNorm | SpectralNorm):
                    suffix = "v" if isinstance(hook, WeightNorm) else "orig"
                    source = getattr(module, f"{hook.name}_{suffix}")
                    weight = _computed(joined(path, hook.name), [source], source.shape)
                    place = Place(module, "__dict__", hook.name)
                    place.get().slot.origin = weight.slot.name  # Its hook sets it on each call.
                    undo.callback(place.set, place.get())
                    place.set(weight)
                    stand_ins[place] = weight
                    inversions.append(
                        (module, functools.partial(_invert_hook, module, hook, weight))
                    )
        yield
        for module, invert in inversions:
            recorder.scope = model.paths[module]
            invert()
            for each in module.modules():
                take_assignments(each, stand_ins)
