"""The pure functions as compiled programs that Python calls a step at a time. Their states are NumPy's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.xla import on_cpu
from astorids_gym.games.soccer import pitch, robot_view, rules
from astorids_gym.games.soccer.bots import BOTS, Bot
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import TEAM_SIZE
from astorids_gym.games.soccer.rules import Events, State, View

_start, status = on_cpu(rules.start), on_cpu(rules.status)
observe, observe_by_robot = on_cpu(pitch.observe), on_cpu(robot_view.observe)
controls = on_cpu(robot_view.controls)
_begin, _act = on_cpu(Bot.start), {spec: on_cpu(bot.act) for spec, bot in BOTS.items()}


def start(settings: Sequence[Config], seeds: Sequence[int]) -> State:
    keys = np.array([divmod(int(seed) % 2**64, 2**32) for seed in seeds], np.uint32)
    max_steps = np.array([config.max_steps for config in settings], np.int32)
    return to_numpy(_start(keys, max_steps, np.array([config.placement == "random" for config in settings])))


def step(state: State, actions: Array) -> tuple[State, Events]:
    table, goals, count, *events = map(np.asarray, _changes(state, actions.astype(np.float32)))
    return State(table, goals, count, *state[3:]), Events(*events)


@on_cpu
def _changes(state: State, actions: Any) -> tuple[Any, ...]:
    state, events = rules.step(state, actions)
    return *state[:3], *events


def choose(mask: Array, chosen: State, otherwise: State) -> State:
    return State(*map(partial(np.where, mask), chosen, otherwise))


def to_numpy(state: State) -> State:
    return State(*map(np.asarray, state))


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
        if self.spec == "stationary":  # the environments' default, so worth a call saved
            return memory, np.zeros((len(memory), TEAM_SIZE, 2), np.float32)
        return memory, np.asarray(_act[self.spec](memory, view)[1])


HOST_BOTS = {spec: HostBot(spec) for spec in BOTS}
