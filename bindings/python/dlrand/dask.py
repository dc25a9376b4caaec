"""The elementwise samplers as Dask arrays, whose values depend on neither chunks nor workers.

>>> lazy = dlrand.dask.normal(key, (7, 30), chunks=(7, 8))
>>> np.array_equal(lazy.compute(), dlrand.normal(key, (7, 30)))
True

Besides `chunks`, they take `dtype`, `backend`, `global_shape` and `offset`. Parameters may be Dask
arrays. A chunk may be computed any number of times, so the key-reuse check does not see them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import dask.array as da

from . import _arrays, _core, _ops
from ._arrays import Array
from ._call import rehearse
from ._core import Key
from ._draw import Source, as_array, draw
from ._key_batch import KeyBatch
from ._ops import OPS, Param, Shape
from ._samplers import Samplers

_OPTIONS = frozenset(("_flags", "dtype", "global_shape", "offset", "backend", "chunks"))


def _read_param(param: Param, value: object) -> Array:
    if _ops.is_scalar(param, value):
        return _ops.as_scalar(param, value)
    if not isinstance(value, da.Array):
        return da.from_array(as_array(param, _arrays.host_array(param.name, value)))
    is_cast = value.dtype.kind in "biu" and not param.is_integer and param.name != "x"
    return value.astype("float64") if is_cast else value


def _cut_like(array: Array, chunks: Sequence[Shape]) -> Array:
    """Axes that broadcast stay whole, so a chunk holds no repeats."""
    array = array[(None,) * (len(chunks) - array.ndim)]
    return array.rechunk(
        tuple(-1 if n == 1 else c for n, c in zip(array.shape, chunks, strict=True))
    )


def _draw_chunk(
    _layout: object,
    *params: object,
    op: str,
    source: Key | KeyBatch,
    options: Mapping[str, Any],
    block_info: Mapping[Any, Any],
) -> Array:
    box, keys, rank = block_info[None]["array-location"], source, len(source.shape)
    if isinstance(keys, KeyBatch):
        keys = keys[tuple(slice(*box[i]) if keys.shape[i] > 1 else slice(1) for i in range(rank))]
    offset = [base + start for base, (start, _) in zip(options["offset"], box[rank:], strict=True)]
    return draw(op, keys, block_info[None]["chunk-shape"], params, {**options, "offset": offset})


def _draw(
    name: str, key: Source, shape: object, values: Sequence[object], options: Mapping[str, Any]
) -> da.Array:
    op = OPS[name]
    _ops.check_options(op, options, _OPTIONS)
    if not isinstance(key, (Key, KeyBatch, _core.Rng)):
        raise TypeError(f"key is a {type(key).__name__}; it must be a Key, a KeyBatch or an Rng")
    if not isinstance(options.get("backend"), str | None):
        raise TypeError("backend must be a name, so that each worker can open it")
    batch: Shape = getattr(key, "shape", ())
    params = [_read_param(*pair) for pair in zip(op.params, values, strict=True)]
    extents = _ops.checked_shape(_ops.infer_shape(op, batch, params) if shape is None else shape)
    dtype = _ops.choose_dtype(op, _arrays.dtype_name(options.get("dtype")), params)
    settings = _ops.read_settings(op, params, options)
    rehearse(op, key.generator, batch, (extents, dtype), params, settings)

    meta = _arrays.allocate(None, (0,) * len(extents), dtype)
    inherited = params[0].chunks if op.has_input and params[0].shape == extents else "auto"
    chunks = da.core.normalize_chunks(options.get("chunks", inherited), extents, dtype=meta.dtype)
    run = extents[len(batch) :]
    shared = {
        "_flags": settings.flags,
        "dtype": dtype,
        "global_shape": settings.global_shape or run,
        "offset": settings.offset or (0,) * len(run),
        "backend": options.get("backend"),
        "replay": True,
    }
    result: da.Array = da.map_blocks(
        _draw_chunk,
        da.zeros(extents, chunks=chunks, dtype=bool),  # It takes no memory.
        *(_cut_like(each, chunks) if isinstance(each, da.Array) else each for each in params),
        op=name,
        source=key.next_key() if isinstance(key, _core.Rng) else key,
        options=shared,
        chunks=chunks,
        meta=meta,
    )
    return result


_samplers: Samplers[Source, da.Array] = Samplers(_draw)

bits = _samplers.bits
uniform = _samplers.uniform
normal = _samplers.normal
randint = _samplers.randint
bernoulli = _samplers.bernoulli
truncated_normal = _samplers.truncated_normal
exponential = _samplers.exponential
gumbel = _samplers.gumbel
laplace = _samplers.laplace
logistic = _samplers.logistic
cauchy = _samplers.cauchy
lognormal = _samplers.lognormal
gamma = _samplers.gamma
loggamma = _samplers.loggamma
beta = _samplers.beta
chisquare = _samplers.chisquare
student_t = _samplers.student_t
rademacher = _samplers.rademacher
geometric = _samplers.geometric
poisson = _samplers.poisson
binomial = _samplers.binomial
dropout = _samplers.dropout
add_noise = _samplers.add_noise
stochastic_round = _samplers.stochastic_round
