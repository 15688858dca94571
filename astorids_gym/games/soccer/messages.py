"""The JSON that agents are sent, and the checking of what they send back."""

import math
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict, astuple

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, side_index
from astorids_gym.core.values import is_finite, read_message
from astorids_gym.games.soccer import constants
from astorids_gym.games.soccer.bodies import BALL_ROWS, Bodies
from astorids_gym.games.soccer.config import MAX_STEPS, Config
from astorids_gym.games.soccer.constants import ROBOTS, SIDES, STEP_SECONDS, TEAM_SIZE
from astorids_gym.games.soccer.rules import View

WHEELS = 2 * TEAM_SIZE

Number = Annotated[float, Meta(ge=-1000, le=1000)]
Count = Annotated[int, Meta(ge=0, le=MAX_STEPS)]


class Params(Config, frozen=True, kw_only=True):
    """The match's settings, and the sizes that never change. In metres and seconds."""

    step_seconds: float = STEP_SECONDS
    field_length: float = 2 * constants.HALF_LENGTH
    field_width: float = 2 * constants.HALF_WIDTH
    goal_width: float = 2 * constants.HALF_MOUTH
    robot_size: float = 2 * constants.ROBOT_HALF_SIDE
    wheel_base: float = constants.WHEEL_BASE
    top_wheel_speed: float = constants.TOP_WHEEL_SPEED
    ball_radius: float = constants.BALL_RADIUS


class Ball(Struct, frozen=True):
    x: Number
    y: Number
    vx: Number
    vy: Number


class Robot(Struct, frozen=True):
    """Its heading is in radians anticlockwise from +x, and its wheels' speeds are in metres a second."""

    id: Annotated[int, Meta(ge=0, lt=ROBOTS)]
    team: Annotated[int, Meta(ge=0, le=1)]
    x: Number
    y: Number
    vx: Number
    vy: Number
    heading: Number
    spin: Number
    left_wheel: Number
    right_wheel: Number


class Score(Struct, frozen=True):
    blue: Count
    yellow: Count


class State(Struct, frozen=True):
    """In the field's frame, where blue attacks +x. Robots 0 to 2 are blue's, and 3 to 5 yellow's."""

    step: Count
    time: float
    score: Score
    ball: Ball
    robots: Annotated[list[Robot], Meta(min_length=ROBOTS, max_length=ROBOTS)]


class Action(Struct):
    """The left and right wheels of the side's first robot, then its second's and third's, from -1 to 1."""

    wheels: Annotated[tuple[float, ...], Meta(min_length=WHEELS, max_length=WHEELS)] = (0.0,) * WHEELS


class Messages:
    same_for_both_sides = True

    @property
    def types(self) -> dict[str, Any]:
        return {"params": Params, "state": State, "action": Action}

    def write_params(self, settings: Config) -> dict[str, Any]:
        return asdict(Params(**asdict(settings)))

    def read_params(self, params: Mapping[str, Any]) -> Config:
        return read_message(params, Config, "soccer params")

    def write_view(self, view: View) -> State:
        table, step = view.table[:, 0], view.step.item()
        rows = table[BALL_ROWS:].reshape(-1, ROBOTS).T.tolist()
        robots = [Robot(index, index // TEAM_SIZE, *row) for index, row in enumerate(rows)]
        score, ball = Score(*view.goals[:, 0].tolist()), Ball(*table[:BALL_ROWS].tolist())
        return State(step, step * STEP_SECONDS, score, ball, robots)

    def read_view(self, message: object, settings: Config, side: int) -> View:
        state = read_message(message, State, "soccer state")
        if [robot.id for robot in state.robots] != list(range(ROBOTS)):
            raise UsageError(
                "This is not a soccer state message: its robots must be in the order of their ids."
            )
        columns = np.transpose([astuple(robot)[2:] for robot in state.robots])
        table = np.concatenate([astuple(state.ball), columns.ravel()], dtype=np.float32)[:, None]
        heading = Bodies.of(table).robots.heading
        if (unwrapped := abs(heading) > math.pi).any():
            heading[unwrapped] = (heading[unwrapped] + math.pi) % math.tau - math.pi
        goals = np.array([[state.score.blue], [state.score.yellow]], np.int32)
        return View(table, goals, np.array([state.step], np.int32), side)

    def write_action(self, action: Array, side: int) -> dict[str, Any]:
        return {"wheels": action.ravel().tolist()}

    def read_action(self, message: object, side: int, action: Array) -> list[str]:
        if not isinstance(message, dict) or ("wheels" not in message and message.keys() - {"debug"}):
            return [f'an action must be an object with "wheels", not {reprlib.repr(message)}']
        wheels = message.get("wheels", Action().wheels)
        if isinstance(wheels, np.ndarray):
            wheels = wheels.tolist()
        if not isinstance(wheels, list | tuple) or len(wheels) != WHEELS:
            return [f"wheels must be one list of {WHEELS} numbers, not {reprlib.repr(wheels)}"]
        rejections = []
        for index, value in enumerate(wheels):
            if is_finite(value):
                action.flat[index] = min(1, max(-1, value))
            else:
                rejections.append(f"wheel {index} must be a finite number, not {reprlib.repr(value)}")
        return rejections

    def rare_views(self, message: dict[str, Any], side: int) -> dict[str, dict[str, Any]]:
        own = message["robots"][side * TEAM_SIZE]
        rare = {
            "The ball exactly at a robot's centre": {"x": own["x"], "y": own["y"]},
            "The ball at rest in a corner": {"x": 0.68, "y": 0.61},
            "The ball in a goal mouth at top speed": {"x": -0.73, "y": 0.0, "vx": -5.0},
        }
        return {name: message | {"ball": message["ball"] | ball} for name, ball in rare.items()}


def team_of(side: str) -> int:
    return side_index(SIDES, side)
