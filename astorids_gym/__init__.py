"""Astorids: an AI competition that runs from a GitHub repository."""

from typing import TYPE_CHECKING

from astorids_gym.core.lazy import lazy_names
from astorids_gym.envs.registration import register_environments

if TYPE_CHECKING:
    from astorids_gym.envs.parallel import parallel_env
    from astorids_gym.games.astorids.config import Config
    from astorids_gym.games.astorids.simulation import Simulation

__all__ = ["Config", "Simulation", "parallel_env"]
__getattr__ = lazy_names(
    __name__,
    Config="astorids_gym.games.astorids.config",
    Simulation="astorids_gym.games.astorids.simulation",
    parallel_env="astorids_gym.envs.parallel",
)

register_environments({"Astorids-v0": "astorids", "Sumo-v0": "sumo", "VSSS-v0": "soccer"})
