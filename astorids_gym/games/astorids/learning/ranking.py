"""Picking the few things that matter most to a ship, without allocating."""

import math

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled
from astorids_gym.core.records import record_type
from astorids_gym.games.astorids.bots.piloting import NOBODY
from astorids_gym.games.astorids.geometry import length, offset
from astorids_gym.games.astorids.records import Battle, Record

RANKED = record_type([("key", "d"), ("index", "q")])


@compiled
def clear(ranking: Array) -> None:
    for place in ranking:
        place.key, place.index = math.inf, NOBODY


@compiled
def rank(ranking: Array, key: float, index: int) -> None:
    """Keep the indexes with the lowest keys, lowest first."""
    if key < ranking[-1].key:
        at = len(ranking) - 1
        while at > 0 and key < ranking[at - 1].key:
            ranking[at] = ranking[at - 1]
            at -= 1
        ranking[at].key, ranking[at].index = key, index


@compiled
def rank_targets(battle: Battle, ship: Record, nose_x: float, nose_y: float, ranking: Array) -> None:
    """Enemies by nearness, counting those ahead as nearer and those under protection as farther."""
    size = battle.config.team_size
    clear(ranking)
    for enemy in battle.ships[(1 - ship.team) * size :][:size]:
        if enemy.alive:
            dx, dy = offset(battle.config, ship, enemy)
            ahead = dx * nose_x + dy * nose_y
            rank(ranking, length(dx, dy) - 0.3 * ahead + 100 * max(enemy.invuln - 0.3, 0.0), enemy.id)
