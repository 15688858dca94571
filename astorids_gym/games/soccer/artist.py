"""A match as the frames of its scene."""

import math
from operator import itemgetter
from typing import Any

import jax
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.scene import Scene
from astorids_gym.games.soccer import scenery
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import SUBSTEPS, TEAM_SIZE
from astorids_gym.games.soccer.host import to_numpy
from astorids_gym.games.soccer.rules import Events, State


class SlowMotion:
    substeps = SUBSTEPS

    def between(self, state: State, events: Events) -> list[State]:
        goals = np.asarray(state.goals) - [events.goal > 0, events.goal < 0]
        substeps = to_numpy(events.substeps)
        return [
            state._replace(bodies=jax.tree.map(itemgetter(at), substeps), goals=goals)
            for at in range(SUBSTEPS - 1)
        ]


class Artist:
    slow_motion = SlowMotion()

    def scene(self, settings: Config) -> Scene:
        return scenery.scene(settings)

    def draw(self, state: State, events: Events | None, index: int, frame: Array) -> None:
        def read(*arrays: Array) -> list[Any]:
            return [np.asarray(array)[..., index].tolist() for array in arrays]

        (position, velocity), robots = state.bodies
        goals, *ball = read(state.goals, position.x, position.y, velocity.x, velocity.y)
        kickoff, numbers = sum(goals), goals.copy()  # a new id stops a body from sliding to its new place
        columns = read(
            robots.position.x,
            robots.position.y,
            robots.heading,
            robots.velocity.x,
            robots.velocity.y,
            robots.spin,
        )
        for robot, (x, y, heading, vx, vy, spin) in enumerate(zip(*columns, strict=True)):
            numbers += [
                1 + robot // TEAM_SIZE,
                8 * kickoff + robot,
                x,
                y,
                heading,
                0,
                math.hypot(vx, vy),
                spin,
            ]
        numbers += [scenery.BALL, 8 * kickoff + 6, ball[0], ball[1], 0, 0, math.hypot(ball[2], ball[3])]
        if events is not None and (goal := events.goal[index]):
            net = events.substeps.ball.position
            (*_, x), (*_, y) = read(net.x, net.y)
            numbers += [scenery.BALL_IN_NET, 8 * kickoff + 7, x, y, 0, 1 if goal > 0 else 2]
        frame[: len(numbers)] = numbers
