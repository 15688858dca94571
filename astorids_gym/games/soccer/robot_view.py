"""Soccer for a network that drives one robot, and so learns far sooner than one that drives a team.

The robot sees and steers relative to its line to the ball. It is told nothing that the 46 values do not hold.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.core.learning import OBSERVATION_LIMIT
from astorids_gym.games.soccer.constants import HALF_LENGTH
from astorids_gym.games.soccer.maths import Vector, once, where
from astorids_gym.games.soccer.pitch import SPEED_SCALE, SPIN_SCALE, TEAM, pitch_of
from astorids_gym.games.soccer.rules import View
from astorids_gym.games.soccer.steering import steer

OBSERVATION_SIZE = 55
COURSES = np.radians([0, 15, -15, 35, -35, 60, -60, 90, -90, 135, -135, 180])  # to the left of the ball
PACES = np.array([0, 0.4, 1], np.float32)
CHOICES = len(COURSES), len(PACES)
# For each robot of the team: its two teammates, and then the three rivals.
OTHERS = [np.array([1, 2, 0]), np.array([2, 0, 1]), slice(3, 4), slice(4, 5), slice(5, 6)]


def observe(view: View) -> Any:
    """(..., 3 robots, 55)"""
    ball, position, velocity, forward, spin = pitch_of(view)
    distance = (ball.position - position).length()
    own, line = position[TEAM], (ball.position - position[TEAM]).unit()
    facing, goal = once(forward[TEAM].along(line)), Vector(HALF_LENGTH, 0)
    vectors = [
        line,
        own,
        facing,
        Vector(facing.x**2 - facing.y**2, 2 * facing.x * facing.y),  # the same for either end of the robot
        velocity[TEAM].along(line),
        ball.position,
        ball.velocity * (1 / SPEED_SCALE),
        ball.velocity.along(line) * (1 / SPEED_SCALE),
        (goal - ball.position).unit().along(line),
        (goal + ball.position).unit().along(line),
        Vector(distance[TEAM], 0.1 / (0.05 + distance[TEAM])),
        Vector(abs(ball.position.y), abs(own.y)),
    ]
    others = [
        jax.tree.map(lambda values, index=index: values[index], (distance, position, velocity))
        for index in OTHERS
    ]
    for away, place, speed in _nearest_first(others[:2]) + _nearest_first(others[2:]):
        vectors += [(place - own).along(line) * 2, speed.along(line), Vector(away, place.x)]
    values = jnp.broadcast_arrays(*jax.tree.leaves(vectors), spin[TEAM] / SPIN_SCALE)
    return jnp.moveaxis(
        jnp.stack(values, axis=1).clip(-OBSERVATION_LIMIT, OBSERVATION_LIMIT), (0, 1), (-2, -1)
    )


def controls(view: View, choices: Any) -> Any:
    """The wheels (..., 3 robots, 2) for each robot's choice of a course and a pace."""
    pitch, (course, pace) = pitch_of(view), jnp.moveaxis(choices, (-1, -2), (0, 1))
    line = (pitch.ball.position - pitch.position[TEAM]).unit()
    ahead, left = (jnp.asarray(part(COURSES), jnp.float32)[course] for part in (np.cos, np.sin))
    wheels = steer(pitch, TEAM, line * ahead + line.left() * left, jnp.asarray(PACES)[pace])
    return jnp.moveaxis(wheels, (0, 1), (-2, -1))


def _nearest_first(robots: list[Any]) -> list[Any]:
    """Sorted by their distances to the ball, which come first in each."""
    for end in range(len(robots) - 1, 0, -1):
        for at in range(end):
            first, second = robots[at : at + 2]
            robots[at : at + 2] = once(where(second[0] < first[0], [second, first], [first, second]))
    return robots
