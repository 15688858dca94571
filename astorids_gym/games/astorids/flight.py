"""How one ship answers its controls for one tick."""

import math

from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.geometry import clip, length, move, normalised
from astorids_gym.games.astorids.records import Record


@compiled
def fly(config: Record, ship: Record, turn: float, thrust: bool, drag_factor: float) -> None:
    """`turn` is in [-1, 1]; `drag_factor` is the share of its velocity that a ship keeps over a tick."""
    if config.flight:
        bank(config, ship, turn)
    else:
        ship.angle = normalised(ship.angle + turn * config.turn_rate * config.dt)
    ship.thrusting = thrust
    if thrust:
        ship.vx += config.thrust * config.dt * math.cos(ship.angle)
        ship.vy += config.thrust * config.dt * math.sin(ship.angle)
    ship.vx *= drag_factor
    ship.vy *= drag_factor
    speed = length(ship.vx, ship.vy)
    if speed > config.max_speed:
        ship.vx *= config.max_speed / speed
        ship.vy *= config.max_speed / speed
    move(config, ship, ship.vx * config.dt, ship.vy * config.dt)


@compiled
def bank(config: Record, ship: Record, turn: float) -> None:
    """Turn like an aircraft: the velocity swings after the nose, and turning bleeds speed."""
    speed = length(ship.vx, ship.vy)
    ship.angle = normalised(ship.angle + turn * config.turn_rate * turn_factor(config, speed) * config.dt)
    if speed > 1e-6:
        travel = math.atan2(ship.vy, ship.vx)
        travel += clip(normalised(ship.angle - travel), config.lift * config.dt)
        speed *= math.exp(-config.bleed * abs(turn) * config.dt)
        ship.vx, ship.vy = speed * math.cos(travel), speed * math.sin(travel)


@compiled
def turn_factor(config: Record, speed: float) -> float:
    """The share of `turn_rate` that flight physics allows at a speed."""
    if speed <= config.corner_speed:
        return config.turn_slow + (1 - config.turn_slow) * speed / config.corner_speed
    excess = (speed - config.corner_speed) / max(config.max_speed - config.corner_speed, 1e-6)
    return 1 - (1 - config.turn_fast) * min(1.0, excess)
