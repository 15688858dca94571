"""The field as one side sees it: turned so that it attacks +x, with its own robots first."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from astorids_gym.games.soccer.bodies import Ball, Bodies
from astorids_gym.games.soccer.constants import (
    HALF_LENGTH,
    HALF_WIDTH,
    TEAM_SIZE,
    TOP_WHEEL_SPEED,
    WHEEL_BASE,
)
from astorids_gym.games.soccer.maths import Vector, once
from astorids_gym.games.soccer.rules import View

OBSERVATION_SIZE = 46
TEAM = slice(TEAM_SIZE)  # the side's own robots
SPEED_SCALE = 1.5 * TOP_WHEEL_SPEED
SPIN_SCALE = SPEED_SCALE / (WHEEL_BASE / 2)


class Pitch(NamedTuple):
    ball: Ball
    position: Vector  # of the six robots, as are the rest
    velocity: Vector
    forward: Vector
    spin: Any


def pitch_of(view: View) -> Pitch:
    (ball, robots), turn = Bodies.of(view.table), 1 - 2 * view.side

    def own_first(values: Any) -> Any:
        return jnp.where(view.side, jnp.roll(values, TEAM_SIZE, axis=0), values)

    turned = robots.position * turn, robots.velocity * turn, robots.forward * turn, robots.spin
    return Pitch(Ball(ball.position * turn, ball.velocity * turn), *jax.tree.map(own_first, turned))


def observe(view: View) -> Any:
    """(..., 1, 46): four values for the ball, and seven for each robot."""
    ball, position, velocity, forward, spin = pitch_of(view)
    of_ball = [*_scaled_place(ball.position), *_scaled_speed(ball.velocity)]
    of_robots = [*_scaled_place(position), forward.y, forward.x, *_scaled_speed(velocity), spin / SPIN_SCALE]
    values = jnp.concatenate([jnp.stack(of_ball), jnp.stack(of_robots, axis=1).reshape(-1, *view.step.shape)])
    return jnp.moveaxis(once(values), 0, -1)[..., None, :]


def _scaled_place(position: Vector) -> tuple[Any, Any]:
    return position.x / HALF_LENGTH, position.y / HALF_WIDTH


def _scaled_speed(velocity: Vector) -> tuple[Any, Any]:
    return velocity.x / SPEED_SCALE, velocity.y / SPEED_SCALE
