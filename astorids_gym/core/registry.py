"""Games register under an entry-point group, so a game can live in another package."""

from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from astorids_gym.core.errors import unknown

if TYPE_CHECKING:
    from astorids_gym.core.game import Game

GROUP = "astorids_gym.games"
DEFAULT_GAME = "astorids"


@cache
def load_game(name: str = DEFAULT_GAME) -> "Game":
    games = entry_points(group=GROUP)
    if name.lower() not in games.names:
        raise unknown("game", name, sorted(games.names))
    return games[name.lower()].load()()


def games_behind(kind: type) -> list[str]:
    """The games in whose own packages this class, or one of its bases, is defined."""
    packages = {base.__module__.rpartition(".")[0] for base in kind.__mro__} - {""}
    return [game for game, package in _packages().items() if package in packages]


@cache
def _packages() -> dict[str, str]:
    return {game.name: game.module.rpartition(".")[0] for game in entry_points(group=GROUP)}
