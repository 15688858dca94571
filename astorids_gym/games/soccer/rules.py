"""The one transition under every environment, trainer and match: physics, goals, kickoffs and the clock."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from astorids_gym.core.game import DRAW, Status
from astorids_gym.games.soccer.bodies import Bodies
from astorids_gym.games.soccer.chance import absorb
from astorids_gym.games.soccer.constants import AREA_DEPTH, AREA_HALF_WIDTH, HALF_LENGTH, ROBOTS, TEAM_SIZE
from astorids_gym.games.soccer.maths import Vector
from astorids_gym.games.soccer.physics import advance
from astorids_gym.games.soccer.placement import place


class State(NamedTuple):
    """One match, or a batch of them along the last axis of every array."""

    table: Any  # of the bodies
    goals: Any  # (2, ...) blue's and yellow's
    step: Any
    max_steps: Any
    scattered: Any  # whether placement is random
    key: Any  # (2, ...) uint32

    @property
    def bodies(self) -> Bodies:
        return Bodies.of(self.table)


class Events(NamedTuple):
    """One step, as it was before any kickoff that followed."""

    goal: Any  # 1 for blue, −1 for yellow, or 0
    ball_travel: Any  # along +x
    crowded: Any  # (2, ...) whether each side has two robots in one goal area
    substeps: Any  # (4, 20, ...) the poses after each


class View(NamedTuple):
    """All but the random stream, in the field's frame."""

    table: Any
    goals: Any
    step: Any
    side: int


def start(keys: Any, max_steps: Any, scattered: Any) -> State:
    """`keys` is (..., 2) uint32."""
    key = jnp.moveaxis(keys, -1, 0)
    zero = jnp.zeros(key.shape[1:], jnp.int32)
    max_steps, scattered = (zero + max_steps).astype(jnp.int32), jnp.broadcast_to(scattered, zero.shape)
    return State(_place(key, zero, scattered), jnp.stack([zero, zero]), zero, max_steps, scattered, key)


def step(state: State, actions: Any) -> tuple[State, Events]:
    """`actions` is (..., 2 sides, 3 robots, left and right). A finished match stays as it is."""
    wheels = jnp.nan_to_num(actions.astype(jnp.float32).reshape(*state.step.shape, ROBOTS, 2))
    bodies, goal, substeps = advance(state.bodies, jnp.moveaxis(wheels, (-2, -1), (0, 1)))
    playing = state.step < state.max_steps
    goal, count = goal * playing, state.step + playing
    travel = bodies.ball.position.x - state.bodies.ball.position.x
    events = Events(goal, travel * playing, _crowded(bodies.robots.position) & playing, substeps)
    # Goals are rare, so most steps of a small batch can skip the placement.
    table = jax.lax.cond(
        goal.any(),
        lambda table: jnp.where(goal != 0, _place(state.key, count, state.scattered), table),
        lambda table: table,
        jnp.where(playing, bodies.table(), state.table),
    )
    goals = state.goals + jnp.stack([goal > 0, goal < 0])
    return state._replace(table=table, goals=goals, step=count), events


def status(state: State) -> Status:
    """Only the clock ends a match."""
    blue, yellow = state.goals
    winner = jnp.where(blue == yellow, DRAW, (yellow > blue).astype(jnp.int32))
    over = state.step >= state.max_steps
    fields: Any = jnp.zeros_like(over), over, winner, jnp.moveaxis(state.goals, 0, -1)
    return Status(*fields)


def view(state: State, side: int) -> View:
    return View(state.table, state.goals, state.step, side)


def _place(key: Any, step: Any, scattered: Any) -> Any:
    return place(absorb(absorb(absorb(key[0], 0), key[1]), step), scattered).table()


def _crowded(robots: Vector) -> Any:
    inside = (abs(robots.x) >= HALF_LENGTH - AREA_DEPTH) & (abs(robots.y) <= AREA_HALF_WIDTH)

    def by_side(present: Any) -> Any:
        return present.reshape(2, TEAM_SIZE, *present.shape[1:]).sum(axis=1) >= 2

    return by_side(inside & (robots.x > 0)) | by_side(inside & (robots.x < 0))
