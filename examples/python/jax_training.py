"""A JAX model with dropout trains alike on 1, 2 and 4 devices.

The code has no offsets and no key for each device. Each device draws only its part of a mask.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, PartitionSpec

import dlrand.jax

Weights = dict[str, jax.Array]

STEPS, BATCH, INPUTS, HIDDEN = 60, 64, 8, 32
LAYOUT = {"first": PartitionSpec(None, "model"), "second": PartitionSpec("model")}


def loss(weights: Weights, x: jax.Array, key: jax.Array) -> tuple[jax.Array, jax.Array]:
    hidden = dlrand.jax.dropout(key, jax.nn.softplus(x @ weights["first"]), 0.1)
    return jnp.mean((hidden @ weights["second"] - x[:, 0] + x[:, 1]) ** 2), hidden == 0


@jax.jit
def step(weights: Weights, key: jax.Array) -> tuple[Weights, jax.Array, jax.Array]:
    data_key, dropout_key = dlrand.jax.split(key)
    x = dlrand.jax.normal(data_key, (BATCH, INPUTS))
    x = jax.lax.with_sharding_constraint(x, PartitionSpec("batch"))
    (value, mask), gradient = jax.value_and_grad(loss, has_aux=True)(weights, x, dropout_key)
    return jax.tree.map(lambda w, g: w - 0.04 * g, weights, gradient), value, mask


def initial_weights(key: jax.Array) -> Weights:
    return {
        name: dlrand.jax.normal(dlrand.jax.fold_in(key, name), shape, std=shape[0] ** -0.5)
        for name, shape in {"first": (INPUTS, HIDDEN), "second": (HIDDEN,)}.items()
    }


def train(mesh_shape: tuple[int, int]) -> tuple[list[float], list[jax.Array]]:
    """Each step's loss and mask."""
    mesh = jax.make_mesh(mesh_shape, ("batch", "model"), axis_types=(AxisType.Auto,) * 2)
    losses, masks = [], []
    with jax.set_mesh(mesh):
        weights_key, steps_key = dlrand.jax.split(dlrand.jax.key(42))
        weights = jax.jit(initial_weights, out_shardings=LAYOUT)(weights_key)
        for number in range(STEPS):
            weights, value, mask = step(weights, dlrand.jax.fold_in(steps_key, number))
            assert mask.addressable_shards[0].data.size == mask.size // mesh.size
            losses.append(float(value))
            masks.append(mask)
    return losses, masks


def main() -> None:
    jax.config.update("jax_num_cpu_devices", 4)
    losses, masks = train((1, 1))
    assert losses[-1] < losses[0] / 4
    assert not np.array_equal(masks[0], masks[1])
    for mesh_shape in ((2, 1), (4, 1), (2, 2)):
        sharded_losses, sharded_masks = train(mesh_shape)
        np.testing.assert_array_equal(sharded_masks, masks)
        np.testing.assert_allclose(sharded_losses, losses, rtol=1e-4)  # Sums change their order.
    print(f"The loss falls from {losses[0]:.2f} to {losses[-1]:.2f}.")
    print("The masks are the same on 1, 2 and 4 devices.")


if __name__ == "__main__":
    main()
