"""The JSON that agents are sent, and the checking of what they send back."""

import reprlib
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from astorids_gym.core.game import Array
from astorids_gym.core.values import Real, is_finite, read_message
from astorids_gym.games.sumo import constants
from astorids_gym.games.sumo.config import Config
from astorids_gym.games.sumo.constants import MAX_STEPS, OBSERVATION_SIZE
from astorids_gym.games.sumo.player import Senses
from astorids_gym.games.sumo.records import View

COMMANDS = ("thrust", "turn")


class Params(Struct):
    """Friction, masses, lags, noise and delays are hidden, so they are not here."""

    ring_radius: float = constants.RING_RADIUS
    robot_radius: float = constants.ROBOT_RADIUS
    speed_scale: float = constants.SPEED_SCALE
    top_turn_rate: float = constants.TOP_TURN_RATE
    step_seconds: float = constants.STEP_SECONDS
    max_steps: int = MAX_STEPS
    decision_ms: float = Config().decision_ms


class State(Struct):
    """One robot's own observation, after its delay and its noise."""

    step: Annotated[int, Meta(ge=0, le=MAX_STEPS)]
    observation: Annotated[list[Real], Meta(min_length=OBSERVATION_SIZE, max_length=OBSERVATION_SIZE)]


class Action(Struct):
    """Each is limited to the range from -1 to 1. A positive turn is to the left."""

    thrust: float = 0.0
    turn: float = 0.0


class Messages:
    same_for_both_sides = False

    @property
    def types(self) -> dict[str, Any]:
        return {"params": Params, "state": State, "action": Action}

    def write_params(self, settings: Config) -> dict[str, Any]:
        return msgspec.structs.asdict(Params(decision_ms=settings.decision_ms))

    def read_params(self, params: Mapping[str, Any]) -> Config:
        """All that an agent can assume is the nominal physics."""
        return Config(decision_ms=read_message(params, Params, "Sumo params").decision_ms)

    def write_view(self, view: View) -> State:
        return State(int(view.step[0]), view.observation[0].tolist())

    def read_view(self, message: object, settings: Config, side: int) -> View:
        state = read_message(message, State, "Sumo state")
        return View(np.array([state.step], np.int64), np.array([state.observation]), side)

    def write_action(self, action: Array, side: int) -> dict[str, Any]:
        return dict(zip(COMMANDS, action[0].tolist(), strict=True))

    def read_action(self, message: object, side: int, action: Array) -> list[str]:
        if not isinstance(message, dict) or (message.keys() - {"debug"} and not message.keys() & COMMANDS):
            return [f'an action must be an object with "thrust" and "turn", not {reprlib.repr(message)}']
        rejections = []
        for index, name in enumerate(COMMANDS):
            value = message.get(name, 0.0)
            if is_finite(value):
                action[0, index] = min(1, max(-1, value))
            else:
                rejections.append(f"{name} must be a finite number, not {reprlib.repr(value)}")
        return rejections

    def rare_views(self, message: dict[str, Any], side: int) -> dict[str, dict[str, Any]]:
        opening = Senses(*message["observation"])
        rare = {
            "At the very centre": opening._replace(centre_ahead=0.0, centre_left=0.0, from_centre=0.0),
            "Noise past the true range": opening._replace(
                rival_facing_ahead=-1.3, from_centre=-0.1, rival_from_centre=1.2, time_left=-0.1
            ),
        }
        return {name: message | {"observation": list(senses)} for name, senses in rare.items()}
