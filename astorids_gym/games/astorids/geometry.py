"""Geometry on an arena whose edges wrap. A body is anything with `x` and `y`."""

import math
from typing import Any

from astorids_gym.core.jit import compiled


@compiled
def wrap(value: float, size: float) -> float:
    return value - size * math.floor(value / size)  # several times faster than %


@compiled
def clip(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


@compiled
def normalised(angle: float) -> float:
    """The same direction, in [-π, π)."""
    return wrap(angle + math.pi, math.tau) - math.pi


@compiled
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def offset_to(config: Any, body: Any, x: float, y: float) -> tuple[float, float]:
    """The shortest way from a body to a point."""
    half_width, half_height = config.width / 2, config.height / 2
    return (
        wrap(x - body.x + half_width, config.width) - half_width,
        wrap(y - body.y + half_height, config.height) - half_height,
    )


@compiled
def offset(config: Any, a: Any, b: Any) -> tuple[float, float]:
    return offset_to(config, a, b.x, b.y)


@compiled
def distance(config: Any, a: Any, b: Any) -> float:
    dx, dy = offset(config, a, b)
    return length(dx, dy)


@compiled
def within(config: Any, a: Any, b: Any, reach: float) -> bool:
    """Whether two bodies are less than `reach` apart."""
    apart = abs(b.x - a.x)
    if reach + 1 < apart < config.width - reach - 1:  # settles most pairs cheaply
        return False
    return distance(config, a, b) < reach


@compiled
def move(config: Any, body: Any, dx: float, dy: float) -> None:
    body.x, body.y = body.x + dx, body.y + dy
    if not (0 <= body.x < config.width and 0 <= body.y < config.height):
        body.x, body.y = wrap(body.x, config.width), wrap(body.y, config.height)


@compiled
def in_zone(config: Any, body: Any) -> bool:
    dx, dy = offset_to(config, body, config.width / 2, config.height / 2)
    return length(dx, dy) < config.zone_radius


@compiled
def flight_time(dx: float, dy: float, vx: float, vy: float, speed: float) -> float:
    """When a bullet first meets a target at this offset and relative velocity, or 0 if it never can."""
    a, half_b, c = vx * vx + vy * vy - speed * speed, dx * vx + dy * vy, dx * dx + dy * dy
    discriminant = half_b * half_b - a * c
    if discriminant < 0:
        return 0.0
    divisor = math.sqrt(discriminant) - half_b  # this form of the root holds when a is 0
    return c / divisor if divisor > 0 else 0.0


@compiled
def lead(config: Any, shooter: Any, target: Any) -> float:
    """The angle at which to fire to hit a target that keeps its velocity."""
    dx, dy = offset(config, shooter, target)
    vx, vy = target.vx - shooter.vx, target.vy - shooter.vy
    time = flight_time(dx, dy, vx, vy, config.bullet_speed)
    return math.atan2(dy + vy * time, dx + vx * time)
