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
