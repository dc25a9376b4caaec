"""Finding and running a model's own initialisers, in the order in which constructors do."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from torch import nn

from ._model import Model, Place, take_assignments
from ._recorder import Recorder
from ._stand_in import StandIn

_METHODS = ("reset_parameters", "_reset_parameters", "_init_weights", "init_weights")


def is_pretrained_model(module: nn.Module) -> bool:
    return any(each.__name__ == "PreTrainedModel" for each in type(module).__mro__)


def _children_first(
    module: nn.Module, skips: Callable[[nn.Module], bool], seen: set[nn.Module]
) -> Iterator[nn.Module]:
    seen.add(module)
    for child in module.children():
        if child not in seen and not skips(child):
            yield from _children_first(child, skips, seen)
    yield module


def _takes(method: Any, *arguments: object) -> bool:
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return False
    return True


def _calls(module: nn.Module) -> Iterator[tuple[nn.Module, Any, tuple[nn.Module, ...]]]:
    """Each with the module that it is for. A model of transformers leaves out those inside it."""
    names = _METHODS[:-1] if is_pretrained_model(module) else _METHODS
    # By its type, since a wrapper passes for the module inside it.
    for name in (each for each in names if callable(getattr(type(module), each, None))):
        method = getattr(module, name)
        if name != "_init_weights" or not _takes(method, module):
            if _takes(method):
                yield module, method, ()
        elif _takes(method) and not is_pretrained_model(module):
            yield module, method, ()
        else:
            for each in _children_first(module, is_pretrained_model, set()):
                yield each, method, (each,)


def run_initializers(model: Model, stand_ins: dict[Place, StandIn], recorder: Recorder) -> None:
    borrowed: dict[nn.Module, list[Any]] = {}
    for entry in model.entries:
        for place in entry.places:
            if place.module is not entry.places[0].module and not entry.slot.is_frozen:
                borrowed.setdefault(place.module, []).append(entry.slot)
    for owner in _children_first(model.root, lambda _: False, set()):
        for module, method, arguments in _calls(owner):
            recorder.scope = model.paths[module]
            # A tied tensor follows its first owner, so an embedding keeps its padding row.
            for slot in borrowed.get(module, ()):
                slot.is_frozen = slot.is_changed
            method(*arguments)
            for each in module.modules():
                take_assignments(each, stand_ins)
            for slot in borrowed.get(module, ()):
                slot.is_frozen = False
