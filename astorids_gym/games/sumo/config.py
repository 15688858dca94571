"""The physics that differ from bout to bout. No agent is told any of them."""

import math
import random
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from astorids_gym.games.sumo.constants import MAX_DELAY, SIDES

Condition = Literal["normal", "icy", "heavy", "laggy", "noisy", "random"]
Mass = Annotated[float, Meta(ge=0.5, le=100)]  # the contact spring would fling a lighter robot
Lag = Annotated[float, Meta(ge=1e-3, le=100)]
Noise = Annotated[float, Meta(ge=0, le=10)]
Delay = Annotated[int, Meta(ge=0, le=MAX_DELAY)]

# Each one tests the blue robot.
CONDITIONS: dict[str, dict[str, Any]] = {
    "normal": {},
    "icy": {"friction": 0.2},
    "heavy": {"orange_mass": 2.0},
    "laggy": {"blue_lag": 0.3, "blue_delay": 2},
    "noisy": {"blue_noise": 0.15, "blue_delay": 1},
}
DRAWN = ("friction", *(f"{side}_{name}" for side in SIDES for name in ("mass", "lag", "noise", "delay")))


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """A lag is a motor's time constant, a noise a standard deviation, and a delay a number of steps."""

    condition: Condition = "normal"
    friction: Annotated[float, Meta(ge=0, le=10)] = 0.9
    blue_mass: Mass = 1.0
    blue_lag: Lag = 0.05
    blue_noise: Noise = 0.0
    blue_delay: Delay = 0
    orange_mass: Mass = 1.0
    orange_lag: Lag = 0.05
    orange_noise: Noise = 0.0
    orange_delay: Delay = 0
    decision_ms: Annotated[float, Meta(gt=0, le=60_000)] = 50.0

    @classmethod
    def under(cls, condition: Condition, seed: int = 0, **changes: Any) -> Self:
        """The physics of a condition, then changed. Only the condition "random" reads the seed."""
        physics = _draw(seed) if condition == "random" else CONDITIONS[condition]
        return cls(condition=condition, **physics | changes)


def _draw(seed: int) -> dict[str, Any]:
    chance = random.Random(f"physics {seed}")  # hashed, so that a bout's start does not give its physics away

    def log_uniform(low: float, high: float) -> float:
        return math.exp(chance.uniform(math.log(low), math.log(high)))

    if chance.random() < 0.25:
        return {}
    physics = {"friction": log_uniform(0.15, 1.0)}
    for side in SIDES:
        physics |= {
            f"{side}_mass": chance.uniform(0.7, 2.2),
            f"{side}_lag": log_uniform(0.02, 0.35),
            f"{side}_noise": chance.uniform(0, 0.2) if chance.random() < 0.6 else 0.0,
            f"{side}_delay": int(3 * chance.random()),
        }
    return {name: round(value, 3) for name, value in physics.items()}
