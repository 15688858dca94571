"""The ball and the robots, as one array for each quantity.

Any batch axes come last, so that a processor works on many matches with each instruction.
"""

from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.games.soccer.constants import ROBOTS
from astorids_gym.games.soccer.maths import Vector, direction

BALL_ROWS = 4
POSE_ROWS = np.r_[0:2, 4:16, 28:34]


class Ball(NamedTuple):
    position: Vector
    velocity: Vector


class Robots(NamedTuple):
    """The first axis is blue's three robots and then yellow's."""

    position: Vector
    velocity: Vector
    heading: Any  # anticlockwise from +x, in [−π, π)
    spin: Any
    left_wheel: Any  # m/s
    right_wheel: Any

    @property
    def forward(self) -> Vector:
        return direction(self.heading)


class Bodies(NamedTuple):
    ball: Ball
    robots: Robots

    def table(self) -> Any:
        """(52, ...): the ball's four numbers, and then a row for each robot in each of their eight.

        Between steps the bodies are kept like this, as each array that a call returns costs a microsecond.
        """
        return jnp.concatenate([jnp.stack(jax.tree.leaves(self.ball)), *jax.tree.leaves(self.robots)])

    @classmethod
    def of(cls, table: Any) -> Self:
        x, y, vx, vy, *others = (table[at : at + ROBOTS] for at in range(BALL_ROWS, len(table), ROBOTS))
        ball = Ball(Vector(table[0], table[1]), Vector(table[2], table[3]))
        return cls(ball, Robots(Vector(x, y), Vector(vx, vy), *others))

    def poses(self) -> Any:
        """The `POSE_ROWS` of the table, which are all that a picture needs."""
        ball, robots = self.ball.position, self.robots.position
        return jnp.concatenate([ball.x[None], ball.y[None], robots.x, robots.y, self.robots.heading])
