"""Turning a wish to be somewhere into wheel speeds."""

from typing import Any

import jax.numpy as jnp

from astorids_gym.games.soccer.maths import Vector, once, sign, times
from astorids_gym.games.soccer.pitch import Pitch

STEERING, DAMPING = 0.28, 0.003


def steer(pitch: Pitch, robots: slice, way: Vector, pace: Any) -> Any:
    """(robots, left and right, ...) to go along a unit vector, with whichever end is nearer to facing it."""
    way = once(way.along(pitch.forward[robots]))
    turn = times(STEERING, way.y * sign(way.x)) - times(DAMPING, pitch.spin[robots])
    speed = jnp.clip(times(way.x**3, pace), abs(turn) - 1, 1 - abs(turn))
    return jnp.stack([speed - turn, speed + turn], axis=1)
