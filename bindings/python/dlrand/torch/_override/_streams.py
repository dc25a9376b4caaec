"""How each generator turns a position into values."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, get_num_threads

from ... import _core, _keys
from ..._core import Key, KeyReuseError, UnsupportedError, cpu_backend, fill_exchanged, fold_in
from ..._draw import draw
from ..._key_batch import KeyBatch, key_data, wrap_key
from ..._ops import NO_CHECK, OPS, REPLAY, Shape
from ..._rng import Rng
from .._dtensor import same_on_replicas
from .._op import new_scratch
from . import _blocks, _position
from ._blocks import DRAW, may_be_in_block


class Shard(NamedTuple):
    """The part of a DTensor that an op is now drawing."""

    whole: Any
    offset: Shape | None
    """None if the op is drawing all of it."""


class _Thread(threading.local):
    shard: Shard | None = None


thread = _Thread()


def _box(shape: Shape) -> tuple[Shape, Shape]:
    """The whole's shape, and the offset. A complex tensor's parts are one more axis."""
    shard = thread.shard
    if shard is None or shard.offset is None:
        return shape, (0,) * len(shape)
    more = shape[len(shard.offset) :]
    return (*shard.whole.shape, *more), (*shard.offset, *(0 for _ in more))


def _agreed(words: Any, device: torch.device) -> Any:
    """Replicas of a shard take the first rank's key, since ranks may be seeded apart."""
    if thread.shard is None or not any(
        each.is_replicate() for each in thread.shard.whole.placements
    ):
        return words
    own = torch.from_numpy(words.view("int64")).to(device)
    return same_on_replicas(own, thread.shard.whole).cpu().numpy().view("uint64")


def _write_fast(name: str, source: Key | Rng, out: Tensor, params: tuple[Any, ...]) -> bool:
    """False, with nothing written, for a call that needs `_write`, which makes fewer checks."""
    return fill_exchanged(name, source, out, params, REPLAY, get_num_threads, new_scratch)


def _write(
    name: str, source: Any, out: Tensor, params: Sequence[Any], flags: int, box: dict[str, Any]
) -> None:
    """Unchecked, since PyTorch lets values overflow, and lets a NaN parameter through."""
    rest = get_num_threads, new_scratch, flags, box.get("global_shape"), box.get("offset")
    if fill_exchanged(name, source, out, tuple(params), REPLAY | NO_CHECK, *rest):
        return
    backend = cpu_backend(get_num_threads()) if out.is_cpu else None
    with torch.no_grad():
        given = {"out": out, "backend": backend, "check": False, "replay": True, "_flags": flags}
        draw(name, source, None, params, given | box)


@functools.lru_cache(256)
def root_of(seed: int) -> Key:
    return _keys.fold_in(_core.make_key(seed, "philox"), "dlrand.rng.draw", replay=True)


