"""The menus that a network chooses from: a turn, the throttle and the trigger.

A choice is held for several steps, which is too coarse to aim by hand. So a ship may also track an enemy,
home on the zone, and fire when lined up. What is learned is when to, which takes far fewer samples.
"""

import math

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.games.astorids.bots.piloting import NOBODY, direction, to_zone
from astorids_gym.games.astorids.bots.sights import next_shot, turn_toward, victim_of_shot
from astorids_gym.games.astorids.learning.ranking import RANKED, rank_targets
from astorids_gym.games.astorids.records import FIRE, THRUST, TURN, Battle, Record, View, open_battle

STRAIGHT, LEFT, RIGHT, TRACK_FIRST, TRACK_SECOND, HOME = range(6)
HOLD, FIRE_NOW, FIRE_WHEN_LINED_UP = range(3)
MENUS = (6, 2, 3)
LINED_UP = 0.8  # in ship radii


def controls(view: View, choices: Array) -> Array:
    actions = np.empty(choices.shape)
    if not _controls(view.battles, view.side, np.ascontiguousarray(choices), actions, np.empty(2, RANKED)):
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
            ship, choice = battle.ships[team * size + seat], choices[index, seat]
            for menu in range(len(MENUS)):
                if not 0 <= choice[menu] < MENUS[menu]:
                    return False
            turn = steer(battle, ship, choice[TURN], ranking) if ship.alive else 0.0
            fire = choice[FIRE] == FIRE_NOW
            if choice[FIRE] == FIRE_WHEN_LINED_UP and ship.alive:
                fire = victim_of_shot(battle, ship, turn, LINED_UP)[0] != NOBODY
            action = actions[index, seat]
            action[TURN], action[THRUST], action[FIRE] = turn, choice[THRUST], fire
    return True


@compiled
def steer(battle: Battle, ship: Record, choice: int, ranking: Array) -> float:
    config = battle.config
    if choice < TRACK_FIRST:
        return (0.0, -1.0, 1.0)[choice]
    if choice == HOME:
        dx, dy = way_home(config, ship)
        heading = direction(dx, dy)
    else:
        rank_targets(battle, ship, math.cos(ship.angle), math.sin(ship.angle), ranking)
        target = ranking[choice - TRACK_FIRST].index
        if target == NOBODY:
            return 0.0
        heading = ship.angle + next_shot(config, ship, battle.ships[target]).error
    return turn_toward(config, ship, heading, config.dt * config.frame_skip)


@compiled
def way_home(config: Record, ship: Record) -> tuple[float, float]:
    """The offset to the zone's centre from where the ship is drifting to."""
    dx, dy = to_zone(config, ship)
    seconds = 0.5 if config.flight else 1.0
    return dx - seconds * ship.vx, dy - seconds * ship.vy
