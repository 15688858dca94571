"""Robot soccer: two teams of three wheeled robots push a golf ball around a walled table."""

from astorids_gym.core.extras import needs_extra

with needs_extra("soccer"):
    from astorids_gym.games.soccer.config import Config
    from astorids_gym.games.soccer.player import Player
    from astorids_gym.games.soccer.simulation import Simulation

__all__ = ["Config", "Player", "Simulation"]
