"""The flying skills that every style shares: finding, steering, dodging and shooting."""

import math
from typing import NamedTuple

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.geometry import (
    clip,
    flight_time,
    length,
    normalised,
    offset,
    offset_to,
    within,
)
from astorids_gym.games.astorids.records import Battle, Record

NOBODY = -1
BULLET_ALERT = 140.0
ASTEROID_ALERT = 90.0  # from the hull
CRUISE = 170.0


class Course(NamedTuple):
    """Where a pilot wants the nose, and whether to thrust once it points roughly that way."""

    heading: float
    thrust: bool


class Quarry(NamedTuple):
    """A ship's nearest living enemy. With none, `id` is NOBODY and `distance` is infinite."""

    id: int
    distance: float
    dx: float
    dy: float
    aim: float  # the heading that leads it


@compiled
def direction(x: float, y: float) -> float:
    """The angle of a vector to within 0.0007 rad, at a fraction of the cost of `atan2`."""
    slope = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-12)
    angle = slope * (0.995354 + slope * slope * (0.079331 * slope * slope - 0.288679))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@compiled
def find_quarry(battle: Battle, ship: Record) -> Quarry:
    config = battle.config
    nearest, least, nearest_x, nearest_y = NOBODY, math.inf, 0.0, 0.0
    for enemy in battle.ships[(1 - ship.team) * config.team_size :][: config.team_size]:
        if enemy.alive:
            dx, dy = offset(config, ship, enemy)
            if dx * dx + dy * dy < least:
                nearest, least, nearest_x, nearest_y = enemy.id, dx * dx + dy * dy, dx, dy
    if nearest == NOBODY:
        return Quarry(NOBODY, math.inf, 0.0, 0.0, ship.angle)
    vx, vy = battle.ships[nearest].vx - ship.vx, battle.ships[nearest].vy - ship.vy
    time = flight_time(nearest_x, nearest_y, vx, vy, config.bullet_speed)
    aim = direction(nearest_x + vx * time, nearest_y + vy * time)
    return Quarry(nearest, math.sqrt(least), nearest_x, nearest_y, aim)


@compiled
def bearing(quarry: Quarry) -> float:
    return direction(quarry.dx, quarry.dy)


@compiled
def gun_range(config: Record) -> float:
    return config.bullet_speed * config.bullet_life


@compiled
def to_zone(config: Record, ship: Record) -> tuple[float, float]:
    return offset_to(config, ship, config.width / 2, config.height / 2)


@compiled
def arrive(ship: Record, dx: float, dy: float, resting_heading: float) -> Course:
    """Fly to an offset and slow down on the way in."""
    pace = min(1.2, CRUISE / max(length(dx, dy), 1.0))
    wanted_x, wanted_y = dx * pace - ship.vx, dy * pace - ship.vy
    if length(wanted_x, wanted_y) < 35:
        return Course(resting_heading, False)
    return Course(direction(wanted_x, wanted_y), True)


@compiled
def dodge(battle: Battle, ship: Record, course: Course) -> Course:
    """The course, unless an enemy bullet or an asteroid is about to make it a bad one."""
    config, away_x, away_y = battle.config, 0.0, 0.0
    for bullet in battle.bullets[: battle.board.bullet_count]:
        if bullet.team != ship.team and within(config, bullet, ship, BULLET_ALERT):
            dx, dy = offset(config, bullet, ship)
            vx, vy = bullet.vx - ship.vx, bullet.vy - ship.vy
            speed = length(vx, vy)
            miss = (vx * dy - vy * dx) / speed
            if dx * vx + dy * vy > 0 and abs(miss) < 2 * config.ship_r:
                side = math.copysign(1 - length(dx, dy) / BULLET_ALERT, miss) / speed
                away_x, away_y = away_x - vy * side, away_y + vx * side
    for rock in battle.asteroids[: battle.board.asteroid_count]:
        if within(config, rock, ship, rock.r + config.ship_r + ASTEROID_ALERT):
            dx, dy = offset(config, rock, ship)
            apart = length(dx, dy) + 1e-9
            urgency = 3 * (1 - (apart - rock.r - config.ship_r) / ASTEROID_ALERT) / apart
            away_x, away_y = away_x + dx * urgency, away_y + dy * urgency
    return Course(direction(away_x, away_y), True) if length(away_x, away_y) > 0.6 else course


@compiled
def steer(ship: Record, course: Course) -> tuple[float, bool]:
    """The turn and thrust that follow a course."""
    error = normalised(course.heading - ship.angle)
    return clip(10 * error, 1.0), course.thrust and abs(error) < 0.6


@compiled
def has_shot(config: Record, ship: Record, quarry: Quarry) -> bool:
    return quarry.distance < gun_range(config) and abs(normalised(quarry.aim - ship.angle)) < 0.1
