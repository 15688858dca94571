"""Where the bodies are put at the start and after a goal. All of them are at rest."""

import math
from typing import Any

import jax.numpy as jnp
import numpy as np

from astorids_gym.games.soccer.bodies import Ball, Bodies, Robots
from astorids_gym.games.soccer.chance import uniform
from astorids_gym.games.soccer.constants import ROBOTS
from astorids_gym.games.soccer.maths import Vector, column, where
from astorids_gym.games.soccer.physics import wrapped

BLUE_SPOTS = np.array([(-0.55, 0), (-0.3, 0.3), (-0.3, -0.3)], np.float32)
SPOTS = np.concatenate([BLUE_SPOTS, -BLUE_SPOTS])
JITTER = 0.05
SCATTER = Vector(0.675, 0.575)


def place(bits: Any, scattered: Any) -> Bodies:
    """A kickoff, or anywhere if `scattered`."""
    x, y, turn = uniform(bits, 3, ROBOTS + 1)
    anywhere = Vector(x * SCATTER.x, y * SCATTER.y)
    spots = Vector(column(SPOTS[:, 0], bits), column(SPOTS[:, 1], bits)) + Vector(x[1:], y[1:]) * JITTER
    heading = wrapped(jnp.where(scattered, math.pi * turn[1:], jnp.arctan2(-spots.y, -spots.x)))
    rest = jnp.zeros_like(heading)
    return Bodies(
        Ball(where(scattered, anywhere[0], Vector(0, 0)), Vector(rest[0], rest[0])),
        Robots(where(scattered, anywhere[1:], spots), Vector(rest, rest), heading, rest, rest, rest),
    )
