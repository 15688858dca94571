"""The hand-coded opponents. Each reads only its own observation."""

import math
from dataclasses import dataclass

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.core.records import Record, record_type
from astorids_gym.core.stream import absorb, uniform
from astorids_gym.games.sumo.constants import (
    DODGER_AIM,
    DODGER_EDGE,
    DODGER_REACH,
    SHORTEST,
    STEERING_GAIN,
    WANDER_STEPS,
)
from astorids_gym.games.sumo.records import THRUST, TURN, View
from astorids_gym.games.sumo.rules import clip, length

WANDERER, CHARGER, DODGER, IDLE = range(4)
WHIM = record_type([("stream", "Q"), ("until", "q"), ("thrust", "d"), ("turn", "d")])


@dataclass(frozen=True)
class Bot:
    style: int
    version: str = "1"

    def start(self, view: View) -> Array:
        whims = np.zeros(len(view.step), WHIM)
        _seed(view.observation, view.side, whims)
        return whims

    def act(self, memory: Array, view: View) -> tuple[Array, Array]:
        actions = np.zeros((len(view.step), 1, 2))
        _act(self.style, view.step, view.observation, memory, actions)
        return memory, actions


SPECS = ("bots:wanderer", "bots:charger", "bots:dodger")  # by style
BOTS = {spec: Bot(style) for style, spec in enumerate(SPECS)}
BOTS |= {"idle": Bot(IDLE), "bots": Bot(CHARGER), "L0": Bot(WANDERER), "L1": Bot(CHARGER)}


@compiled
def wander(whim: Record, step: int) -> tuple[float, float]:
    if step >= whim.until:
        whim.until = step + WANDER_STEPS
        whim.thrust, whim.turn = uniform(whim, -1.0, 1.0), uniform(whim, -1.0, 1.0)
    return whim.thrust, whim.turn


@compiled
def dodge(seen: Array) -> tuple[float, float]:
    """Keep off the edge, step out of a charge towards the centre, and otherwise attack."""
    ahead, left, centre_ahead, centre_left = seen[0], seen[1], seen[9], seen[10]
    if seen[11] > DODGER_EDGE:
        return head_for(centre_ahead, centre_left)
    gap = length(ahead, left)
    if gap < DODGER_REACH and -(ahead * seen[4] + left * seen[5]) > DODGER_AIM * gap:
        way = 1.0 if ahead * centre_left - left * centre_ahead >= 0 else -1.0
        return head_for(-way * left, way * ahead)
    return head_for(ahead, left)


@compiled
def head_for(ahead: float, left: float) -> tuple[float, float]:
    thrust = max(0.0, ahead / max(length(ahead, left), SHORTEST))
    return thrust, clip(STEERING_GAIN * math.atan2(left, ahead))


@kernel
def _seed(observations: Array, side: int, whims: Array) -> None:
    for index in range(len(whims)):
        absorb(whims[index], float(side))
        absorb(whims[index], observations[index, 0])


@kernel
def _act(style: int, steps: Array, observations: Array, whims: Array, actions: Array) -> None:
    for index in range(min(len(whims), len(actions))):
        seen, command = observations[index], (0.0, 0.0)
        if style == WANDERER:
            command = wander(whims[index], steps[index])
        elif style == CHARGER:
            command = head_for(seen[0], seen[1])
        elif style == DODGER:
            command = dodge(seen)
        actions[index, 0, THRUST], actions[index, 0, TURN] = command
