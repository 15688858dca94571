"""The scripted opponents. Each is a style of one kernel, so that rollouts can call any of them."""

from dataclasses import dataclass

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.core.records import record_type
from astorids_gym.core.stream import absorb, chance, uniform
from astorids_gym.games.astorids.bots.ace import GHOST, fly_ace
from astorids_gym.games.astorids.bots.formations import FORMATIONS, Layout, formation_course, lay_out
from astorids_gym.games.astorids.bots.piloting import dodge, find_quarry, has_shot, steer
from astorids_gym.games.astorids.bots.solo import SOLO_STYLES, solo_course
from astorids_gym.games.astorids.records import (
    FIRE,
    THRUST,
    TURN,
    Battle,
    View,
    open_battle,
)

PILOT = record_type([("stream", "Q"), ("life", "q"), ("preferred_range", "d"), *GHOST])
SPECS = ("bots", *(f"bots:{name}" for name in (*SOLO_STYLES[1:], *FORMATIONS, "ace")), "idle", "random")
FIRST_FORMATION = len(SOLO_STYLES)
ACE, RANDOM = SPECS.index("bots:ace"), SPECS.index("random")
VERSIONS: dict[str, int] = {}  # by spec, for the bots whose play has changed since version 1


@dataclass(frozen=True)
class Bot:
    style: int
    version: str

    def start(self, view: View) -> Array:
        pilots = np.zeros((len(view.battles), team_size(view.battles)), PILOT)
        _seed(view.battles, view.side, pilots)
        return pilots

    def act(self, memory: Array, view: View) -> tuple[Array, Array]:
        commands = np.empty((*memory.shape, 3))
        _act(view.battles, view.side, self.style, memory, commands)
        return memory, commands


BOTS = {spec: Bot(style, str(VERSIONS.get(spec, 1))) for style, spec in enumerate(SPECS)}


@compiled
def command_team(battle: Battle, team: int, style: int, pilots: Array, commands: Array) -> None:
    """Write a row of `commands` for each of the team's ships."""
    if style < ACE:
        fly_style(battle, team, style, pilots, commands)
        return
    for seat, pilot in enumerate(pilots):
        ship = battle.ships[team * len(pilots) + seat]
        turn, thrust, fire = 0.0, False, False
        if style == ACE and ship.alive:
            turn, thrust, fire = fly_ace(battle, ship, pilot)
        elif style == RANDOM:
            turn, thrust, fire = uniform(pilot, -1.0, 1.0), chance(pilot, 0.5), chance(pilot, 0.3)
        commands[seat, TURN], commands[seat, THRUST], commands[seat, FIRE] = turn, thrust, fire


@compiled
def fly_style(battle: Battle, team: int, style: int, pilots: Array, commands: Array) -> None:
    row = style - FIRST_FORMATION
    layout = lay_out(battle, team, row) if row >= 0 else Layout(0.0, 0.0, 0.0, 0.0, False, False)
    for seat, pilot in enumerate(pilots):
        ship = battle.ships[team * len(pilots) + seat]
        turn, thrust, fire = 0.0, False, False
        if ship.alive:
            if pilot.life <= ship.deaths:
                pilot.life, pilot.preferred_range = ship.deaths + 1, uniform(pilot, 140.0, 260.0)
            quarry = find_quarry(battle, ship)
            if row >= 0:
                course = formation_course(battle, ship, quarry, row, layout)
            else:
                course = solo_course(battle, ship, quarry, style, pilot.preferred_range)
            turn, thrust = steer(ship, dodge(battle, ship, course))
            fire = has_shot(battle.config, ship, quarry)
        commands[seat, TURN], commands[seat, THRUST], commands[seat, FIRE] = turn, thrust, fire


@kernel
def team_size(battles: Array) -> int:
    return open_battle(battles[0]).config.team_size


@kernel
def _seed(battles: Array, team: int, pilots: Array) -> None:
    for index in range(len(battles)):
        for seat, pilot in enumerate(pilots[index]):
            absorb(pilot, float(2 * seat + team))
            for ship in open_battle(battles[index]).ships:
                absorb(pilot, ship.x)


@kernel
def _act(battles: Array, team: int, style: int, pilots: Array, commands: Array) -> None:
    for index in range(len(battles)):
        command_team(open_battle(battles[index]), team, style, pilots[index], commands[index])
