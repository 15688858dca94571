"""Agents, matches, leagues and ratings."""

from typing import TYPE_CHECKING

from astorids_gym.core.lazy import lazy_names

if TYPE_CHECKING:
    from astorids_gym.competition.league.ratings import rate
    from astorids_gym.competition.match.api import make_agent, run_match
    from astorids_gym.games.astorids.messages import ship_command
    from astorids_gym.games.astorids.player import Player

__all__ = ["Player", "make_agent", "rate", "run_match", "ship_command"]
__getattr__ = lazy_names(
    __name__,
    Player="astorids_gym.games.astorids.player",
    make_agent="astorids_gym.competition.match.api",
    rate="astorids_gym.competition.league.ratings",
    run_match="astorids_gym.competition.match.api",
    ship_command="astorids_gym.games.astorids.messages",
)
