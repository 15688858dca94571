"""Many plans played from one position. They go through one program of a fixed size, which is compiled
before a match, so that no rollout waits for the compiler."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.xla import on_cpu
from astorids_gym.games.soccer import rules
from astorids_gym.games.soccer.bots import BOTS
from astorids_gym.games.soccer.constants import TEAM_SIZE
from astorids_gym.games.soccer.host import HOST_BOTS, to_numpy
from astorids_gym.games.soccer.rules import State

PLANS_AT_ONCE, STEPS_AT_ONCE = 64, 16


class Outcomes(NamedTuple):
    """A row for each plan. A plan ends at its first goal, with the bodies placed for the kickoff."""

    goal: Array  # 1 if the planner scored, −1 if it conceded, or 0
    steps: Array  # that were played
    ball: Array  # (n, 4) x, y, vx and vy at the end, in the field's frame
    robots: Array  # (n, 6, 3) x, y and heading


def play_plans(match: State, team: int, plans: Array, opponent: str) -> Outcomes:
    """`match` is a batch of one, and `plans` is (n, steps, 6)."""
    count, steps, _ = plans.shape
    memory = HOST_BOTS[opponent].start(rules.view(match, 1 - team))
    copies = jax.tree.map(lambda values: values.repeat(PLANS_AT_ONCE, axis=-1), match)
    padded = np.pad(plans, ((0, -count % PLANS_AT_ONCE), (0, -steps % STEPS_AT_ONCE), (0, 0)))
    rival, parts = list(BOTS).index(opponent), []
    for block in padded.reshape(-1, PLANS_AT_ONCE, *padded.shape[1:]):
        state = copies
        for first in range(0, steps, STEPS_AT_ONCE):
            wheels = block[:, first : first + STEPS_AT_ONCE]
            state = _play(state, wheels, min(steps - first, STEPS_AT_ONCE), team, rival, memory)
        parts.append(_outcomes(match, to_numpy(state), team))
    return Outcomes(*(np.concatenate(field)[:count] for field in zip(*parts, strict=True)))


@on_cpu
def _play(state: State, plans: Any, steps: Any, team: Any, rival: Any, memory: Any) -> State:
    rivals = [partial(bot.act, memory.repeat(PLANS_AT_ONCE)) for bot in BOTS.values()]

    def play_step(step: Any, state: State) -> State:
        own = plans[:, step].reshape(PLANS_AT_ONCE, TEAM_SIZE, 2)
        _, answer = jax.lax.switch(rival, rivals, rules.view(state, 1 - team))
        actions = jnp.where(team, jnp.stack([answer, own], axis=1), jnp.stack([own, answer], axis=1))
        state, events = rules.step(state, actions)
        return state._replace(max_steps=jnp.where(events.goal != 0, state.step, state.max_steps))

    return jax.lax.fori_loop(0, steps, play_step, state)


def _outcomes(before: State, after: State, team: int) -> Outcomes:
    scored, (ball, robots) = after.goals - before.goals, after.bodies
    return Outcomes(
        scored[team] - scored[1 - team],
        after.step - before.step,
        np.array([ball.position.x, ball.position.y, ball.velocity.x, ball.velocity.y]).T,
        np.array([robots.position.x, robots.position.y, robots.heading]).T,
    )
