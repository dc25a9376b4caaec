"""Finding and running a model's own initialisers, in the order in which constructors do."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

from torch import nn

from ._model import Model, Place, take_assignments
from ._recorder import Recorder
from ._stand_in import StandIn

_METHODS = ("reset_parameters", "_reset_parameters", "_init_weights", "init_weights")
_NAME_OF_A_MODULE = re.compile(r"m|mod|l|layer|net|child|\w*module")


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


def _required(method: Any) -> list[str]:
    return [
        each.name
        for each in inspect.signature(method).parameters.values()
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def _methods(module: nn.Module) -> list[Any]:
    """By its type, since a wrapper passes for the module inside it."""
    names = _METHODS[:-1] if is_pretrained_model(module) else _METHODS
    return [getattr(module, each) for each in names if callable(getattr(type(module), each, None))]


def _calls(module: nn.Module) -> Iterator[tuple[nn.Module, Any, tuple[nn.Module, ...]]]:
    """Each with the module that it is for. A model of transformers leaves out those inside it."""
    for method in _methods(module):
        required = _required(method)
        if not required:
            yield module, method, ()
        elif _NAME_OF_A_MODULE.fullmatch(",".join(required)):
            for each in _children_first(module, is_pretrained_model, set()):
                yield each, method, (each,)


def _refuse_unreachable(module: nn.Module, model: Model) -> None:
    """An initialiser that needs arguments counts on a parent's to call it."""
    if next(_calls(module), None):
        return
    is_ruled = all(each.slot.is_frozen for each in module.parameters())  # type: ignore[attr-defined]
    for method in () if is_ruled else _methods(module):
        raise ValueError(
            f"{type(module).__name__}.{method.__name__} needs {', '.join(_required(method))}, "
            f"which init_ cannot supply for {model.paths[module] or 'the model'}; give defaults, "
            "call it from a reset_parameters, or cover its parameters by a rule"
        )
    for child in module.children():
        _refuse_unreachable(child, model)


def run_initializers(model: Model, stand_ins: dict[Place, StandIn], recorder: Recorder) -> None:
    _refuse_unreachable(model.root, model)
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
