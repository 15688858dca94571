"""The menus that a network chooses from: a turn, the throttle and the trigger.

Besides five fixed turns, a ship may track either of its first two enemies, as a gunsight would.
Learning to aim is then learning when to, which takes far fewer samples.
"""

import math

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.games.astorids.bots.piloting import NOBODY
from astorids_gym.games.astorids.bots.sights import next_shot, turn_toward
from astorids_gym.games.astorids.learning.ranking import RANKED, rank_targets
from astorids_gym.games.astorids.records import FIRE, THRUST, TURN, Battle, Record, View, open_battle

TURNS = (0.0, -1.0, -0.3, 0.3, 1.0)
TRACKED = 2
MENUS = (len(TURNS) + TRACKED, 2, 2)


def controls(view: View, choices: Array) -> Array:
    actions = np.empty(choices.shape)
    if not _controls(
        view.battles, view.side, np.ascontiguousarray(choices), actions, np.empty(TRACKED, RANKED)
    ):
        raise ValueError(f"Each ship of each battle chooses from menus of {MENUS} items, counting from 0.")
    return actions


@kernel
def _controls(battles: Array, team: int, choices: Array, actions: Array, ranking: Array) -> bool:
    for index in range(len(battles)):
        battle = open_battle(battles[index])
        size = battle.config.team_size
        if choices.shape != (len(battles), size, len(MENUS)):
            return False
        for seat in range(size):
            ship, choice, action = (
                battle.ships[team * size + seat],
                choices[index, seat],
                actions[index, seat],
            )
            turn = choice[TURN]
            if not (0 <= turn < MENUS[TURN] and 0 <= choice[THRUST] <= 1 and 0 <= choice[FIRE] <= 1):
                return False
            action[TURN] = (
                TURNS[turn] if turn < len(TURNS) else track(battle, ship, turn - len(TURNS), ranking)
            )
            action[THRUST], action[FIRE] = choice[THRUST], choice[FIRE]
    return True


@compiled
def track(battle: Battle, ship: Record, place: int, ranking: Array) -> float:
    """The turn that brings the nose onto the lead of an enemy, by its place in the observation."""
    config = battle.config
    rank_targets(battle, ship, math.cos(ship.angle), math.sin(ship.angle), ranking)
    if ranking[place].index == NOBODY:
        return 0.0
    heading = ship.angle + next_shot(config, ship, battle.ships[ranking[place].index]).error
    return turn_toward(config, ship, heading, config.dt * config.frame_skip)
