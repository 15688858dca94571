"""The scripted opponents. Each is a style of one kernel, so that rollouts can call any of them."""

from dataclasses import dataclass

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.core.stream import absorb, chance, uniform
from astorids_gym.games.astorids.geometry import clip, distance, lead, normalised
from astorids_gym.games.astorids.records import FIRE, THRUST, TURN, Battle, View, open_battle, record_type

PILOT = record_type([("stream", "Q")])
IDLE, RANDOM, DEFAULT = range(3)


@dataclass(frozen=True)
class Bot:
    style: int
    version: str = "1"

    def start(self, view: View) -> Array:
        pilots = np.zeros((len(view.battles), _team_size(view.battles)), PILOT)
        _seed(view.battles, view.side, pilots)
        return pilots

    def act(self, memory: Array, view: View) -> tuple[Array, Array]:
        commands = np.empty((*memory.shape, 3))
        _act(view.battles, view.side, self.style, memory, commands)
        return memory, commands


BOTS = {"bots": Bot(DEFAULT), "idle": Bot(IDLE), "random": Bot(RANDOM)}


@compiled
def command_team(battle: Battle, team: int, style: int, pilots: Array, commands: Array) -> None:
    """Write a row of `commands` for each of the team's ships."""
    for seat, pilot in enumerate(pilots):
        ship = battle.ships[team * len(pilots) + seat]
        turn, thrust, fire = 0.0, False, False
        if style == RANDOM:
            turn, thrust, fire = uniform(pilot, -1.0, 1.0), chance(pilot, 0.5), chance(pilot, 0.3)
        elif style == DEFAULT and ship.alive:
            nearest = 1e9
            for enemy in battle.ships:
                if enemy.alive and enemy.team != team and distance(battle.config, ship, enemy) < nearest:
                    nearest = distance(battle.config, ship, enemy)
                    error = normalised(lead(battle.config, ship, enemy) - ship.angle)
                    turn, thrust, fire = (
                        clip(5 * error, 1.0),
                        nearest > 200,
                        abs(error) < 0.1 and nearest < 380,
                    )
        commands[seat, TURN], commands[seat, THRUST], commands[seat, FIRE] = turn, thrust, fire


@kernel
def _team_size(battles: Array) -> int:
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
