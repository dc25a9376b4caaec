"""From the primitive to XLA FFI calls, one for each device's tile of the output."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax import lax
from jax.experimental.custom_partitioning import custom_partitioning
from jax.extend.sharding import GSPMDSharding
from jax.interpreters import mlir
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec
from jaxlib.xla_client import HloSharding, OpSharding
from jaxlib.xla_client import Shape as XlaShape

from .. import _ops
from .._ops import Shape
from . import _cuda, _custom_call, _inline
from ._plan import Plan


def _call(plan: Plan, tile_shape: Shape | None, *operands: jax.Array) -> jax.Array:
    """A tile's operands are followed by its part of each of `_rulers`."""
    shape, rulers = (plan.shape, 0) if tile_shape is None else (tile_shape, plan.sample_rank)
    if plan.platform == "cuda":
        return _cuda.call(plan, shape, operands, rulers)
    return _custom_call.emit(_custom_call.CPU, plan, operands, shape, rulers)


def _rulers(plan: Plan, devices: int) -> list[jax.Array]:
    """One for each sample axis. Split as that axis is, it tells a device which tile it has."""
    return [lax.iota(np.int32, devices) for _ in range(plan.sample_rank)]


def _splittable(plan: Plan) -> list[int | None]:
    return [axis if plan.can_split(axis) else None for axis in range(len(plan.shape))]


def _split_with_rulers(plan: Plan, operands: Sequence[Any]) -> list[list[int | None]]:
    return [*plan.split_with(operands), *([axis] for axis in _splittable(plan)[: plan.sample_rank])]


