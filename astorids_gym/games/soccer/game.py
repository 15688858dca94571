"""Soccer under the game contract."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from astorids_gym.core.game import Array, Status
from astorids_gym.games.soccer import host, rules
from astorids_gym.games.soccer.artist import Artist
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import SIDES, TEAM_SIZE
from astorids_gym.games.soccer.learning import Learning, LearningByRobot
from astorids_gym.games.soccer.messages import WHEELS, Messages
from astorids_gym.games.soccer.rules import State
from astorids_gym.games.soccer.simulation import Simulation
from astorids_gym.games.soccer.traced import Traced, TracedByRobot


class Soccer:
    """A seat is a robot, and its action is (left wheel, right wheel)."""

    name = "soccer"
    sides = SIDES
    rules_version = 1
    settings_type = Config
    drawn: tuple[str, ...] = ()
    baselines = ("random", "bots:chaser", "bots", "champion")
    bots = host.HOST_BOTS
    messages = Messages()
    artist = Artist()
    learning = Learning()
    traced = Traced()
    start = staticmethod(host.start)
    step = staticmethod(host.step)
    view = staticmethod(rules.view)

    @property
    def players(self) -> dict[str, str]:
        return {}

    @cached_property
    def per_seat(self) -> "Soccer":
        return SoccerByRobot()

    def settings(self, seed: int, fixed: bool, overrides: Mapping[str, Any]) -> Config:
        return Config(**overrides)

    def action_shape(self, settings: Config) -> tuple[int, int]:
        return TEAM_SIZE, 2

    def over(self, state: State) -> Array:
        return state.step >= state.max_steps

    def status(self, state: State) -> Status:
        return Status(*map(np.array, host.status(state)))

    def summary(self, state: State) -> dict[str, Any]:
        return {}

    def compile(self) -> None:
        sim = Simulation.from_state(Simulation().state(), Config())
        sim.step({})
        sim.rollout("blue", np.zeros((1, 1, WHEELS)))
        view = self.messages.read_view(sim.state(), sim.config, 0)
        self.learning.observe(view)
        self.per_seat.learning.observe(view)
        self.per_seat.learning.controls(view, np.zeros((1, TEAM_SIZE, 2)))
        for bot in self.bots.values():
            bot.act(bot.start(view), view)


class SoccerByRobot(Soccer):
    learning = LearningByRobot()
    traced = TracedByRobot()
