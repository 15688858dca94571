"""Many plans played forward from one battle, in one compiled call."""

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import kernel
from astorids_gym.games.astorids.bots import Bot, command_team
from astorids_gym.games.astorids.events import Events
from astorids_gym.games.astorids.records import SHIP_EVENTS, View, open_battle
from astorids_gym.games.astorids.rules import play_step


def play_plans(battles: Array, team: int, plans: Array, opponent: Bot) -> Events:
    count, _, team_size, _ = plans.shape
    events = Events(np.zeros((count, 2 * team_size), SHIP_EVENTS), np.zeros((count, 2)))
    pilots = opponent.start(View(battles, 1 - team))[0]
    scratch = np.empty_like(battles[0]), np.empty_like(pilots), np.empty((2, team_size, 3))
    _play(battles[0], pilots, team, plans, opponent.style, *scratch, events.by_ship, events.zone_points)
    return events


@kernel
def _play(
    first_row: Array,
    first_pilots: Array,
    team: int,
    plans: Array,
    style: int,
    row: Array,
    pilots: Array,
    commands: Array,
    by_ship: Array,
    zone_points: Array,
) -> None:
    size = len(pilots)
    ours, theirs = commands[team], commands[1 - team]
    for plan in range(len(plans)):
        for byte in range(len(row)):
            row[byte] = first_row[byte]
        for seat in range(size):
            pilots[seat] = first_pilots[seat]
        battle = open_battle(row)
        for step in range(plans.shape[1]):
            for seat, value in np.ndindex(size, 3):
                ours[seat, value] = plans[plan, step, seat, value]
            command_team(battle, 1 - team, style, pilots, theirs)
            play_step(battle, commands, by_ship[plan], zone_points[plan])
