"""The pure functions as compiled programs that Python calls a step at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.xla import on_cpu
from astorids_gym.games.soccer import pitch, robot_view, rules
from astorids_gym.games.soccer.bots import BOTS, Bot
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.maths import where
from astorids_gym.games.soccer.rules import Events, State, View

_start, _step = on_cpu(rules.start), on_cpu(rules.step)
choose, status, observe = on_cpu(where), on_cpu(rules.status), on_cpu(pitch.observe)
observe_by_robot, controls = on_cpu(robot_view.observe), on_cpu(robot_view.controls)
_begin, _act = on_cpu(Bot.start), {spec: on_cpu(bot.act) for spec, bot in BOTS.items()}


def start(settings: Sequence[Config], seeds: Sequence[int]) -> State:
    keys = np.array([divmod(int(seed) % 2**64, 2**32) for seed in seeds], np.uint32)
    max_steps = np.array([config.max_steps for config in settings], np.int32)
    return _start(keys, max_steps, np.array([config.placement == "random" for config in settings]))


def step(state: State, actions: Array) -> tuple[State, Events]:
    state, (goal, travel, crowded, substeps) = _step(state, actions.astype(np.float32))
    return state, Events(np.asarray(goal), np.asarray(travel), np.asarray(crowded), substeps)


def to_numpy(tree: Any) -> Any:
    return jax.tree.map(np.asarray, tree)


@dataclass(frozen=True)
class HostBot:
    """It holds only a spec, so that it can be sent to another process."""

    spec: str

    @property
    def version(self) -> str:
        return BOTS[self.spec].version

    def start(self, view: View) -> Array:
        return np.array(_begin(view))

    def act(self, memory: Array, view: View) -> tuple[Array, Array]:
        return memory, np.asarray(_act[self.spec](memory, view)[1])


HOST_BOTS = {spec: HostBot(spec) for spec in BOTS}
