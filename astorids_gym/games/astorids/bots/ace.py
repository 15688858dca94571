"""The strongest script: it holds the zone, minds its heat and its teammates, and rehearses its dodges.

Its numbers were tuned by playing it against copies of itself with those numbers changed.
"""

import math
from typing import NamedTuple

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.bots.piloting import NOBODY, Course, arrive, direction, gun_range, to_zone
from astorids_gym.games.astorids.bots.sights import (
    closest_pass,
    next_shot,
    passing,
    turn_toward,
    victim_of_shot,
)
from astorids_gym.games.astorids.flight import air_of, fly
from astorids_gym.games.astorids.geometry import length, normalised, offset
from astorids_gym.games.astorids.records import Battle, Record

STRIDE, STRIDES = 0.05, 14  # a manoeuvre is flown out for 0.7 s
GHOST = [
    *((name, "d") for name in ("x", "y", "vx", "vy", "angle")),
    ("thrusting", "?"),
    ("path", "d", (STRIDES + 1, 2)),
]
SWERVE_COST = 0.16  # in hit points: turning away gives up a shot


class Habits(NamedTuple):
    engage: float  # it turns to fight when a shot needs less than this share of a bullet's life
    leash: float  # how far it lets itself stray, in zone radii
    foresight: float  # seconds of drift that it allows for
    tolerance: float  # how far off centre a shot may be, in ship radii


INERTIAL, IN_FLIGHT = Habits(0.65, 0.3, 1.0, 0.5), Habits(0.8, 0.62, 0.5, 0.8)


class Coarse(NamedTuple):
    """The settings that `fly` reads, with a longer tick."""

    dt: float
    width: float
    height: float
    turn_rate: float
    thrust: float
    max_speed: float
    flight: bool
    lift: float
    corner_speed: float
    turn_slow: float
    turn_fast: float
    bleed: float
    drag: float


@compiled
def fly_ace(battle: Battle, ship: Record, ghost: Record) -> tuple[float, bool, bool]:
    """`ghost` is any record with the GHOST fields, to try manoeuvres in."""
    config = battle.config
    course = plan(battle, ship, pick_target(battle, ship))
    course = Course(course.heading, course.thrust and abs(normalised(course.heading - ship.angle)) < 0.95)
    course = safest(battle, ship, ghost, course)
    step = config.dt * config.frame_skip
    turn = turn_toward(config, ship, course.heading, step)
    return turn, course.thrust, should_fire(battle, ship, turn)


@compiled
def pick_target(battle: Battle, ship: Record) -> int:
    """The enemy that is quickest to kill: near, ahead, hurt and unprotected."""
    config, best, least = battle.config, NOBODY, math.inf
    nose_x, nose_y = math.cos(ship.angle), math.sin(ship.angle)
    for enemy in battle.ships:
        if enemy.alive and enemy.team != ship.team:
            dx, dy = offset(config, ship, enemy)
            ahead = dx * nose_x + dy * nose_y
            cost = length(dx, dy) - 0.33 * ahead + 28 * enemy.hp + 100 * max(enemy.invuln, 0.0)
            if cost < least:
                best, least = enemy.id, cost
    return best


@compiled
def plan(battle: Battle, ship: Record, target: int) -> Course:
    config, reach = battle.config, gun_range(battle.config)
    zone_x, zone_y = to_zone(config, ship)
    if target == NOBODY:
        return arrive(ship, zone_x, zone_y, ship.angle)
    enemy = battle.ships[target]
    dx, dy = offset(config, ship, enemy)
    apart, shot = length(dx, dy), next_shot(config, ship, enemy)
    aim = ship.angle + shot.error
    if not config.zone:
        return Course(aim, apart > 0.6 * reach)
    # Where the ship is drifting to matters more than where it is.
    habits = IN_FLIGHT if config.flight else INERTIAL
    drift_x, drift_y = zone_x - habits.foresight * ship.vx, zone_y - habits.foresight * ship.vy
    straying = length(drift_x, drift_y) > habits.leash * config.zone_radius
    if shot.time > habits.engage * config.bullet_life or enemy.invuln > shot.time + 1:
        return Course(direction(drift_x, drift_y), True) if straying else Course(aim, False)
    toward_zone = drift_x * dx + drift_y * dy > 0.3 * length(drift_x, drift_y) * apart
    stalling = config.flight and length(ship.vx, ship.vy) < 115
    return Course(aim, (straying and toward_zone) or stalling or ship.invuln > 0.5)


