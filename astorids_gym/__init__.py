"""Astorids: an AI competition that runs from a GitHub repository."""

from typing import TYPE_CHECKING

from astorids_gym.core.lazy import lazy_names

if TYPE_CHECKING:
    from astorids_gym.games.astorids.config import Config
    from astorids_gym.games.astorids.simulation import Simulation

__all__ = ["Config", "Simulation"]
__getattr__ = lazy_names(
    __name__,
    Config="astorids_gym.games.astorids.config",
    Simulation="astorids_gym.games.astorids.simulation",
)
