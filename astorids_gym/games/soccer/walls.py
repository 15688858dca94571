"""Keeping bodies inside the walls and the chamfered corners."""

import math
from typing import Any

import jax.numpy as jnp

from astorids_gym.games.soccer.bodies import Ball, Robots
from astorids_gym.games.soccer.constants import (
    BALL_RADIUS,
    BALL_RESTITUTION,
    CHAMFER,
    HALF_LENGTH,
    HALF_MOUTH,
    HALF_WIDTH,
    POCKET_DEPTH,
    ROBOT_HALF_SIDE,
)
from astorids_gym.games.soccer.maths import Vector, sign, times, where

DIAGONAL = math.sqrt(0.5)
CHAMFER_DISTANCE = (HALF_LENGTH + HALF_WIDTH - CHAMFER) * DIAGONAL
BACK_OF_NET = HALF_LENGTH + POCKET_DEPTH - BALL_RADIUS


def square_reach(forward: Vector) -> Any:
    """How far a robot that faces this way extends along either axis."""
    return times(ROBOT_HALF_SIDE, abs(forward.x) + abs(forward.y))


def stop_robots(robots: Robots, forward: Vector) -> Robots:
    """A goal mouth is solid for robots."""
    reach = square_reach(forward)
    x, vx = _stop(robots.position.x, robots.velocity.x, HALF_LENGTH - reach)
    y, vy = _stop(robots.position.y, robots.velocity.y, HALF_WIDTH - reach)
    diagonal_reach = square_reach(forward.along(Vector(DIAGONAL, DIAGONAL)))
    position, velocity = _meet_chamfer(Vector(x, y), Vector(vx, vy), diagonal_reach, restitution=0)
    return robots._replace(position=position, velocity=velocity)


def bounce_ball(ball: Ball) -> tuple[Ball, Any]:
    """Also gives 1 if blue has scored, −1 if yellow has, and otherwise 0."""
    y, vy = _bounce(ball.position.y, ball.velocity.y, HALF_WIDTH - BALL_RADIUS)
    x, vx = _bounce(ball.position.x, ball.velocity.x, HALF_LENGTH - BALL_RADIUS)
    scored = (abs(ball.position.x) > HALF_LENGTH - BALL_RADIUS) & (abs(y) <= HALF_MOUTH)
    position = Vector(jnp.where(scored, sign(x) * BACK_OF_NET, x), y)
    return Ball(*_meet_chamfer(position, Vector(vx, vy), BALL_RADIUS, BALL_RESTITUTION)), scored * sign(x)


def free_ball(ball: Ball) -> Ball:
    """Move a ball out of any wall that it has been pushed into. One in a goal mouth is left alone."""
    bounced, goal = bounce_ball(ball)
    return ball._replace(position=where(goal == 0, bounced.position, ball.position))


def _stop(place: Any, speed: Any, limit: Any) -> tuple[Any, Any]:
    return jnp.clip(place, -limit, limit), jnp.where((abs(place) > limit) & (place * speed > 0), 0, speed)


def _bounce(place: Any, speed: Any, limit: float) -> tuple[Any, Any]:
    inward = -BALL_RESTITUTION * sign(place) * abs(speed)
    return jnp.clip(place, -limit, limit), jnp.where(abs(place) > limit, inward, speed)


def _meet_chamfer(
    position: Vector, velocity: Vector, reach: Any, restitution: float
) -> tuple[Vector, Vector]:
    """Only the corner of a body's own quarter of the field can touch it."""
    outward = Vector(sign(position.x), sign(position.y)) * DIAGONAL
    depth = jnp.maximum(position.dot(outward) + reach - CHAMFER_DISTANCE, 0)
    approach = jnp.where(depth > 0, jnp.maximum(velocity.dot(outward), 0), 0)
    return position - outward * depth, velocity - outward * times(1 + restitution, approach)
