"""Styles in which the team flies as one shape. A formation is a row of the table, and has no code."""

import math
from typing import NamedTuple

import numpy as np

from astorids_gym.core.jit import compiled
from astorids_gym.core.records import record_type
from astorids_gym.games.astorids.bots.piloting import Course, Quarry, arrive, gun_range, to_zone
from astorids_gym.games.astorids.geometry import length, offset, offset_to
from astorids_gym.games.astorids.records import Battle, Record

Slots = tuple[tuple[float, float], ...]  # each ship's place: pixels ahead of and right of the team's centre


class Formation(NamedTuple):
    marching: Slots
    engaged: Slots  # once an enemy is within 1.5 gun ranges
    advance: float = 35.0  # how far ahead of the team its shape is laid, which sets its pace
    spin: float = 0.0  # rad/s
    on_zone: bool = False  # the shape stays on the zone
    feint: float = 0.0  # seconds in every ten for which it flees


def ring(radius: float) -> Slots:
    return tuple((radius * math.cos(math.tau * i / 5), radius * math.sin(math.tau * i / 5)) for i in range(5))


LINE = ((0, -140), (0, -70), (0, 0), (0, 70), (0, 140))
WEDGE = ((-50, -120), (10, -60), (70, 0), (10, 60), (-50, 120))
ECHELON = ((90, -120), (45, -60), (0, 0), (-45, 60), (-90, 120))
FINGERS = ((45, -130), (80, -45), (45, 50), (10, 140), (-20, 5))
FORMATIONS = {
    "line": Formation(LINE, LINE),
    "wedge": Formation(WEDGE, WEDGE),
    "echelon": Formation(ECHELON, ECHELON),
    "fingerfour": Formation(FINGERS, FINGERS),
    "falsegap": Formation(LINE, ((70, -130), (-10, -75), (-120, 0), (-10, 75), (70, 130))),
    "pincer": Formation(LINE, ((70, -190), (10, -100), (-70, 0), (10, 100), (70, 190))),
    "hammer": Formation(LINE, ((-40, -130), (-40, -65), (-40, 0), (40, 150), (110, 190))),
    "circle": Formation(ring(120), ring(120), spin=0.6),
    "lufbery": Formation(ring(140), ring(140), spin=0.6, on_zone=True),
    "retreat": Formation(LINE, LINE, feint=3),
}
SLOTS = np.array([formation[:2] for formation in FORMATIONS.values()], np.float64)
HABITS = np.array(
    [formation[2:] for formation in FORMATIONS.values()],
    record_type([("advance", "d"), ("spin", "d"), ("on_zone", "?"), ("feint", "d")]),
)
FLEE_REACH = 140.0
RANK_DEPTH = 60.0  # between ranks of five, in a larger team


class Point(NamedTuple):
    x: float
    y: float


class Layout(NamedTuple):
    """Where a formation lies in this step."""

    x: float
    y: float
    forward_x: float
    forward_y: float
    engaged: bool
    fleeing: bool


@compiled
def centre_of(battle: Battle, team: int, reference: Record) -> Point:
    """The mean place of a team's living ships, as seen from a body, or that body's place if none lives."""
    sum_x, sum_y, count = 0.0, 0.0, 0
    for ship in battle.ships:
        if ship.alive and ship.team == team:
            dx, dy = offset(battle.config, reference, ship)
            sum_x, sum_y, count = sum_x + dx, sum_y + dy, count + 1
    return Point(reference.x + sum_x / max(count, 1), reference.y + sum_y / max(count, 1))


@compiled
def lay_out(battle: Battle, team: int, row: int) -> Layout:
    config, habits = battle.config, HABITS[row]
    zone = Point(config.width / 2, config.height / 2)
    centre = centre_of(battle, team, zone)
    nearest = math.inf
    for ship in battle.ships:
        if ship.alive and ship.team != team:
            dx, dy = offset(config, centre, ship)
            nearest = min(nearest, length(dx, dy))
    engaged = nearest < 1.5 * gun_range(config)
    dx, dy = (
        offset(config, centre, centre_of(battle, 1 - team, centre)) if engaged else to_zone(config, centre)
    )
    apart = length(dx, dy) + 1e-9
    fleeing = nearest < gun_range(config) and battle.board.time % 10 < habits.feint
    reach = -FLEE_REACH if fleeing else min(habits.advance, apart)
    x, y = (
        (zone.x, zone.y) if habits.on_zone else (centre.x + dx * reach / apart, centre.y + dy * reach / apart)
    )
    facing = habits.spin * battle.board.time if habits.spin else math.atan2(dy, dx)
    return Layout(x, y, math.cos(facing), math.sin(facing), engaged, fleeing)


@compiled
def formation_course(battle: Battle, ship: Record, quarry: Quarry, row: int, layout: Layout) -> Course:
    config = battle.config
    rank, file = divmod(ship.id % config.team_size, 5)
    slot = SLOTS[row, int(layout.engaged), file]
    ahead, right = slot[0] - RANK_DEPTH * rank, slot[1]
    dx, dy = offset_to(
        config,
        ship,
        layout.x + ahead * layout.forward_x - right * layout.forward_y,
        layout.y + ahead * layout.forward_y + right * layout.forward_x,
    )
    if quarry.distance < 1.25 * gun_range(config) and not layout.fleeing:
        # With the enemy near the nose stays on it, and the throttle alone keeps the shape.
        behind_place = dx * quarry.dx + dy * quarry.dy > 30 * quarry.distance
        return Course(quarry.aim, behind_place or config.flight)  # a slow aircraft turns badly
    return arrive(ship, dx, dy, quarry.aim)
