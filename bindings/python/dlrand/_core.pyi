from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeVar, final

from typing_extensions import Self

from ._ops import Settings

_R = TypeVar("_R")

version: str
xla_handler: object
xla_cuda_handler: object
xla_cuda_launch_handler: object

class UnsupportedError(ValueError): ...
class DeviceError(RuntimeError): ...
class KeyReuseError(RuntimeError): ...
class NondeterminismError(RuntimeError): ...
class NondeterminismWarning(RuntimeWarning): ...

@final
class Key:
    """An immutable key. `str(key)` and `bytes(key)` are forms to store; `Key(form)` reads both.

    Of a secret key, `str` hides the words and pickle is refused.
    """

    def __new__(cls, form: str | bytes, /) -> Self: ...
    def __bytes__(self) -> bytes: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @property
    def generator(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    # The words' bytes, and the bits in each word.
    @property
    def _words(self) -> tuple[bytes, int]: ...
    def _with_words(self, words: bytes, /) -> Key: ...

class Rng:
    def __new__(
        cls,
        seed: SupportsIndex | Key | None = None,
        generator: str = "philox",
        *,
        gpu: str | SupportsIndex | None = None,
    ) -> Self: ...
    @property
    def generator(self) -> str: ...
    @property
    def gpu(self) -> int | None:
        """For torch_cuda, its GPU's number of threads. Otherwise None."""
    def seed(self, seed: SupportsIndex, /) -> None:
        """Starts afresh from this seed."""
    def initial_seed(self) -> int:
        """The seed that it started from, even one from entropy."""
    def get_offset(self) -> int:
        """How far a torch_cuda Rng has come, as PyTorch counts it."""
    def set_offset(self, offset: SupportsIndex, /) -> None:
        """Goes on from such an offset, a multiple of 4."""
    def next_key(self) -> Key:
        """Counts as a draw, and gives the key that the draw would have used."""
    def spawn(self, n: SupportsIndex, /) -> list[Self]:
        """A list of `n` independent Rngs. This one's draws do not change."""
    # Whether both objects stand for one Rng of the library.
    def _is_same(self, other: Rng, /) -> bool: ...
    def _get_state(self) -> bytes: ...
    def _set_state(self, state: bytes, /) -> None: ...
    @classmethod
    def _from_state(cls, state: bytes, /) -> Self: ...
    # Bytes that copy it into another process, under the rules of a fork.
    def _share(self) -> bytes: ...
    @classmethod
    def _from_shared(cls, shared: bytes, /) -> Self: ...
    @classmethod
    def _default(cls, device: tuple[int, int], /) -> Self: ...

@final
class Tensor:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    # None for memory that the CPU can use.
    @property
    def device(self) -> str | None: ...
    # Why it cannot be an output, if it cannot.
    @property
    def protection(self) -> str | None: ...

@final
class Backend:
    """An open device of a plugin, for `backend=`: `Backend(name, context=None)`.

    `name` is such as "opencl" or "cuda:1", or a plugin's path. `context` is the address of your own
    cl_context or CUcontext.
    """

    def __new__(cls, name: str, context: int | None = None) -> Self: ...
    @property
    def device(self) -> str: ...
    # A copy of a host tensor on the device, or else dense room for one.
    def _stage(self, host: Tensor, copies: bool, stream: int | None, /) -> Tensor: ...
    def _unstage(self, room: Tensor, host: Tensor, stream: int | None, /) -> None: ...
    def _is_capturing(self, stream: int | None, /) -> bool: ...
    def _wait(self, stream: int | None, /) -> None: ...

@final
class WordStream:
    # Also points the capsule's bitgen_t at this object.
    def seek(self, key: Key, position: int, capsule: object, /) -> None: ...
    def tell(self) -> tuple[Key, int]: ...

# The op's name, its parameters, and the rest of an `Op`'s fields; None past the last code.
def describe_op(code: int, /) -> tuple[Any, ...] | None: ...
def secure_key() -> Key: ...
def make_key(seed: SupportsIndex, generator: str, /) -> Key: ...
def make_key_for_gpu(
    seed: SupportsIndex, generator: str, gpu: str | SupportsIndex | None, /
) -> Key: ...

# A GPU's number of threads, from its name or that number; 0 for None.
def gpu_threads(gpu: str | SupportsIndex | None, /) -> int: ...
def fold_in(key: Key, data: int, /) -> Key: ...
def manual_seed(seed: SupportsIndex, device: tuple[int, int], /) -> None: ...
def use_deterministic_algorithms(on: bool, warn_only: bool, /) -> None: ...
def check_key_reuse(on: bool, /) -> None: ...

# Deterministic mode, its warn_only, and the key-reuse check.
def checks() -> tuple[bool, bool, bool]: ...

# `type_code` is DLPack's; the array gives the width.
def from_numpy(array: object, type_code: int, /) -> Tensor: ...
def from_capsule(capsule: object, /) -> Tensor: ...

# The tensor and its current stream; None if `table` is not one that we can read.
def from_exchange(table: object, array: object, /) -> tuple[Tensor, int] | None: ...

# A description without memory. One call's placeholders need different slots, from 0 to 6.
def placeholder(shape: Sequence[int], dtype: str, slot: int, /) -> Tensor: ...

# With `prepares` it fills nothing, and returns the size of the scratch.
def fill(
    op: int,
    source: Key | Rng,
    keys: Tensor | None,
    out: Tensor,
    params: tuple[Tensor | float | bytes | None, ...],
    settings: Settings,
    backend: Backend | None,
    stream: int | None,
    scratch: Tensor | None,
    prepares: bool,
    /,
) -> int: ...

# Serves a call by the fast path if it can, and otherwise passes it on to `general`.
def draw_or(general: Callable[..., _R], /, *arguments: Any) -> _R: ...

# Draws from and into tensors that have DLPack's exchange API, all on the host or on one GPU. False,
# with nothing written, for a call that it cannot serve or that the library refuses. `key` may be a
# tensor of philox or secret words, and one key on the host serves any device. Only a large draw on
# the host asks `threads` for its limit. On a GPU, a row op needs `scratch(out, bytes)`. With
# `batch_rank`, the keys' later batch axes, each of extent 1, are dropped.
def fill_exchanged(
    name: str,
    key: object,
    out: object,
    params: tuple[Any, ...],
    check_flags: int,
    threads: Callable[[], int],
    scratch: Callable[[Any, int], object] | None = None,
    flags: int = 0,
    global_shape: object = None,
    offset: object = None,
    batch_rank: int | None = None,
    /,
) -> bool: ...

# What a PyTorch call has in common with others that are read alike: all but its key's words, its
# tensors' elements, the values of its scalar parameters and its offset. None for a call with
# anything but `tensor_types`, a Key, built-in numbers, shapes, and options of `option_types`.
def signature(
    tensor_types: tuple[type, ...],
    option_types: tuple[type, ...],
    name: str,
    key: object,
    shape: object,
    params: tuple[Any, ...],
    options: object,
    /,
) -> object: ...

# The CPU backend, using no more threads for a call than these, or than it would by default.
# DLRAND_NUM_THREADS outranks both.
def cpu_backend(threads: int, /) -> Backend: ...
