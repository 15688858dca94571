"""Soccer under the contract for compiled environments and trainers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from astorids_gym.games.soccer import pitch, robot_view, rules
from astorids_gym.games.soccer.bots import BOTS
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import STEP_SECONDS, TEAM_SIZE
from astorids_gym.games.soccer.maths import where


class Rewards(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    goal: float = 1.0  # conceding one costs as much
    ball: float = 0.1  # for each metre that the ball travels toward the rival's end
    crowding: float = -0.02  # for each step with two of the side's robots in one goal area
    win: float = 0.0


def reward(events: rules.Events, side: int, weights: Rewards) -> Any:
    """(..., 1), from NumPy or JAX arrays."""
    gained = weights.goal * events.goal + weights.ball * events.ball_travel
    return ((-gained if side else gained) + weights.crowding * events.crowded[side])[..., None]


def info(state: rules.State, held: Sequence[rules.Events], side: int) -> dict[str, Any]:
    """From NumPy or JAX arrays."""
    return {
        "goal": (1 - 2 * side) * sum(events.goal for events in held),
        "goals_for": state.goals[side].copy(),
        "goals_against": state.goals[1 - side].copy(),
        "clock": state.step * STEP_SECONDS,
    }


def robot_rewards(events: rules.Events, side: int, weights: Rewards) -> Any:
    return reward(events, side, weights).repeat(TEAM_SIZE, axis=-1)


class Traced:
    bots = BOTS
    step = staticmethod(rules.step)
    choose = staticmethod(where)
    status = staticmethod(rules.status)
    view = staticmethod(rules.view)
    observe = staticmethod(pitch.observe)
    controls = staticmethod(robot_view.controls)
    reward = staticmethod(reward)
    info = staticmethod(info)

    def start(self, settings: Config, keys: Any) -> rules.State:
        return rules.start(keys, settings.max_steps, settings.placement == "random")


class TracedByRobot(Traced):
    observe = staticmethod(robot_view.observe)
    reward = staticmethod(robot_rewards)
