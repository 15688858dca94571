"""The settings of a battle: three presets, and the draws that vary a match."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta

from astorids_gym.core.errors import UsageError
from astorids_gym.core.values import convert

Amount = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(ge=1e-6, le=1e6)]
Count = Annotated[int, Meta(ge=0, le=1000)]

DRAWN = ("asteroid_count", "team_lives", "zone_radius", "bullet_life", "flight")
COMPETITIVE: dict[str, Any] = {
    "bullet_life": 0.8,
    "respawn_time": 4.0,
    "spawn_invuln": 2.0,
    "zone": True,
    "zone_reinforce_every": 3.0,
    "heat": True,
    "team_lives": 20,
    "friendly_fire": True,
    "spawns": "halves",
}
DOGFIGHT: dict[str, Any] = COMPETITIVE | {
    "turn_rate": 3.0,
    "asteroid_count": 4,
    "min_asteroids": 2,
    "flight": True,
}


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """Lengths are pixels, times seconds and angles radians. The defaults are the classic preset."""

    width: Positive = 1280.0
    height: Positive = 720.0
    team_size: Annotated[int, Meta(ge=1, le=100)] = 5
    ship_r: Positive = 11.0
    ship_hp: Annotated[int, Meta(ge=1, le=1_000_000)] = 3
    turn_rate: Amount = 4.2
    thrust: Amount = 220.0
    max_speed: Positive = 260.0
    drag: Amount = 0.35
    bullet_speed: Positive = 480.0
    bullet_life: Positive = 1.3
    fire_cooldown: Amount = 0.32
    respawn_time: Amount = 3.0
    spawn_invuln: Amount = 1.5
    ram_speed: Amount = 120.0
    asteroids: bool = True
    asteroid_count: Count = 7
    min_asteroids: Count = 3
    dt: Annotated[float, Meta(ge=1e-4, le=1)] = 1 / 60
    battle_seconds: Positive = 60.0
    zone: bool = False
    zone_radius: Amount = 130.0
    zone_rate: Amount = 1.0
    zone_reinforce_every: Amount = 0.0
    heat: bool = False
    heat_per_shot: Amount = 0.25
    heat_cooling: Amount = 0.35
    heat_resume: Amount = 0.5
    team_lives: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    friendly_fire: bool = False
    spawns: Literal["edges", "halves"] = "edges"
    flight: bool = False
    lift: Amount = 2.5
    corner_speed: Positive = 150.0
    turn_slow: Amount = 0.4
    turn_fast: Amount = 0.55
    bleed: Amount = 0.3
    frame_skip: Annotated[int, Meta(ge=1, le=1000)] = 2
    decision_ms: Annotated[float, Meta(gt=0, le=60_000)] = 33.0

    @classmethod
    def classic(cls, **changes: Any) -> Self:
        """Kills only: no zone, no heat and no limit on lives."""
        return cls(**changes)

    @classmethod
    def competitive(cls, **changes: Any) -> Self:
        """A control zone, weapon heat, friendly fire and limited lives."""
        return cls(**COMPETITIVE | changes)

    @classmethod
    def dogfight(cls, **changes: Any) -> Self:
        """The competitive preset with flight physics."""
        return cls(**DOGFIGHT | changes)

    @classmethod
    def drawn(cls, seed: int, **changes: Any) -> Self:
        """A match's settings. What follows from a draw, such as `turn_rate`, follows from a change too."""
        random = np.random.default_rng(seed)
        draws: dict[str, Any] = {
            "asteroid_count": int(random.integers(2, 9)),
            "team_lives": int(random.integers(15, 26)),
            "zone_radius": round(random.uniform(100, 160), 1),
            "bullet_life": round(random.uniform(0.7, 0.9), 3),
            "flight": random.random() < 0.5,
        } | changes
        draws.setdefault("min_asteroids", min(draws["asteroid_count"], max(1, draws["asteroid_count"] // 2)))
        return cls.dogfight(**draws) if draws["flight"] else cls.competitive(**draws)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        """Unknown keys are ignored, and missing ones take the classic value."""
        try:
            return convert(params, cls)
        except msgspec.ValidationError as error:
            raise UsageError(f"These are not valid Astorids settings: {error}.") from None

    def params(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)

    @property
    def gun_range(self) -> float:
        """How far a bullet flies from a ship at rest."""
        return self.bullet_speed * self.bullet_life
