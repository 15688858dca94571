"""Styles in which each ship, or each pair of ships, fights for itself."""

import math

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.bots.piloting import (
    NOBODY,
    Course,
    Quarry,
    arrive,
    bearing,
    direction,
    gun_range,
    to_zone,
)
from astorids_gym.games.astorids.geometry import distance, length, normalised, offset
from astorids_gym.games.astorids.records import Battle, Record

SOLO_STYLES = ("default", "rusher", "sniper", "zone", "pair", "thach", "break", "scissors", "skid")
DEFAULT, RUSHER, SNIPER, ZONE, PAIR, THACH, BREAK, SCISSORS, SKID = range(len(SOLO_STYLES))
SIGHT = 380.0
CHASE_RANGE = 260.0
SQUARE = math.pi / 2


@compiled
def solo_course(battle: Battle, ship: Record, quarry: Quarry, style: int, preferred_range: float) -> Course:
    config = battle.config
    if quarry.id == NOBODY or (style == ZONE and quarry.distance > 250):
        dx, dy = to_zone(config, ship)
        parked = length(dx, dy) < 0.6 * config.zone_radius
        return arrive(ship, 0.0 if parked else dx, 0.0 if parked else dy, quarry.aim)
    if style == RUSHER:
        return Course(quarry.aim, quarry.distance > 60)
    if style == SNIPER:
        if quarry.distance < 0.6 * gun_range(config):
            return Course(bearing(quarry) + math.pi, True)
        return Course(quarry.aim, quarry.distance > 0.9 * gun_range(config))

    course = hunt(config, ship, quarry, preferred_range)
    if style in (PAIR, THACH):
        return fly_in_twos(battle, ship, quarry, style, course)
    if style in (BREAK, SCISSORS, SKID) and is_chased(battle, ship, quarry):
        return shake_off(battle, ship, quarry, style)
    return course


@compiled
def hunt(config: Record, ship: Record, quarry: Quarry, preferred_range: float) -> Course:
    if config.zone and quarry.distance > SIGHT:
        dx, dy = to_zone(config, ship)
        return Course(direction(dx, dy), length(dx, dy) > 0.6 * config.zone_radius)
    if quarry.distance < 0.5 * preferred_range:
        return Course(square_to(ship, quarry), True)
    return Course(quarry.aim, quarry.distance > preferred_range)


@compiled
def square_to(ship: Record, quarry: Quarry) -> float:
    """The nearer of the two headings at right angles to the enemy."""
    return bearing(quarry) + math.copysign(SQUARE, normalised(ship.angle - bearing(quarry)))


@compiled
def is_chased(battle: Battle, ship: Record, quarry: Quarry) -> bool:
    """Whether the enemy is close behind and pointing this way."""
    behind = abs(normalised(bearing(quarry) - ship.angle)) > 2.0
    pointing = abs(normalised(bearing(quarry) + math.pi - battle.ships[quarry.id].angle)) < 0.6
    return quarry.distance < CHASE_RANGE and behind and pointing


@compiled
def shake_off(battle: Battle, ship: Record, quarry: Quarry, style: int) -> Course:
    if style == BREAK:
        return Course(square_to(ship, quarry), True)
    if style == SCISSORS:
        swing = 1.0 if int(battle.board.time / 0.7) % 2 else -1.0
        return Course(bearing(quarry) + math.pi + swing, length(ship.vx, ship.vy) < 70)
    return Course(quarry.aim, False)


@compiled
def fly_in_twos(battle: Battle, ship: Record, quarry: Quarry, style: int, alone: Course) -> Course:
    config, seat = battle.config, ship.id % battle.config.team_size
    if seat ^ 1 >= config.team_size:
        return alone
    partner = battle.ships[ship.id - seat + (seat ^ 1)]
    if not partner.alive:
        return alone
    dx, dy = offset(config, ship, partner)
    nose_x, nose_y = math.cos(partner.angle), math.sin(partner.angle)
    if style == THACH and is_chased(battle, ship, quarry):
        return Course(direction(dx + 140 * nose_x, dy + 140 * nose_y), True)
    fighting = quarry.distance < 0.8 * gun_range(config) and distance(config, ship, partner) < 300
    if seat % 2 == 0 or fighting:
        return alone
    ahead, beside = (0.0, 160.0) if style == THACH else (-50.0, 45.0)
    dx += ahead * nose_x - beside * nose_y + partner.vx
    dy += ahead * nose_y + beside * nose_x + partner.vy
    return arrive(ship, dx, dy, quarry.aim)
