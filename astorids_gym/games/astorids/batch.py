"""The rules applied to a batch of battles, called from Python."""

from collections.abc import Sequence

import numpy as np

from astorids_gym.core.game import Array, Status
from astorids_gym.core.jit import kernel
from astorids_gym.games.astorids import rules
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.events import Events
from astorids_gym.games.astorids.records import (
    SHIP_EVENTS,
    asteroid_room,
    blank_row,
    boards,
    open_battle,
)
from astorids_gym.games.astorids.spawning import begin


def start(configs: Sequence[Config], seeds: Sequence[int]) -> Array:
    rows = [blank_row(config) for config in configs]
    width = max(map(len, rows))
    battles = np.array([row.ljust(width, b"\0") for row in rows], np.uint8)
    boards(battles)["asteroid_room"] = [asteroid_room(config, 0) for config in configs]
    boards(battles)["stream"] = [int(seed) % 2**64 for seed in seeds]
    _begin(battles)
    return battles


def step(battles: Array, actions: Array) -> Events:
    """Play one decision step in place. `actions` has shape (n, 2, team_size, 3)."""
    count, _, team_size, _ = actions.shape
    by_ship, zone_points = np.zeros((count, 2 * team_size), SHIP_EVENTS), np.zeros((count, 2))
    if not _step(battles, np.ascontiguousarray(actions, np.float64), by_ship, zone_points):
        raise ValueError(f"Actions of shape {actions.shape} do not fit these battles.")
    return Events(by_ship, zone_points)


def over(battles: Array) -> Array:
    finished = np.empty(len(battles), np.bool_)
    _over(battles, finished)
    return finished


def status(battles: Array) -> Status:
    count = len(battles)
    eliminated, winner, totals = np.empty(count, np.bool_), np.empty(count, np.int64), np.empty((count, 2))
    _status(battles, eliminated, winner, totals)
    return Status(eliminated, over(battles) & ~eliminated, winner, totals)


@kernel
def _begin(battles: Array) -> None:
    for index in range(len(battles)):
        begin(open_battle(battles[index]))


@kernel
def _step(battles: Array, actions: Array, by_ship: Array, zone_points: Array) -> bool:
    for index in range(len(battles)):
        battle = open_battle(battles[index])
        if actions.shape != (len(battles), 2, battle.config.team_size, 3):
            return False
        rules.play_step(battle, actions[index], by_ship[index], zone_points[index])
    return True


@kernel
def _over(battles: Array, finished: Array) -> None:
    for index in range(len(battles)):
        finished[index] = rules.is_over(open_battle(battles[index]))


@kernel
def _status(battles: Array, eliminated: Array, winner: Array, totals: Array) -> None:
    for index in range(len(battles)):
        battle = open_battle(battles[index])
        eliminated[index] = rules.is_eliminated(battle, 0) or rules.is_eliminated(battle, 1)
        winner[index] = rules.leader(battle)
        totals[index, 0], totals[index, 1] = rules.total(battle, 0), rules.total(battle, 1)
