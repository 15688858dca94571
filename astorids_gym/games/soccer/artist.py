"""A match as the frames of its scene."""

import math

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.scene import Scene
from astorids_gym.games.soccer import scenery
from astorids_gym.games.soccer.bodies import BALL_ROWS, POSE_ROWS
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import ROBOTS, SUBSTEPS, TEAM_SIZE
from astorids_gym.games.soccer.rules import Events, State


class SlowMotion:
    substeps = SUBSTEPS

    def between(self, state: State, events: Events) -> list[State]:
        tables = np.stack([state.table] * (SUBSTEPS - 1))
        tables[:, POSE_ROWS] = events.substeps[:-1]
        goals = state.goals - [events.goal > 0, events.goal < 0]
        return [state._replace(table=table, goals=goals) for table in tables]


class Artist:
    slow_motion = SlowMotion()

    def scene(self, settings: Config) -> Scene:
        return scenery.scene(settings)

    def draw(self, state: State, events: Events | None, index: int, frame: Array) -> None:
        table, goals = np.asarray(state.table)[:, index], np.asarray(state.goals)[:, index].tolist()
        numbers, first_id = goals, 8 * sum(goals)  # a new id stops a body from sliding to its kickoff place
        for robot, (x, y, vx, vy, heading, spin, *_) in enumerate(
            table[BALL_ROWS:].reshape(-1, ROBOTS).T.tolist()
        ):
            numbers += [1 + robot // TEAM_SIZE, first_id + robot, x, y, heading, 0, math.hypot(vx, vy), spin]
        x, y, vx, vy = table[:BALL_ROWS].tolist()
        numbers += [scenery.BALL, first_id + 6, x, y, 0, 0, math.hypot(vx, vy)]
        if events is not None and (goal := events.goal[index]):
            x, y = events.substeps[-1, :2, index]
            numbers += [scenery.BALL_IN_NET, first_id + 7, x, y, 0, 1 if goal > 0 else 2]
        frame[: len(numbers)] = numbers
