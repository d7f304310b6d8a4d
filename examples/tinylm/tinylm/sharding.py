"""The device mesh, and the way from logical axis names to shardings."""

import math

import jax
import numpy as np
from flax import linen as nn
from jax.sharding import Mesh, NamedSharding

from tinylm.config import Config


def fill_sizes(sizes: list[int], devices: int) -> list[int]:
    """Replace a -1 with what the other sizes leave of `devices`."""
    known = math.prod(size for size in sizes if size != -1)
    if devices % known:
        raise ValueError(f"{devices} devices do not divide into {sizes}")
    return [devices // known if size == -1 else size for size in sizes]


def create_mesh(config: Config) -> Mesh:
    """Arrange all devices along the configured axes."""
    sizes = fill_sizes([config.ici_data_parallelism, config.ici_tensor_parallelism], jax.device_count())
    return Mesh(np.array(jax.devices()).reshape(sizes), config.mesh_axes)


def constrain(array: jax.Array, logical_axes: tuple[str | None, ...], config: Config, mesh: Mesh) -> jax.Array:
    """Shard `array` as the rules say for its logical axes."""
    spec = nn.logical_to_mesh_axes(logical_axes, config.logical_axis_rules)
    return jax.lax.with_sharding_constraint(array, NamedSharding(mesh, spec))
