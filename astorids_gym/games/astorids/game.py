"""Astorids under the game contract."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from astorids_gym.core.game import Array, Status
from astorids_gym.games.astorids import batch
from astorids_gym.games.astorids.artist import Artist
from astorids_gym.games.astorids.bodies import SIDES
from astorids_gym.games.astorids.bots import BOTS
from astorids_gym.games.astorids.config import DRAWN, Config
from astorids_gym.games.astorids.events import Events
from astorids_gym.games.astorids.learning import Learning
from astorids_gym.games.astorids.messages import Messages
from astorids_gym.games.astorids.records import CAUSES, View, boards
from astorids_gym.games.astorids.simulation import Simulation


class Astorids:
    """A seat is a ship, and its action is (turn, thrust, fire); thrust and fire are on above 0."""

    name = "astorids"
    sides = SIDES
    rules_version = 1
    settings_type = Config
    drawn = DRAWN
    baselines = ("bots", "bots:fingerfour", "bots:pincer", "rookie", "veteran", "champion")
    bots = BOTS
    messages = Messages()
    artist = Artist()
    learning = Learning()

    @property
    def players(self) -> dict[str, str]:
        return {"planner": "astorids_gym.games.astorids.planner:Planner"}

    def settings(self, seed: int, fixed: bool, overrides: Mapping[str, Any]) -> Config:
        return Config.competitive(**overrides) if fixed else Config.drawn(seed, **overrides)

    def action_shape(self, settings: Config) -> tuple[int, int]:
        return settings.team_size, 3

    def start(self, settings: Sequence[Config], seeds: Sequence[int]) -> Array:
        return batch.start(settings, seeds)

    def step(self, state: Array, actions: Array) -> tuple[Array, Events]:
        return state, batch.step(state, actions)

    def over(self, state: Array) -> Array:
        return batch.over(state)

    def status(self, state: Array) -> Status:
        return batch.status(state)

    def view(self, state: Array, side: int) -> View:
        return View(state, side)

    def summary(self, state: Array) -> dict[str, Any]:
        board = boards(state)[0]
        losses = [dict(zip(CAUSES, counts, strict=True)) for counts in board.losses.tolist()]
        by_side = {"kills": board.score.tolist(), "points": board.points.tolist(), "deaths": losses}
        named = {name: dict(zip(SIDES, pair, strict=True)) for name, pair in by_side.items()}
        return named | {"eliminated": bool(batch.status(state).terminated[0])}

    def compile(self) -> None:
        config = Config()
        sim, view = Simulation(config), View(self.start([config], [0]), 0)
        sim.step({})
        sim.rollout("blue", np.zeros((1, 1, config.team_size, 3)))
        self.status(view.battles)
        for bot in self.bots.values():
            bot.act(bot.start(view), view)
