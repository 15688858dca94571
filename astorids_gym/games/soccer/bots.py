"""Scripted teams, as pure functions. They think in their own side's frame, in which they attack +x."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import jax.numpy as jnp

from astorids_gym.games.soccer.bodies import Bodies
from astorids_gym.games.soccer.chance import absorb, uniform
from astorids_gym.games.soccer.constants import TEAM_SIZE
from astorids_gym.games.soccer.maths import Vector, once, sign, times, where
from astorids_gym.games.soccer.pitch import TEAM, Pitch, pitch_of
from astorids_gym.games.soccer.rules import View
from astorids_gym.games.soccer.steering import steer

KEEPER, ATTACKERS = slice(1), slice(1, TEAM_SIZE)
BRAKING_DISTANCE = 0.12
KEEPER_LINE, KEEPER_RANGE, KEEPER_FORESIGHT, CLEARING_DISTANCE = -0.7, 0.18, 0.2, 0.22
LEAD_PER_METRE, MAX_LEAD = 0.3, 0.4  # seconds by which an attacker aims ahead of the ball
TARGET = Vector(0.95, 0)  # behind the goal, so that a shot from the side still goes in
RUN_UP_SLOPE, MAX_RUN_UP, DETOUR = 0.7, 0.18, 0.06
SUPPORT_DEPTH, SUPPORT_WIDTH, SUPPORT_LINE = 0.3, 0.3, -0.5


@dataclass(frozen=True)
class Bot:
    """`play` gives (3 robots, left and right, ...) from the pitch and this step's random bits."""

    play: Callable[[Pitch, Any], Any]
    version: str = "1"

    @staticmethod
    def start(view: View) -> Any:
        millimetres = jnp.round(1000 * Bodies.of(view.table).robots.position.x).astype(jnp.int32)
        return reduce(absorb, millimetres, absorb(jnp.zeros(view.step.shape, jnp.uint32), view.side))

    def act(self, memory: Any, view: View) -> tuple[Any, Any]:
        return memory, jnp.moveaxis(self.play(pitch_of(view), absorb(memory, view.step)), (0, 1), (-2, -1))


def stand(pitch: Pitch, bits: Any) -> Any:
    return jnp.zeros((TEAM_SIZE, 2, *bits.shape), jnp.float32)


def twitch(pitch: Pitch, bits: Any) -> Any:
    return uniform(bits, TEAM_SIZE, 2)


def chase(pitch: Pitch, bits: Any) -> Any:
    """Everyone drives straight at the ball."""
    return _drive(pitch, TEAM, pitch.ball.position, braking=False)


def play_positions(pitch: Pitch, bits: Any) -> Any:
    """Robot 0 keeps goal. The better placed of the others attacks, and its partner waits behind."""
    return jnp.concatenate([_keep_goal(pitch), _attack(pitch)])


def _keep_goal(pitch: Pitch) -> Any:
    ball, keeper = pitch.ball, pitch.position[KEEPER]
    seconds = jnp.clip(
        (ball.position.x - KEEPER_LINE) / jnp.maximum(-ball.velocity.x, 0.01), 0, KEEPER_FORESIGHT
    )
    crossing = jnp.clip(ball.position.y + times(ball.velocity.y, seconds), -KEEPER_RANGE, KEEPER_RANGE)
    clearing = ((ball.position - keeper).length() < CLEARING_DISTANCE) & (ball.position.x > keeper.x)
    return _drive(pitch, KEEPER, where(clearing, ball.position, Vector(KEEPER_LINE, crossing)), ~clearing)


def _attack(pitch: Pitch) -> Any:
    robots = pitch.position[ATTACKERS]
    seconds = jnp.minimum(LEAD_PER_METRE * (pitch.ball.position - robots).length(), MAX_LEAD)
    ball = pitch.ball.position + pitch.ball.velocity * seconds
    shot = (TARGET - ball).unit()
    # A robot that is off the line of the shot makes for a point behind the ball, and one in front goes round.
    place = once((robots - ball).along(shot))
    run_up = jnp.minimum(times(RUN_UP_SLOPE, abs(place.y)) + jnp.maximum(place.x, 0), MAX_RUN_UP)
    detour = jnp.where(place.x > 0, DETOUR * sign(place.y), 0)
    approach = ball - shot * run_up + shot.left() * detour
    effort = place.length() + jnp.maximum(place.x, 0)
    leads = jnp.stack([effort[0] <= effort[1], effort[0] > effort[1]])
    support = Vector(jnp.maximum(ball.x - SUPPORT_DEPTH, SUPPORT_LINE), times(SUPPORT_WIDTH, ball.y))
    return _drive(pitch, ATTACKERS, where(leads, approach, support), ~leads)


def _drive(pitch: Pitch, robots: slice, target: Vector, braking: Any) -> Any:
    offset = target - pitch.position[robots]
    pace = jnp.where(braking, jnp.minimum(offset.length() / BRAKING_DISTANCE, 1), 1)
    return steer(pitch, robots, offset.unit(), pace)


BOTS = {
    "bots": Bot(play_positions),
    "bots:chaser": Bot(chase),
    "random": Bot(twitch),
    "stationary": Bot(stand),
}
