"""The ball and the robots, as one array for each quantity.

Any batch axes come last, so that a processor works on many matches with each instruction.
"""

from typing import Any, NamedTuple

from astorids_gym.games.soccer.maths import Vector, direction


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
