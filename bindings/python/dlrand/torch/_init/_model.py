"""A model's modules and tensors by name, and swapping stand-ins for the tensors."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .._dtensor import is_dtensor
from ._slots import Box, Slot, local_of, working_dtype
from ._stand_in import StandIn, assign

_WRAPPERS = ("_orig_mod", "_checkpoint_wrapped_module", "_fsdp_wrapped_module")
_REPLICATORS = (nn.DataParallel, nn.parallel.DistributedDataParallel)


def joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def home_of(tensor: Any, device: torch.device) -> torch.device:
    """Where the tensor's memory is, or will be. `device` is for a meta one that has no mesh."""
    if not tensor.is_meta:
        return local_of(tensor).device
    return torch.device(tensor.device_mesh.device_type) if is_dtensor(tensor) else device


def count_of_writes(tensor: Tensor) -> int:
    """0 is the only sign that `to_empty` leaves. Some tensors keep no count."""
    return 0 if nn.parameter.is_lazy(tensor) or tensor.is_inference() else tensor._version


class Place(NamedTuple):
    """Where a module holds a tensor. `kind` is "_parameters", "_buffers" or "__dict__"."""

    module: nn.Module
    kind: str
    own_name: str

    def get(self) -> Any:
        return getattr(self.module, self.kind).get(self.own_name)

    def set(self, tensor: Tensor) -> None:
        getattr(self.module, self.kind)[self.own_name] = tensor


class Entry(NamedTuple):
    """One tensor, named for the first of the places that share it."""

    places: list[Place]
    slot: Slot

    @property
    def tensor(self) -> Any:
        return self.places[0].get()

    @property
    def kind(self) -> str:
        return self.places[0].kind


class Model:
    def __init__(self, root: nn.Module, prefix: str) -> None:
        self.root = root
        self.paths: dict[nn.Module, str] = {}
        """Without the parts that wrappers add."""
        self._entries: dict[int, Entry] = {}
        self._visit(root, prefix, True)
        for module, path in self.paths.items():
            for name, value in vars(module).items():
                if type(value) is Tensor and value.layout == torch.strided:
                    self._add(Place(module, "__dict__", name), path, True)
        self._restore_declared_ties()
        self.entries = list(self._entries.values())

    def of_kind(self, *kinds: str) -> list[Entry]:
        return [each for each in self.entries if each.kind in kinds]

    def _visit(self, module: nn.Module, path: str, has_values: bool) -> None:
        self.paths[module] = path
        if hasattr(type(module), "reshard"):  # FSDP would drop a write to a gathered parameter.
            module.reshard()  # type: ignore[operator]
        if parameters := list(module.parameters()):
            has_values = all(map(count_of_writes, parameters))
        for name in module._parameters:
            self._add(Place(module, "_parameters", name), path, False)
        for name in module._buffers:
            self._add(Place(module, "_buffers", name), path, has_values)
        for name, child in module.named_children():
            is_wrapped = name in _WRAPPERS or name == "module" and isinstance(module, _REPLICATORS)
            if child not in self.paths:
                self._visit(child, path if is_wrapped else joined(path, name), has_values)

    def _add(self, place: Place, path: str, may_keep: bool) -> None:
        tensor, name = place.get(), joined(path, place.own_name)
        if tensor is None:
            return
        if nn.parameter.is_lazy(tensor):
            raise ValueError(f"{name} has no shape yet; run its lazy module once")
        if id(tensor) not in self._entries:
            slot = Slot(name, Box.of(tensor), working_dtype(tensor.dtype))
            if may_keep and not tensor.is_meta:
                slot.keep(tensor)
            self._entries[id(tensor)] = Entry([], slot)
        self._entries[id(tensor)].places.append(place)

    def _restore_declared_ties(self) -> None:
        """`to_empty` parts tied parameters, and a model of transformers says which they were."""
        for module in self.paths:
            for names in vars(module).get("all_tied_weights_keys", {}).items():
                found = dict(module.named_parameters(remove_duplicate=False))
                pair: Any = [found.get(name) for name in names]
                if any(each is None or is_dtensor(each) or count_of_writes(each) for each in pair):
                    continue
                ids = [each for each in self._entries if each in map(id, pair)]
                if len(ids) == 2 and pair[0].shape == pair[1].shape:
                    self._entries[ids[0]].places.extend(self._entries.pop(ids[1]).places)

    @contextlib.contextmanager
    def with_stand_ins(self) -> Iterator[dict[Place, StandIn]]:
        real = {place: place.get() for entry in self.entries for place in entry.places}
        stand_ins: dict[Place, StandIn] = {}
        for entry in self.entries:
            stand_in = StandIn(entry.slot)
            stand_in.requires_grad_(entry.tensor.requires_grad)
            stand_in._is_param = entry.kind == "_parameters"
            stand_ins |= dict.fromkeys(entry.places, stand_in)
        try:
            for place, stand_in in stand_ins.items():
                place.set(stand_in)
            yield stand_ins
        finally:
            for place, tensor in real.items():
                place.set(tensor)

    def allocate(self, device: torch.device) -> None:
        """Gives memory to what is on the meta device, and keeps ties."""

        def convert(tensor: Any) -> Any:
            where = home_of(tensor, device)
            return torch.empty_like(tensor, device=where) if tensor.is_meta else tensor

        attributes = {entry.slot: dict(vars(entry.tensor)) for entry in self.entries}
        if any(entry.tensor.is_meta for entry in self.entries):
            self.root._apply(convert)  # FSDP and recurrent layers follow their tensors here.
        for entry in self.entries:
            if entry.kind == "__dict__" and entry.slot.is_changed:
                entry.places[0].set(convert(entry.tensor))
            for name, value in attributes[entry.slot].items():
                vars(entry.tensor).setdefault(name, value)
            for place in entry.places[1:]:
                if place.get() is not entry.tensor:
                    setattr(place.module, place.own_name, entry.tensor)


def take_assignments(module: nn.Module, stand_ins: dict[Place, StandIn]) -> None:
    """An initialiser may give a module a new tensor, which counts as a write to the old one."""
    for kind in ("_parameters", "_buffers", "__dict__"):
        for name, value in list(getattr(module, kind).items()):
            if not isinstance(value, Tensor):
                continue
            place = Place(module, kind, name)
            if place not in stand_ins:
                if isinstance(value, StandIn) and value.slot.origin:
                    place.set(value.read("setattr"))
            elif value is not stand_ins[place]:
                assign(stand_ins[place], value)
                place.set(stand_ins[place])
