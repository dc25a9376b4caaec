"""Where a stream stands, kept inside PyTorch's own generators as a seed and an offset.

A CUDA generator's state is exactly that pair. A CPU generator's is a Mersenne Twister, in which the
offset replaces two words. So whatever saves, restores or seeds a generator does the same to the
stream.

The default generators of the CPU and of each GPU move together while they stand at one position,
as `torch.manual_seed` leaves them. A program then has one stream, wherever its tensors are.
"""

from __future__ import annotations

import ctypes
import functools
import hashlib
import os
import struct
import threading
from typing import Any

from torch import Generator, Tensor, cuda, default_generator

from ..._core import UnsupportedError
from .._op import is_capturing

lock = threading.RLock()
"""Held from the reading of a position until its move."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lock._at_fork_reinit)  # type: ignore[attr-defined]


class _Twister(ctypes.Structure):
    """The start of a CPU generator's state, which docs/spec/mt19937.md describes."""

    _fields_ = [
        ("seed", ctypes.c_uint64),
        ("left_and_seeded", ctypes.c_uint64),
        ("next", ctypes.c_uint64),
        ("low", ctypes.c_uint64),
        ("high", ctypes.c_uint64),
    ]


_view = _Twister.from_address
_TWISTER_BYTES = 24 + 8 * 624
# With one word left, PyTorch twists before it next draws, and ignores `next`. Its own states then
# have a `next` of 0, if just seeded, or of 624. So a `next` of 1 marks ours.
_ONE_LEFT = 1 + (1 << 32)
OURS = 1

# `mt19937_data_pod` of MT19937RNGEngine.h starts with the seed, left, seeded, next and the words.
_ENGINE = struct.Struct("<Qi4xIQ")
_EngineBytes = ctypes.c_uint8 * _ENGINE.size
read_engine, _write_offset = _ENGINE.unpack, struct.Struct("<Q").pack_into


def _memory(generator: Any, offset: int) -> memoryview:
    return memoryview(_EngineBytes.from_address(generator._cdata + offset)).cast("B")


@functools.cache
def _find_engine() -> int | None:
    probe, seed = Generator("cpu"), 0x0123456789ABCDEF
    state = probe.get_state()
    ctypes.memmove(state.data_ptr(), struct.pack("<5Q", seed, _ONE_LEFT, 123, 456, 789), 40)
    probe.set_state(state)
    for offset in range(0, 512, 8):  # The object is larger than that, with its 624 words.
        if read_engine(_memory(probe, offset)) == (seed, 1, 123, 456 + (789 << 32)):
            return offset
    return None


def engine_of(generator: Generator) -> memoryview:
    """The position in a CPU generator's own memory, where a probe has found that it lies.

    Copying the state out and back costs as much as PyTorch's whole draw of a few values. If the
    probe found nothing, these are zeros, which are not marked as ours.
    """
    offset = _find_engine()
    return memoryview(bytes(_ENGINE.size)) if offset is None else _memory(generator, offset)


@functools.cache
def _default_engine() -> memoryview:
    return engine_of(default_generator)


def _engine_if_on_cpu(generator: Generator) -> memoryview | None:
    if generator is default_generator:
        return _default_engine()
    return engine_of(generator) if generator.device.type == "cpu" else None


def _offset_in(twister: _Twister) -> int | None:
    """None if PyTorch itself has drawn since the generator was seeded or last ours."""
    if twister.left_and_seeded != _ONE_LEFT or twister.next > OURS:
        return None
    offset: int = twister.next and twister.low | twister.high << 32
    return offset


def _far_offset(state: Tensor) -> int:
    """Each state that PyTorch's own draws have left stands for a distant part of the stream."""
    digest = hashlib.blake2b(ctypes.string_at(state.data_ptr(), _TWISTER_BYTES), digest_size=7)
    return int.from_bytes(digest.digest(), "little") << 6


def read(generator: Generator, must_know: bool = False) -> tuple[int, int]:
    """The seed and the offset. With `must_know`, a made-up offset will not do."""
    engine = _engine_if_on_cpu(generator)
    if engine is None:
        return generator.initial_seed(), generator.get_offset()
    seed, left, mark, own_offset = read_engine(engine)
    if left == 1 and mark == OURS:
        return seed, own_offset
    state = generator.get_state()
    twister = _view(state.data_ptr())
    offset = _offset_in(twister)
    if offset is None and must_know:
        raise UnsupportedError(
            "PyTorch's own CPU generator has drawn since it was seeded, so its state has no offset "
            "in a GPU's stream; call manual_seed inside the override"
        )
    return twister.seed, _far_offset(state) if offset is None else offset


def _write(generator: Generator, offset: int) -> None:
    engine = _engine_if_on_cpu(generator)
    if engine is None:
        generator.set_offset(offset)
        return
    if read_engine(engine)[1:3] == (1, OURS):
        _write_offset(engine, _ENGINE.size - 8, offset)
        return
    state = generator.get_state()
    twister = _view(state.data_ptr())
    twister.left_and_seeded, twister.next = _ONE_LEFT, OURS
    twister.high, twister.low = divmod(offset, 1 << 32)
    generator.set_state(state)


def defaults() -> tuple[Generator, ...]:
    """Those that can be read now. A forked child and a graph's capture cannot ask a GPU's."""
    has_gpus = cuda.is_initialized() and not cuda.is_current_stream_capturing()
    return (default_generator, *cuda.default_generators) if has_gpus else (default_generator,)


def move(generator: Generator, start: tuple[int, int], offset: int) -> None:
    """From `start`, where it stands, with the default generators that stand there if it is one."""
    group = defaults()
    for each in group if generator in group else (generator,):
        if each is generator or (each.initial_seed() == start[0] and read(each) == start):
            _write(each, offset)


def take(generator: Generator, step: int) -> tuple[int, int]:
    """Reads the position, and moves it on."""
    with lock:
        start = read(generator)
        move(generator, start, (start[1] + step) % 2**64)
    return start


def gather(generators: tuple[Generator, ...], must_know: bool) -> None:
    """Brings the default generators that share the CPU's seed to the furthest of their offsets.

    They come apart when CUDA starts late, or when PyTorch itself draws.
    """
    with lock:
        cpu, *gpus = generators
        state = cpu.get_state()
        is_lost = must_know and _offset_in(_view(state.data_ptr())) is None
        alike = [each for each in gpus if each.initial_seed() == cpu.initial_seed()]
        if alike and not is_lost:
            furthest = max(read(each)[1] for each in (cpu, *alike))
            for each in (cpu, *alike):
                if read(each)[1] != furthest:
                    _write(each, furthest)


def generator_for(out: Tensor, given: Generator | None) -> Generator:
    if given is None and out.is_cpu:
        return default_generator
    device = out.device
    if given is not None and given.device.type != device.type:
        raise RuntimeError(
            f"Expected a '{device.type}' device type for generator but found '{given.device.type}'"
        )
    if given is not None and out.is_cpu:
        return given
    if is_capturing(out):
        raise UnsupportedError(
            "under the override, each replay of a CUDA graph would repeat this draw; draw "
            "outside the graph, or with dlrand.torch from a key on the GPU"
        )
    return given or cuda.default_generators[device.index]
