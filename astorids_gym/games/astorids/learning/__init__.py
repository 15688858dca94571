"""Astorids under the learning contract."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.games.astorids import batch
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.learning import controls, observations, rewards


class Learning:
    observation_version = 1
    observation_size = observations.SIZE
    entities = observations.ENTITIES
    choices: tuple[int, ...] = controls.MENUS
    repeat = 3
    rewards_type = rewards.Rewards
    examiners: tuple[str, ...] = ("bots", "bots:fingerfour", "bots:pincer", "bots:ace")
    trained = Path(__file__).parent.parent / "trained"

    observe = staticmethod(observations.observe)
    controls = staticmethod(controls.controls)
    reward = staticmethod(rewards.reward)

    def restart(self, state: Array, mask: Array, settings: Sequence[Config], seeds: Sequence[int]) -> Array:
        fresh = batch.start(settings, seeds)
        width = max(state.shape[1], fresh.shape[1])
        state = _widened(state, width)
        state[mask] = _widened(fresh, width)
        return state


def _widened(battles: Array, width: int) -> Array:
    """Bullets end a row, so a longer row is the same battle with room for more of them."""
    return battles if battles.shape[1] == width else np.pad(battles, ((0, 0), (0, width - battles.shape[1])))