def _key_at(seed: int, offset: int) -> Key:
    """The key that `Rng(seed)` has for the draw of that number."""
    try:
        return fold_in(root_of(seed), offset // DRAW)
    except KeyReuseError:  # A generator that was seeded again repeats itself on purpose.
        return _keys.fold_in(root_of(seed), offset // DRAW, replay=True)


class Philox:
    """Each op is one draw, and gives what that draw of a `dlrand.Rng` with the seed gives."""

    name, gpu = "philox", None

    def fill(
        self,
        name: str,
        out: Tensor,
        params: tuple[Any, ...],
        given: Generator | None,
        rows: str = "samples",
    ) -> Tensor:
        """With numbers as the parameters. It is `draw`, with a short way for the common call."""
        generator = _position.generator_for(out, given)
        start = seed, offset = _position.take(generator, DRAW)
        is_plain = thread.shard is None and not may_be_in_block(seed)
        if not is_plain or not _write_fast(name, _key_at(seed, offset), out, params):
            self._write_all(generator, start, [(name, out, params)], rows)
        return out

    def draw(
        self, name: str, out: Tensor, params: Sequence[Any], given: Generator | None, **how: Any
    ) -> Tensor:
        generator = _position.generator_for(out, given)
        self._write_all(generator, _position.take(generator, DRAW), [(name, out, params)], **how)
        return out

    def dropout(self, x: Tensor, p: float, given: Generator | None) -> tuple[Tensor, Tensor]:
        """The result, and where it keeps x."""
        out, dropped = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
        generator = _position.generator_for(x, given)
        start = _position.take(generator, DRAW)
        writes = [("dropout", out, (x, p)), ("bernoulli", dropped, (p,))]
        is_plain = thread.shard is None and not may_be_in_block(start[0])
        key = _key_at(*start)
        if not is_plain or not all(
            _write_fast(name, key, each, params) for name, each, params in writes
        ):
            self._write_all(generator, start, writes)
        dropped.view(torch.uint8).bitwise_xor_(1)  # Several times as fast as logical_not_.
        return out, dropped

    def _write_all(
        self,
        generator: Generator,
        start: tuple[int, int],
        writes: Sequence[tuple[str, Tensor, Sequence[Any]]],
        rows: str = "samples",
        flags: int = 0,
    ) -> None:
        """From the position `start`, which is given back if the draw is refused.

        `rows` says when the places on the first axis have keys of their own: inside "samples",
        "always" or "never".
        """
        try:
            name, out, _ = writes[0]
            keys, box = self._keys(generator, start, out, OPS[name].event_rank, rows)
            for name, out, params in writes:
                _write(name, keys, out, params, flags, box)
        except Exception:
            with _position.lock:
                if _position.read(generator) == (now := (start[0], start[1] + DRAW)):
                    _position.move(generator, now, start[1])
            raise

    def _keys(
        self, generator: Generator, start: tuple[int, int], out: Tensor, event_rank: int, rows: str
    ) -> tuple[Key | KeyBatch, dict[str, Shape]]:
        """The key or the rows' keys, and the options that place `out` in its run."""
        block = _blocks.block_of(start[0]) if generator in _position.defaults() else None
        key = _key_at(*start)
        if block:
            base = _keys.fold_in(_key_at(*block.start), "dlrand.torch.samples", replay=True)
            key = _keys.fold_in(base, start[1] // DRAW, replay=True)
        if thread.shard:
            key = wrap_key(_agreed(key_data(key), out.device))
        whole, offset = _box(tuple(out.shape[: out.ndim - event_rank]))
        if not whole or rows == "never" or not (block or rows == "always"):
            return key, {"global_shape": whole, "offset": offset} if whole else {}
        keys = block.keys_for_rows(key, whole) if block else _keys.split(key, whole[0], replay=True)
        keys = keys[offset[0] : offset[0] + len(out)]
        if not out.is_cpu:
            keys = wrap_key(torch.from_numpy(key_data(keys)).to(out.device))
        run = _blocks.padded(whole[1:]) if block and rows == "samples" else whole[1:]
        return keys, {"global_shape": run, "offset": offset[1:]} if run else {}


def _memory_order(tensor: Tensor) -> list[int]:
    return sorted(range(tensor.ndim), key=lambda axis: -tensor.stride(axis))


class TorchCuda:
    """The stream of PyTorch on a GPU. An op moves the offset as far as it does there."""

    name = "torch_cuda"
    _OPS = ("bits", "uniform", "normal", "randint", "bernoulli", "exponential", "dropout")

    def __init__(self, gpu: int) -> None:
        self.gpu = gpu
        self._rng = Rng(0, generator=self.name, gpu=gpu)

    def refusal(self, what: str) -> UnsupportedError:
        return UnsupportedError(
            f"the generator torch_cuda has no {what}; make that draw inside a nested "
            'dlrand.torch.override("philox") with a torch.Generator of its own, or use philox '
            "throughout"
        )

    def draw(
        self,
        name: str,
        out: Tensor,
        params: Sequence[Any],
        given: Generator | None,
        rows: str = "",
        flags: int = 0,
    ) -> Tensor:
        if name not in self._OPS:
            raise self.refusal(f"{name} draw")
        self._write_all(given, [(name, out, params)], flags)
        return out

    def fill(
        self,
        name: str,
        out: Tensor,
        params: tuple[Any, ...],
        given: Generator | None,
        rows: str = "",
    ) -> Tensor:
        """With numbers as the parameters. It is `draw`, with a short way for the common call."""
        if name in self._OPS and out.is_contiguous() and thread.shard is None:
            generator, rng = _position.generator_for(out, given), self._rng
            with _position.lock:
                start = _position.read(generator, must_know=True)
                rng.seed(start[0])
                rng.set_offset(start[1])
                if _write_fast(name, rng, out, params):
                    _position.move(generator, start, rng.get_offset())
                    return out
        return self.draw(name, out, params, given)

    def dropout(self, x: Tensor, p: float, given: Generator | None) -> tuple[Tensor, Tensor]:
        out = torch.empty_like(x)
        if not x.permute(_memory_order(x)).is_contiguous():
            # The GPU then takes one element at a time, in row-major order, as bernoulli_ does.
            kept = self.draw("bernoulli", x.new_empty(x.shape, dtype=torch.bool), (1 - p,), given)
            wide = x.to(torch.promote_types(x.dtype, torch.float32))
            return out.copy_(wide * kept * (1 / wide.new_full((), 1 - p))), kept
        if x.storage_offset() % math.gcd(16 // x.element_size(), x.numel()):
            raise UnsupportedError(
                "torch_cuda has no dropout of a view that starts between multiples of 16 bytes, "
                "for which the GPU has another mask; clone it first"
            )
        if x.element_size() > 2:  # The scale is exact in x's dtype, so one draw will do.
            self._write_all(given, [("dropout", out, (out.fill_(1), p))])
            kept = out.bool()
            return out.mul_(x), kept
        ones = torch.ones_like(x)
        self._write_all(given, [("dropout", out, (x, p)), ("dropout", ones, (ones, p))])
        return out, ones.bool()

    def _write_all(
        self,
        given: Generator | None,
        writes: Sequence[tuple[str, Tensor, Sequence[Any]]],
        flags: int = 0,
    ) -> None:
        """The GPU numbers the elements in the order of their memory."""
        first, shard = writes[0][1], thread.shard
        generator = _position.generator_for(first, given)
        order = _memory_order(shard.whole if shard and shard.whole.ndim == first.ndim else first)
        whole, offset = ([each[axis] for axis in order] for each in _box(tuple(first.shape)))
        box = {"global_shape": whole, "offset": offset} if order else {}

        def ordered(value: Any) -> Any:
            return value.expand_as(first).permute(order) if isinstance(value, Tensor) else value

        with _position.lock:
            start = _position.read(generator, must_know=True)
            seed, at = _agreed(np.array(start, np.uint64), first.device).tolist()
            self._rng.seed(seed)
            for name, out, params in writes:
                self._rng.set_offset(at)
                _write(name, self._rng, ordered(out), [*map(ordered, params)], flags, box)
            _position.move(generator, start, (start[1] + self._rng.get_offset() - at) % 2**64)


Stream = Philox | TorchCuda

PHILOX = Philox()

current: Stream = PHILOX
"""That of the innermost override, or of the last one, for a kernel that is still running."""


def named(generator: str, gpu: str | int | None) -> Stream:
    if generator == "torch_cuda" and gpu is not None:
        return TorchCuda(_core.gpu_threads(gpu))
    if generator not in ("philox", "torch_cuda"):
        raise UnsupportedError(
            f"generator is {generator!r}; the override has philox and torch_cuda"
        )
    if generator == "torch_cuda" or gpu is not None:
        Rng(0, generator=generator, gpu=gpu)  # It explains what is missing, or is too much.
    return PHILOX
