"""Arithmetic that XLA compiles well, and that gives the same bits in any batch and on any processor."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp


def times(first: Any, second: Any) -> Any:
    """A product that is rounded before it is added to anything.

    The compiler would fuse some products with their sums, and which ones depends on the batch's size. One
    different last digit soon makes a different match. Here it can fuse only with a zero.
    """
    product = first * second
    return product + 0 * product


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Vector:
    x: Any
    y: Any

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, scale: Any) -> "Vector":
        return Vector(times(self.x, scale), times(self.y, scale))

    def __getitem__(self, index: Any) -> "Vector":
        return Vector(self.x[index], self.y[index])

    def dot(self, other: "Vector") -> Any:
        return times(self.x, other.x) + times(self.y, other.y)

    def length(self) -> Any:
        return jnp.sqrt(self.dot(self))

    def unit(self) -> "Vector":
        """Of length 1, unless this is shorter than a millimetre."""
        length = jnp.maximum(self.length(), 1e-3)
        return Vector(self.x / length, self.y / length)

    def left(self) -> "Vector":
        """Turned a quarter anticlockwise."""
        return Vector(-self.y, self.x)

    def along(self, forward: "Vector") -> "Vector":
        """As (ahead, left) of a unit vector."""
        return Vector(self.dot(forward), self.dot(forward.left()))


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`jnp.where` for vectors, bodies and whole states."""
    return jax.tree.map(lambda first, second: jnp.where(condition, first, second), chosen, otherwise)


def sign(value: Any) -> Any:
    """1 or −1, and 1 at zero."""
    return jnp.where(value < 0, -1.0, 1.0)


def direction(angle: Any) -> Vector:
    """The unit vector at an angle within ±π, to float32's precision.

    XLA's sine and cosine take one value at a time. These come from Lambert's continued fraction for the
    tangent of half the angle.
    """
    square = times(angle, angle) / 4
    rise = angle / 2 * (135135 - times(square, 17325 - times(square, 378 - square)))
    run = 135135 - times(square, 62370 - times(square, 3150 - times(square, 28)))
    scale = times(run, run) + times(rise, rise)
    return Vector((times(run, run) - times(rise, rise)) / scale, 2 * run * rise / scale)


def once(values: Any) -> Any:
    """The same finite values, worked out only once however many expressions use them.

    XLA copies cheap arithmetic into each of its users, but never a division. On a CPU it ignores
    `optimization_barrier`, and the copies make a step six times slower.
    """
    return jax.tree.map(lambda value: value / (1 + 0 * value), values)


def column(values: Any, like: Any) -> Any:
    """Constants along a first axis, followed by as many batch axes as `like` has."""
    return jnp.reshape(jnp.asarray(values), (-1,) + (1,) * jnp.ndim(like))
