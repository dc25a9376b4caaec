"""The determinism and key-reuse checks. They hold for every thread of the process."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from . import _core
from ._ops import read_flag

_DEBUG_MODES = ("default", "warn", "error")


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Makes a call whose values could differ between runs or machines a `NondeterminismError`.

    Those are a draw from an unseeded `Rng`, and an inexact op under `allow_inexact`. With
    `warn_only` the call proceeds, with a `NondeterminismWarning`.

    >>> dlrand.use_deterministic_algorithms(True)
    >>> dlrand.Rng().normal(3)
    Traceback (most recent call last):
    dlrand.NondeterminismError: ... the Rng was never seeded, so it starts from entropy
    >>> dlrand.use_deterministic_algorithms(False)
    """
    _core.use_deterministic_algorithms(read_flag("mode", mode), read_flag("warn_only", warn_only))


def are_deterministic_algorithms_enabled() -> bool:
    """Whether deterministic mode is on, with `warn_only` or without."""
    return _core.checks()[0]


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` that was last set."""
    return _core.checks()[1]


def set_deterministic_debug_mode(mode: int | str) -> None:
    """The same setting in PyTorch's other spelling: 0 or "default", 1 or "warn", 2 or "error"."""
    if mode not in (0, 1, 2, *_DEBUG_MODES):
        raise ValueError(f"mode is {mode!r}; it must be 0, 1, 2 or one of {_DEBUG_MODES}")
    _core.use_deterministic_algorithms(mode not in (0, "default"), mode in (1, "warn"))


def get_deterministic_debug_mode() -> int:
    """0 when deterministic mode is off, 1 with `warn_only`, and otherwise 2."""
    on, warn_only, _ = _core.checks()
    return on * (2 - warn_only)


@contextlib.contextmanager
def check_key_reuse(enabled: bool = True) -> Iterator[None]:
    """Within it, a key's second use is a `KeyReuseError`, unless that call has `replay=True`.

    It is also a decorator. Turning the check off forgets every use.

    >>> with dlrand.check_key_reuse():
    ...     noise = dlrand.normal(dlrand.key(1), 3)
    ...     mask = dlrand.bernoulli(dlrand.key(1), 3)
    Traceback (most recent call last):
    dlrand.KeyReuseError: the key ... is used twice: first by normal ...
    """
    before = is_key_reuse_check_enabled()
    _core.check_key_reuse(read_flag("enabled", enabled))
    try:
        yield
    finally:
        _core.check_key_reuse(before)


def is_key_reuse_check_enabled() -> bool:
    """Whether a `check_key_reuse` block is open."""
    return _core.checks()[2]
