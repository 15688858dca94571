"""Robot Sumo: two wheeled robots try to shove each other out of a ring."""

from astorids_gym.games.sumo.player import Player

__all__ = ["Player"]
