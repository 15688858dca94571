"""Sumo under the game contract."""

from collections.abc import Mapping, Sequence
from typing import Any

from astorids_gym.core.game import Array, Status
from astorids_gym.games.sumo import batch
from astorids_gym.games.sumo.artist import Artist
from astorids_gym.games.sumo.bots import BOTS, SPECS
from astorids_gym.games.sumo.config import DRAWN, Config
from astorids_gym.games.sumo.constants import OBSERVATION_SIZE, SIDES
from astorids_gym.games.sumo.curriculum import CURRICULUM
from astorids_gym.games.sumo.learning import Learning
from astorids_gym.games.sumo.messages import Messages
from astorids_gym.games.sumo.records import Bouts, Events, View


class Sumo:
    """A side has one seat, whose action is (thrust, turn)."""

    name = "sumo"
    sides = SIDES
    rules_version = 1
    settings_type = Config
    drawn = DRAWN
    baselines = SPECS
    bots = BOTS
    messages = Messages()
    artist = Artist()
    learning = Learning()
    curriculum = CURRICULUM

    @property
    def players(self) -> dict[str, str]:
        return {}

    def settings(self, seed: int, fixed: bool, overrides: Mapping[str, Any]) -> Config:
        return Config.under(seed=seed, **{"condition": "normal" if fixed else "random", **overrides})

    def action_shape(self, settings: Config) -> tuple[int, int]:
        return 1, 2

    def start(self, settings: Sequence[Config], seeds: Sequence[int]) -> Bouts:
        return batch.start(settings, seeds)

    def step(self, state: Bouts, actions: Array) -> tuple[Bouts, Events]:
        return state, batch.step(state, actions)

    def over(self, state: Bouts) -> Array:
        return state.referees["over"].copy()

    def status(self, state: Bouts) -> Status:
        return batch.status(state)

    def view(self, state: Bouts, side: int) -> View:
        return View(state.referees["step"], state.sensed[:, side], side)

    def summary(self, state: Bouts) -> dict[str, Any]:
        return {"distance": dict(zip(SIDES, state.robots["distance"][0].tolist(), strict=True))}

    def compile(self) -> None:
        view = self.messages.read_view({"step": 0, "observation": [0.0] * OBSERVATION_SIZE}, Config(), 0)
        bot = self.bots["bots"]
        bot.act(bot.start(view), view)
