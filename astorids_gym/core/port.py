"""A copy of a game in JavaScript, for a page that plays with no server.

A port registers under its game's name in its own entry-point group, so listing ports loads no other game.
Its script defines `makeGame(constants)`, which gives an object for single matches with one seat a side:

    start(settings) -> state        step(state, actions)        state.over, and then state.winner
    observe(state, side) -> array   frame(state) -> array       bots[spec]() -> (observation, step) -> action

`observe` is what a network reads, and `frame` is a frame of the game's scene.
"""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from astorids_gym.core.game import Json, Settings

GROUP = "astorids_gym.ports"


class Port(Protocol):
    title: str
    summary: str  # a sentence for someone who has never seen the game
    script: Path

    def constants(self) -> Json: ...

    def settings(self, settings: Settings) -> Json:
        """What the script's `start` takes."""


def ported_games() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def load_port(game: str) -> Port:
    return entry_points(group=GROUP)[game].load()()
