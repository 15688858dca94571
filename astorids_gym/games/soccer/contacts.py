"""Bodies against each other. Every contact is found from the same state, and their effects are added up."""

from itertools import combinations
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.games.soccer.bodies import Ball, Bodies, Robots
from astorids_gym.games.soccer.constants import (
    BALL_MASS,
    BALL_RADIUS,
    BALL_RESTITUTION,
    ROBOT_HALF_SIDE,
    ROBOT_MASS,
    ROBOT_RESTITUTION,
    ROBOTS,
    TOP_BALL_SPEED,
)
from astorids_gym.games.soccer.maths import Vector, once, sign, where
from astorids_gym.games.soccer.walls import square_reach

BALL_SHARE = ROBOT_MASS / (ROBOT_MASS + BALL_MASS)  # of a correction or a change in closing speed
PAIRS = list(combinations(range(ROBOTS), 2))
FIRST, SECOND = np.transpose(PAIRS)


def strike_ball(ball: Ball, robots: Robots, forward: Vector) -> Bodies:
    """A circle against each robot's square."""
    local, depth = _leave_square((ball.position - robots.position).along(forward))
    normal, depth = once((forward * local.x + forward.left() * local.y, depth))
    closing = once(jnp.where(depth > 0, jnp.maximum((robots.velocity - ball.velocity).dot(normal), 0), 0))
    # Whole impulses from several robots at once would create energy.
    strikers = jnp.maximum(sum(jnp.sign(closing)), 1)
    push, kick = normal * jnp.maximum(depth, 0), normal * ((1 + BALL_RESTITUTION) * closing / strikers)
    velocity = ball.velocity + _total(kick) * BALL_SHARE
    capped = velocity * (TOP_BALL_SPEED / jnp.maximum(velocity.length(), TOP_BALL_SPEED))
    return Bodies(
        Ball(ball.position + _total(push) * BALL_SHARE, capped),
        _moved(robots, push * (BALL_SHARE - 1), kick * (BALL_SHARE - 1)),
    )


def part_robots(robots: Robots, forward: Vector) -> Robots:
    """Each pair of squares, by separating axes.

    Two equal squares reach equally far along all four of their axes, so they overlap least along the one
    on which their centres are farthest apart.
    """
    first, second = forward[FIRST], forward[SECOND]
    offset = robots.position[FIRST] - robots.position[SECOND]
    axis = first
    for other in (first.left(), second, second.left()):
        axis = where(abs(offset.dot(other)) > abs(offset.dot(axis)), other, axis)
    normal = once(axis * sign(offset.dot(axis)))
    depth = once(jnp.maximum(ROBOT_HALF_SIDE + square_reach(first.along(second)) - offset.dot(normal), 0))
    closing = (robots.velocity[SECOND] - robots.velocity[FIRST]).dot(normal)
    bump = once(jnp.where(depth > 0, jnp.maximum(closing, 0) * (1 + ROBOT_RESTITUTION), 0))
    return _moved(robots, *jax.tree.map(_shared_out, (normal * (depth / 2), normal * (bump / 2))))


def _leave_square(centre: Vector) -> tuple[Vector, Any]:
    """A ball's shortest way out of a robot's square, in the robot's frame: a unit vector and a depth."""
    past = Vector(abs(centre.x) - ROBOT_HALF_SIDE, abs(centre.y) - ROBOT_HALF_SIDE)
    gap = Vector(jnp.maximum(past.x, 0), jnp.maximum(past.y, 0))
    distance = gap.length()
    inside = distance < 1e-9
    nearest_face = where(past.x >= past.y, Vector(1.0, 0.0), Vector(0.0, 1.0))
    way = where(inside, nearest_face, gap * (1 / jnp.maximum(distance, 1e-9)))
    depth = BALL_RADIUS - jnp.where(inside, jnp.maximum(past.x, past.y), distance)
    return Vector(way.x * sign(centre.x), way.y * sign(centre.y)), depth


def _moved(robots: Robots, push: Vector, kick: Vector) -> Robots:
    return robots._replace(position=once(robots.position + push), velocity=once(robots.velocity + kick))


def _total(vectors: Vector) -> Vector:
    return Vector(sum(vectors.x), sum(vectors.y))


def _shared_out(by_pair: Any) -> Any:
    """For each robot, what its pairs add to their first robot and take from their second."""
    totals = [0.0] * ROBOTS
    for (first, second), change in zip(PAIRS, by_pair, strict=True):
        totals[first] += change
        totals[second] -= change
    return jnp.stack(totals)
