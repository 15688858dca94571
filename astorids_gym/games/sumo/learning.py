"""Sumo under the learning contract."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.learning import OBSERVATION_LIMIT
from astorids_gym.games.sumo import batch
from astorids_gym.games.sumo.bots import SPECS
from astorids_gym.games.sumo.config import Config
from astorids_gym.games.sumo.constants import OBSERVATION_SIZE
from astorids_gym.games.sumo.records import Bouts, Events, View


class Rewards(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    win: float = 1.0
    ground: float = 1.0  # for each ring radius by which the robot gets nearer the centre than its rival
    pressure: float = 0.0  # for each ring radius by which the rival's farthest from the centre grows


class Learning:
    observation_version = 1
    observation_size = OBSERVATION_SIZE
    entities: tuple[tuple[int, int], ...] = ()
    choices: tuple[int, ...] = ()
    repeat = 1
    rewards_type = Rewards
    examiners: tuple[str, ...] = SPECS
    trained = Path(__file__).with_name("trained")

    def observe(self, view: View) -> Array:
        observations = view.observation.astype(np.float32)
        return observations.clip(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, out=observations)[:, None]

    def controls(self, view: View, choices: Array) -> Array:
        raise ValueError("Sumo has no menus: a network gives the thrust and the turn themselves.")

    def reward(self, events: Events, side: int, weights: Rewards) -> Array:
        ground = (-weights.ground if side else weights.ground) * events.ground_gained
        return (ground + weights.pressure * events.strayed[:, 1 - side])[:, None]

    def restart(self, state: Bouts, mask: Array, settings: Sequence[Config], seeds: Sequence[int]) -> Bouts:
        for old, new in zip(state, batch.start(settings, seeds), strict=True):
            old[mask] = new
        return state