@compiled
def should_fire(battle: Battle, ship: Record, turn: float) -> bool:
    """Whether a shot would hit an enemy, and is worth the heat."""
    config = battle.config
    victim, time = victim_of_shot(battle, ship, turn, (IN_FLIGHT if config.flight else INERTIAL).tolerance)
    if victim == NOBODY or time > (0.5 if ship.heat > 0.55 else 0.75) * config.bullet_life:
        return False
    would_lock = config.heat and ship.heat + config.heat_per_shot >= 1
    return not would_lock or (battle.ships[victim].hp == 1 and time < 0.22)


@compiled
def safest(battle: Battle, ship: Record, ghost: Record, wanted: Course) -> Course:
    """The wanted course if it is safe, or else the least dangerous mix of turn and throttle."""
    if not is_threatened(battle, ship):
        return wanted
    best, least = wanted, danger(battle, ship, ghost, wanted)
    for manoeuvre in range(5):
        if least < SWERVE_COST:
            break
        swerve = (0.0, -1.6, 1.6, -2.8, 2.8)[manoeuvre]
        course = Course(ship.angle + swerve, True) if swerve else Course(wanted.heading, not wanted.thrust)
        cost = danger(battle, ship, ghost, course) + (SWERVE_COST if swerve else 0.02) + 0.01 * abs(swerve)
        if cost < least:
            best, least = course, cost
    return best


@compiled
def is_threatened(battle: Battle, ship: Record) -> bool:
    config = battle.config
    for bullet in battle.bullets[: battle.board.bullet_count]:
        time, miss_x, miss_y = passing(config, ship, bullet, bullet.life)
        if bullet.owner != ship.id and time > 0 and length(miss_x, miss_y) < config.ship_r + 5 + 80 * time:
            return True
    for rock in battle.asteroids[: battle.board.asteroid_count]:
        _, miss_x, miss_y = passing(config, ship, rock, STRIDE * STRIDES)
        if length(miss_x, miss_y) < rock.r + 60:
            return True
    return False


@compiled
def danger(battle: Battle, ship: Record, ghost: Record, course: Course) -> float:
    """Roughly the hit points that a course would cost."""
    config, cost = battle.config, 0.0
    trace(config, ship, ghost, course)
    for bullet in battle.bullets[: battle.board.bullet_count]:
        if bullet.owner != ship.id and (config.friendly_fire or bullet.team != ship.team):
            gap = clearance(config, ship, ghost, bullet, bullet.life) - config.ship_r
            cost += 1 - gap / 100 if gap < 0 else max(0.0, 0.5 * (1 - gap / 3))
    for rock in battle.asteroids[: battle.board.asteroid_count]:
        gap = clearance(config, ship, ghost, rock, math.inf) - rock.r - config.ship_r
        cost += ship.hp * max(0.0, 1 - gap / 12)
    return cost


@compiled
def trace(config: Record, ship: Record, ghost: Record, course: Course) -> None:
    """Fill `ghost.path` with the offsets from the ship through which a course leads."""
    coarse = Coarse(
        STRIDE, config.width, config.height, config.turn_rate, config.thrust, config.max_speed,
        config.flight, config.lift, config.corner_speed, config.turn_slow, config.turn_fast, config.bleed,
        config.drag,
    )  # fmt: skip
    air = air_of(coarse)
    ghost.x, ghost.y, ghost.vx, ghost.vy, ghost.angle = ship.x, ship.y, ship.vx, ship.vy, ship.angle
    for stride in range(1, STRIDES + 1):
        fly(coarse, ghost, turn_toward(config, ghost, course.heading, STRIDE), course.thrust, air)
        ghost.path[stride, 0], ghost.path[stride, 1] = offset(config, ship, ghost)


@compiled
def clearance(config: Record, ship: Record, ghost: Record, body: Record, life: float) -> float:
    """How near a body comes to the traced path while the ship is unprotected."""
    _, miss_x, miss_y = passing(config, ship, body, min(life, STRIDE * STRIDES))
    if length(miss_x, miss_y) > 150:
        return math.inf
    dx, dy = offset(config, ship, body)
    path, least = ghost.path, math.inf
    for stride in range(STRIDES):
        time = stride * STRIDE
        if ship.invuln - STRIDE < time < life:
            x, y = dx + body.vx * time - path[stride, 0], dy + body.vy * time - path[stride, 1]
            vx = body.vx - (path[stride + 1, 0] - path[stride, 0]) / STRIDE
            vy = body.vy - (path[stride + 1, 1] - path[stride, 1]) / STRIDE
            _, x, y = closest_pass(x, y, vx, vy, min(STRIDE, life - time))
            least = min(least, x * x + y * y)
    return math.sqrt(least)
