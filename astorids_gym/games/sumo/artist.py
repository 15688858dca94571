"""A bout as the frames of its scene."""

import math

from astorids_gym.core.game import Array
from astorids_gym.core.scene import Scene
from astorids_gym.games.sumo import scenery
from astorids_gym.games.sumo.config import Config
from astorids_gym.games.sumo.constants import RING_RADIUS
from astorids_gym.games.sumo.records import Bouts, Events


class Artist:
    def scene(self, settings: Config) -> Scene:
        return scenery.scene(settings)

    def draw(self, state: Bouts, events: Events | None, index: int, frame: Array) -> None:
        bumped = events is not None and events.impact[index] > scenery.BUMP_NEWTONS
        ring_outs, bodies = [0, 0], []
        for side, robot in enumerate(state.robots[index].tolist()):
            x, y, vx, vy, cos, sin, thrust, turn, distance, *_ = robot
            ring_outs[1 - side] = distance > RING_RADIUS
            moment = scenery.PUSHED_OUT if ring_outs[1 - side] else scenery.BUMPED if bumped else 0
            bodies += [side + 1, side, x, y, math.atan2(sin, cos), moment]
            bodies += [math.hypot(vx, vy), distance, thrust, turn]
        frame[:] = ring_outs + bodies
