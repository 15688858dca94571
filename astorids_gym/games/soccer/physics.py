"""One control step as a pure function. It takes one match or a batch, and works under `jit` and `vmap`."""

import math
from typing import Any

import jax
import jax.numpy as jnp

from astorids_gym.games.soccer.bodies import Ball, Bodies, Robots
from astorids_gym.games.soccer.constants import (
    BALL_DECELERATION,
    STEP_SECONDS,
    SUBSTEPS,
    TOP_WHEEL_SPEED,
    WHEEL_ACCELERATION,
    WHEEL_BASE,
)
from astorids_gym.games.soccer.contacts import part_robots, strike_ball
from astorids_gym.games.soccer.maths import times
from astorids_gym.games.soccer.walls import bounce_ball, free_ball, stop_robots

TICK = STEP_SECONDS / SUBSTEPS


@jax.custom_batching.custom_vmap
def advance(bodies: Bodies, wheels: Any) -> tuple[Bodies, Any, Any]:
    """`wheels` is (6 robots, left and right, ...), from −1 to 1.

    Gives the bodies, the first goal (1 for blue, −1 for yellow or 0), and their poses after each substep.
    """
    targets = TOP_WHEEL_SPEED * jnp.clip(wheels, -1, 1)

    def tick(carried: tuple[Bodies, Any], _: None) -> tuple[tuple[Bodies, Any], Any]:
        before, first_goal = carried
        after, goal = _substep(before, targets)
        return (after, jnp.where(first_goal == 0, goal, first_goal)), after.poses()

    no_goal = jnp.zeros_like(bodies.ball.position.x)
    (bodies, goal), substeps = jax.lax.scan(tick, (bodies, no_goal), length=SUBSTEPS)
    return bodies, goal.astype(jnp.int32), substeps


@advance.def_vmap
def _advance_all(size: int, mapped: Any, bodies: Bodies, wheels: Any) -> Any:
    """`vmap` puts its batch first, which is several times slower."""

    def batch_last(is_mapped: bool, values: Any) -> Any:
        return jnp.moveaxis(values if is_mapped else jnp.broadcast_to(values, (size, *values.shape)), 0, -1)

    results = advance(*jax.tree.map(batch_last, list(mapped), [bodies, wheels]))
    batch_first = jax.tree.map(lambda values: jnp.moveaxis(values, -1, 0), results)
    return batch_first, jax.tree.map(lambda _: True, results)


def _substep(bodies: Bodies, targets: Any) -> tuple[Bodies, Any]:
    robots = _drive(bodies.robots, targets)
    forward = robots.forward
    robots = stop_robots(robots, forward)
    ball, goal = bounce_ball(_roll(bodies.ball))
    ball, robots = strike_ball(ball, robots, forward)
    robots = part_robots(robots, forward)
    robots = robots._replace(position=stop_robots(robots, forward).position)
    return Bodies(free_ball(ball), robots), goal


def _drive(robots: Robots, targets: Any) -> Robots:
    """The wheels alone decide the velocity, so what a contact did to it lasts for one substep."""
    left, right = _slew(robots.left_wheel, targets[:, 0]), _slew(robots.right_wheel, targets[:, 1])
    velocity, spin = robots.forward * ((left + right) / 2), times(right - left, 1 / WHEEL_BASE)
    return Robots(
        robots.position + velocity * TICK,
        velocity,
        wrapped(robots.heading + times(spin, TICK)),
        spin,
        left,
        right,
    )


def _slew(speed: Any, target: Any) -> Any:
    return jnp.clip(target, speed - WHEEL_ACCELERATION * TICK, speed + WHEEL_ACCELERATION * TICK)


def _roll(ball: Ball) -> Ball:
    speed = ball.velocity.length()
    kept = jnp.maximum(speed - BALL_DECELERATION * TICK, 0) / jnp.maximum(speed, 1e-6)
    velocity = ball.velocity * jnp.where(speed > 1e-6, kept, 1)
    return Ball(ball.position + velocity * TICK, velocity)


def wrapped(angle: Any) -> Any:
    """An angle within a turn of [−π, π), brought into it."""
    return angle + jnp.where(angle >= math.pi, -math.tau, jnp.where(angle < -math.pi, math.tau, 0))
