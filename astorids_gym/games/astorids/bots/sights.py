"""Gunnery for careful pilots, scripted or trained: where shots would go, and how near things will pass."""

import math
from typing import NamedTuple

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.bots.piloting import NOBODY, direction
from astorids_gym.games.astorids.flight import turn_factor
from astorids_gym.games.astorids.geometry import clip, flight_time, length, normalised, offset
from astorids_gym.games.astorids.records import Battle, Record


class Shot(NamedTuple):
    """A lead on a target that keeps its velocity."""

    error: float  # the turn that would put the nose on it
    miss: float  # roughly how far from its centre a bullet fired now would pass
    time: float


@compiled
def shot_at(config: Record, angle: float, dx: float, dy: float, vx: float, vy: float) -> Shot:
    """From a nose at `angle` to a target at this offset and relative velocity."""
    time = flight_time(dx, dy, vx, vy, config.bullet_speed)
    error = normalised(direction(dx + vx * time, dy + vy * time) - angle)
    return Shot(error, abs(error) * time * config.bullet_speed, time)


@compiled
def closest_pass(dx: float, dy: float, vx: float, vy: float, horizon: float) -> tuple[float, float, float]:
    """When within the horizon a body at this offset and relative velocity is nearest, and its offset then."""
    time = min(max(-(dx * vx + dy * vy) / (vx * vx + vy * vy + 1e-9), 0.0), horizon)
    return time, dx + vx * time, dy + vy * time


@compiled
def passing(config: Record, ship: Record, body: Record, horizon: float) -> tuple[float, float, float]:
    dx, dy = offset(config, ship, body)
    return closest_pass(dx, dy, body.vx - ship.vx, body.vy - ship.vy, horizon)


@compiled
def next_shot(config: Record, ship: Record, target: Record) -> Shot:
    """The lead on a target as it will be when this decision step ends."""
    dx, dy = offset(config, ship, target)
    vx, vy, step = target.vx - ship.vx, target.vy - ship.vy, config.dt * config.frame_skip
    return shot_at(config, ship.angle, dx + vx * step, dy + vy * step, vx, vy)


@compiled
def agility(config: Record, ship: Record) -> float:
    return config.turn_rate * (turn_factor(config, length(ship.vx, ship.vy)) if config.flight else 1.0)


@compiled
def turn_toward(config: Record, ship: Record, heading: float, seconds: float) -> float:
    return clip(normalised(heading - ship.angle) / (agility(config, ship) * seconds + 1e-9), 1.0)


@compiled
def victim_of_shot(battle: Battle, ship: Record, turn: float, tolerance: float) -> tuple[int, float]:
    """The enemy that a shot in this step would hurt, and when, if every ship keeps its velocity.

    `tolerance` is how far off centre it may land, in ship radii. A teammate in the way gives NOBODY.
    """
    config, victim, first = battle.config, NOBODY, math.inf
    if ship.cooldown > config.dt * config.frame_skip or ship.overheated:
        return victim, first
    angle = ship.angle + turn * agility(config, ship) * config.dt  # as the bullet leaves
    muzzle_x, muzzle_y = config.bullet_speed * math.cos(angle), config.bullet_speed * math.sin(angle)
    for other in battle.ships:
        if other.alive and other.id != ship.id:
            dx, dy = offset(config, ship, other)
            vx, vy = other.vx - ship.vx - muzzle_x, other.vy - ship.vy - muzzle_y
            time, miss_x, miss_y = closest_pass(dx, dy, vx, vy, config.bullet_life)
            friend = other.team == ship.team
            if time < first and length(miss_x, miss_y) < (1.6 if friend else tolerance) * config.ship_r:
                victim, first = NOBODY if friend or other.invuln >= time else other.id, time
    return victim, first
