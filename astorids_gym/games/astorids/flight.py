"""How one ship answers its controls for one tick."""

import math
from typing import NamedTuple

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.geometry import length, move, normalised
from astorids_gym.games.astorids.records import Record


class Air(NamedTuple):
    """What a tick does to every ship alike, worked out once."""

    drag: float  # the share of its velocity that a ship keeps
    swing_cos: float  # of the farthest that flight swings a velocity
    swing_sin: float


@compiled
def air_of(config: Record) -> Air:
    swing = min(config.lift * config.dt, math.pi)
    return Air(math.exp(-config.drag * config.dt), math.cos(swing), math.sin(swing))


@compiled
def fly(config: Record, ship: Record, turn: float, thrust: bool, air: Air) -> None:
    """`turn` is in [-1, 1]."""
    speed = length(ship.vx, ship.vy)
    agility = turn_factor(config, speed) if config.flight else 1.0
    ship.angle = normalised(ship.angle + turn * config.turn_rate * agility * config.dt)
    ship.thrusting = thrust
    nose_x, nose_y = math.cos(ship.angle), math.sin(ship.angle)
    vx, vy = ship.vx, ship.vy
    if config.flight and speed > 1e-6:
        vx, vy = swing(vx, vy, speed, nose_x, nose_y, air)
        bled = math.exp(-config.bleed * abs(turn) * config.dt)
        vx, vy = vx * bled, vy * bled
    push = config.thrust * config.dt * thrust
    vx, vy = (vx + push * nose_x) * air.drag, (vy + push * nose_y) * air.drag
    speed = length(vx, vy)
    if speed > config.max_speed:
        vx, vy = vx * config.max_speed / speed, vy * config.max_speed / speed
    ship.vx, ship.vy = vx, vy
    move(config, ship, vx * config.dt, vy * config.dt)


@compiled
def swing(vx: float, vy: float, speed: float, nose_x: float, nose_y: float, air: Air) -> tuple[float, float]:
    """Turn a velocity toward the nose, as far as one tick allows. Vectors are far quicker than angles."""
    if vx * nose_x + vy * nose_y >= speed * air.swing_cos:
        return speed * nose_x, speed * nose_y
    # A ship that flies exactly backward swings anticlockwise, whatever the rounding.
    sin = math.copysign(air.swing_sin, vx * nose_y - vy * nose_x - 1e-15 * speed)
    return vx * air.swing_cos - vy * sin, vx * sin + vy * air.swing_cos


@compiled
def turn_factor(config: Record, speed: float) -> float:
    """The share of `turn_rate` that flight physics allows at a speed."""
    if speed <= config.corner_speed:
        return config.turn_slow + (1 - config.turn_slow) * speed / config.corner_speed
    excess = (speed - config.corner_speed) / max(config.max_speed - config.corner_speed, 1e-6)
    return 1 - (1 - config.turn_fast) * min(1.0, excess)
