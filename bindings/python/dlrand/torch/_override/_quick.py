"""The short way for the commonest draws: philox, on the CPU, from the default generator.

It is what `Philox.fill` does, in one Python function, since each call adds a tenth to the time.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from torch import Tensor, cuda, default_generator, get_num_threads

from ..._core import Key, KeyReuseError, fill_exchanged, fold_in
from ..._ops import REPLAY
from . import _blocks, _streams
from ._blocks import DRAW, MARK
from ._position import OURS, engine_of, lock, read_engine
from ._streams import PHILOX, thread

# Each has two numbers, which are dlrand's parameters, and whose defaults are 0 and 1 if any.
OPS = {"uniform_": "uniform", "normal_": "normal", "random_.from": "randint"}


@functools.lru_cache(16)
def _root(seed: int) -> Key | None:
    return None if seed >> 40 == MARK else _streams.root_of(seed)


def quickly(name: str, general: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """A kernel that leaves to `general` each call that is unusual, or is refused."""
    engine = engine_of(default_generator)
    position = engine[-8:].cast("Q")

    def kernel(out: Tensor, a: Any = 0.0, b: Any = 1.0, *, generator: Any = None) -> Tensor:
        if not (generator or thread.shard or _blocks.is_open or cuda._initialized):
            with lock:
                seed, left, mark, offset = read_engine(engine)
                if left == 1 and mark == OURS and _streams.current is PHILOX:
                    try:
                        key = (root := _root(seed)) and fold_in(root, offset // DRAW)
                        if key and fill_exchanged(name, key, out, (a, b), REPLAY, get_num_threads):
                            position[0] = offset + DRAW
                            return out
                    except KeyReuseError:
                        pass
        return general(out, a, b, generator=generator)

    return kernel
