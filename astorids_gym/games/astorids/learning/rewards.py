"""What a ship is paid for."""

from functools import lru_cache
from typing import Annotated

import msgspec
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import kernel
from astorids_gym.core.records import record_type
from astorids_gym.games.astorids.events import Events

Weight = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class Rewards(msgspec.Struct, frozen=True, kw_only=True):
    """Each weight is added once for each such event, so a penalty is negative."""

    kill: Weight = 0.5
    death: Weight = -0.5
    hit: Weight = 0.25
    hit_taken: Weight = -0.25
    friendly_fire: Weight = -0.3  # to the shooter
    crash: Weight = -0.4  # on top of the death
    zone: Weight = 0.7  # to every ship, for each zone point of its team less each of the enemy's
    win: Weight = 1.0  # to every ship; a loss costs as much
    team_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.3  # how much of a ship's own pay is pooled


def reward(events: Events, side: int, weights: Rewards) -> Array:
    count, ships = events.by_ship.shape
    paid = np.empty((count, ships // 2), np.float32)
    _reward(events.by_ship, events.zone_points, side, _as_record(weights), paid)
    return paid


@lru_cache(maxsize=16)
def _as_record(weights: Rewards) -> Array:
    return np.array([msgspec.structs.astuple(weights)], RECORD)


RECORD = record_type([(name, "d") for name in Rewards.__struct_fields__])


@kernel
def _reward(by_ship: Array, zone_points: Array, team: int, record: Array, paid: Array) -> None:
    weights, size = record[0], paid.shape[1]
    for index in range(len(paid)):
        pooled = weights.zone * (zone_points[index, team] - zone_points[index, 1 - team])
        for seat in range(size):
            did = by_ship[index, team * size + seat]
            own = (
                weights.kill * did.kills
                + weights.death * did.deaths
                + weights.hit * did.hits_dealt
                + weights.hit_taken * did.hits_taken
                + weights.friendly_fire * did.team_hits
                + weights.crash * did.crashes
            )
            paid[index, seat] = (1 - weights.team_share) * own
            pooled += weights.team_share * own / size
        for seat in range(size):
            paid[index, seat] += pooled