def _on_explicit_mesh(plan: Plan, sharding: Any, *operands: jax.Array) -> jax.Array:
    def spec_of(axes: Sequence[int | None]) -> PartitionSpec:
        return PartitionSpec(*(None if axis is None else sharding.spec[axis] for axis in axes))

    def draw_tile(*parts: jax.Array) -> jax.Array:
        counts = [sharding.mesh.size // ruler.size for ruler in parts[len(operands) :]]
        tile = [extent // count for extent, count in zip(plan.shape, counts, strict=False)]
        return _call(plan, (*tile, *plan.shape[len(tile) :]), *parts)

    specs = tuple(map(spec_of, _split_with_rulers(plan, operands)))
    with jax.sharding.use_abstract_mesh(sharding.mesh):
        draw = jax.shard_map(
            draw_tile,
            in_specs=specs,
            out_specs=spec_of(_splittable(plan)),
            axis_names=set(sharding.mesh.explicit_axes),
            check_vma=False,
        )
        parts = jax.reshard((*operands, *_rulers(plan, sharding.mesh.size)), specs)
        result: jax.Array = jax.reshard(draw(*parts), sharding.spec)
    return result


def _split_only(sharding: Any, rank: int, axes: Sequence[int | None]) -> GSPMDSharding:
    """For an array whose axes follow those of another, of that rank. The rest give replicas."""
    hlo = sharding._to_xla_hlo_sharding(rank)
    if hlo.is_tiled():
        grid = np.reshape(hlo.tile_assignment_devices(), hlo.tile_assignment_dimensions())
        kept = [axis for axis in axes if axis is not None]
        extents = [1 if axis is None else grid.shape[axis] for axis in axes]
        grid = np.moveaxis(grid, kept, range(len(kept))).reshape(*extents, -1)
        hlo = HloSharding.subgroup_with_device_ordering(grid, [OpSharding.Type.REPLICATED])
    return GSPMDSharding(sharding._device_assignment, hlo)


def _partition(plan: Plan, mesh: Mesh, given: Sequence[Any], result: Any) -> Any:
    """XLA has chosen the result's sharding, which may be uneven or have no PartitionSpec."""
    following = functools.partial(_split_only, result.sharding, len(plan.shape))
    tiled, operands = following(_splittable(plan)), given[1 : -plan.sample_rank]
    parts = tuple(map(following, [[None], *_split_with_rulers(plan, operands)]))
    whole = XlaShape.array_shape(result.dtype, result.shape)
    tile_shape = tiled._to_xla_hlo_sharding(len(plan.shape)).tile(whole).dimensions()

    def draw_tile(_: jax.Array, *rest: jax.Array) -> jax.Array:
        # With the mesh's explicit axes in force, a GPU's arithmetic on keys would be sharded again.
        with jax.sharding.use_abstract_mesh(AbstractMesh((), ())):
            return _call(plan, tile_shape, *rest)

    return mesh, draw_tile, tiled, parts


def _sharding_rule(plan: Plan, _: Mesh, given: Sequence[Any], __: object) -> str:
    """In einsum's notation. An axis that is not tied to the output's has a name of its own."""
    free: list[list[int | None]] = [[None]]
    tied = free + plan.split_with(given[1 : -plan.sample_rank]) + free * plan.sample_rank
    terms = [
        " ".join(f"own{i}_{own}" if axis is None else f"out{axis}" for own, axis in enumerate(axes))
        for i, axes in enumerate(tied)
    ]
    return f"{', '.join(terms)} -> {' '.join(f'out{axis}' for axis in range(len(plan.shape)))}"


def _sharding_of_operands(plan: Plan, _: Mesh, given: Sequence[Any], result: Any) -> Any:
    """For GSPMD, which reads no rule. The first operand, a signature, is never sharded."""
    params = given[2 : -plan.sample_rank]
    return next((each for each in params if each.shape == result.shape), given[0]).sharding


def _on_automatic_mesh(plan: Plan, devices: int, *operands: jax.Array) -> jax.Array:
    draw = custom_partitioning(lambda _, *rest: _call(plan, None, *rest[: -plan.sample_rank]))
    draw.def_partition(
        functools.partial(_partition, plan),
        infer_sharding_from_operands=functools.partial(_sharding_of_operands, plan),
        decode_shardings=False,
        sharding_rule=functools.partial(_sharding_rule, plan),
    )
    # The compilation cache cannot see into a callback, and would confuse two ops without this.
    signature = np.frombuffer(repr(plan).encode(), np.uint8)
    result: jax.Array = draw(signature, *operands, *_rulers(plan, devices))
    return result


def _with_devices(context: Any, devices: int) -> Any:
    """custom_partitioning wants devices, though only their number matters to `_partition`."""
    module = context.module_context
    if not isinstance(module.axis_context, mlir.ShardingContext):
        return context
    some = tuple(jax.devices(module.platforms[0])[:devices])
    axes = dataclasses.replace(module.axis_context, device_assignment=some)
    return context.replace(module_context=module.replace(axis_context=axes))


def lower(platform: str, context: Any, *values: Any, plan: Plan) -> Any:
    if plan.is_inline:
        with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
            draw = functools.partial(_inline.draw, plan)
            return mlir.lower_fun(draw, multiple_results=False)(context, *values)
    (result,) = context.avals_out
    sharding: NamedSharding = result.sharding
    mesh, module = sharding.mesh, context.module_context
    is_exported = module.lowering_parameters.for_export
    if is_exported:
        _custom_call.allow_export()
    devices = getattr(module.axis_context, "num_devices", mesh.size)
    is_alone = devices <= 1
    plan = plan._replace(platform=platform, has_company=not is_alone)
    if not is_alone and (mesh.empty or result.manual_axis_type.varying != set(mesh.axis_names)):
        # Devices may hold replicas, which the key-reuse check would take for a second use.
        plan = plan._replace(check_flags=plan.check_flags | _ops.REPLAY)

    if is_alone or not result.size or not plan.sample_rank:
        draw = functools.partial(_call, plan, None)
    elif any(sharding.spec) and not mesh.auto_axes:
        draw = functools.partial(_on_explicit_mesh, plan, sharding)
    elif is_exported or (mesh.axis_names and not mesh.auto_axes):
        draw = functools.partial(_call, plan, None)
    else:
        draw = functools.partial(_on_automatic_mesh, plan, devices)
        context = _with_devices(context, devices)
    return mlir.lower_fun(draw, multiple_results=False)(context, *values)
