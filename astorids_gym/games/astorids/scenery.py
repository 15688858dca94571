"""How a battle looks. Blue flies solid darts and red hollow jets, so colour is not the only clue."""

import math
import random

from astorids_gym.core.scene import Field, Key, Layer, Moment, Part, Scene, Side, Sprite
from astorids_gym.core.shapes import Circle, Glow, Line, Points, Polygon, Shape, Text
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.records import asteroid_room, bullet_room
from astorids_gym.games.astorids.spawning import RADIUS_PER_SIZE

# Places in the scene's lists, from 1. Where each team has a sprite, red's follows blue's.
SHIP, WRECK, BULLET, HELD_ZONE, FREE_ZONE, ROCK = 1, 3, 5, 7, 9, 10
HIT, SHOT_DOWN, BETRAYED, CRASHED, RAMMED = range(1, 6)
OUTLINES = 6  # for each size of asteroid

SPACE, STEEL, WHITE, FLAME = "#070b16", "#8b9bb8", "#f2f6ff", "#ffc857"
DART = ((1.0, 0.0), (-0.75, 0.68), (-0.4, 0.0), (-0.75, -0.68))
WING = ((0.2, 0.27), (-0.25, 0.88), (-0.72, 0.88), (-0.42, 0.3), (-0.68, 0.2))
JET = ((1.0, 0.0), *WING, *((x, -y) for x, y in reversed(WING)))
SIDES = (Side("blue", "#4cc2ff", DART), Side("red", "#ff6b6b", JET))

SHIP_FIELDS = (
    *(Field("hp"), Field("vx"), Field("vy"), Field("heat", 2), Field("overheated", flag=True)),
    *(Field("cooldown", 2), Field("invuln", 2), Field("respawn", 1)),
    *(Field("thrusting", flag=True), Field("kills"), Field("deaths")),
)
KEYS = (
    Key("turn left", ("ArrowLeft", "KeyA"), (-1, 0, 0)),
    Key("turn right", ("ArrowRight", "KeyD"), (1, 0, 0)),
    Key("thrust", ("ArrowUp", "KeyW"), (0, 1, 0)),
    Key("fire", ("Space",), (0, 0, 1)),
)


def scene(config: Config) -> Scene:
    step_seconds, blast = config.dt * config.frame_skip, 5 * config.ship_r
    return Scene(
        size=(config.width, config.height),
        wraps=True,
        decimals=1,
        step_seconds=step_seconds,
        max_steps=math.ceil(config.battle_seconds / step_seconds - 1e-6),
        sides=SIDES,
        background=SPACE,
        backdrop=_sky(config.width, config.height),
        sprites=(
            *(_ship(config, team) for team in range(2)),
            *(_wreck(config.ship_r, team) for team in range(2)),
            *(_bullet(team) for team in range(2)),
            *(_zone(config.zone_radius, holder) for holder in (0, 1, None)),
            *(_rock(size, outline) for size in (1, 2, 3) for outline in range(OUTLINES)),
        ),
        layers=(
            Layer("zone", 1),
            Layer("asteroid", asteroid_room(config, 0)),
            Layer("ship", 2 * config.team_size, SHIP_FIELDS, seated=True),
            Layer("bullet", bullet_room(config)),
        ),
        moments=(
            Moment("hit", burst=0.4 * blast),
            Moment("shot down", "●", blast),
            Moment("shot by a teammate", "○", blast),
            Moment("hit an asteroid", "▲", blast),
            Moment("rammed", "■", blast),
        ),
        counters=(
            Field("score", 1 if config.zone else 0),
            *([Field("kills"), Field("zone", 1)] if config.zone else []),
            *([Field("lives")] if config.team_lives else []),
        ),
        commands=(Field("turn", 2), Field("thrust", flag=True), Field("fire", flag=True)),
        keys=KEYS,
    )


def _sky(width: float, height: float) -> tuple[Shape, ...]:
    chance, reach = random.Random(7), 0.5 * min(width, height)
    clouds = [
        Glow(0.3 * width, 0.5 * height, reach, color="#1d4e9e", opacity=0.2),
        Glow(0.7 * width, 0.5 * height, reach, color="#7a2a66", opacity=0.17),
    ]
    stars = [
        Circle(
            round(chance.uniform(0, width)),
            round(chance.uniform(0, height)),
            round(chance.uniform(0.5, 1.3), 1),
            color=WHITE,
            width=0,
            fill=round(chance.uniform(0.1, 0.5), 2),
        )
        for _ in range(170)
    ]
    return (*clouds, *stars)


def _scaled(points: Points, scale: float) -> Points:
    return tuple((round(x * scale, 2), round(y * scale, 2)) for x, y in points)


def _ship(config: Config, team: int) -> Sprite:
    r = config.ship_r
    left, right, top = -1.2 * r, 1.2 * r, -2.0 * r
    flame = Polygon(_scaled(((-0.8, 0.36), (-2.1, 0), (-0.8, -0.36)), r), color=FLAME, width=0, fill=0.9)
    hull = Polygon(_scaled(SIDES[team].emblem, 1.35 * r), width=1.8, fill=0.22 if team else 0.9)
    notches = [left + (right - left) * hp / config.ship_hp for hp in range(1, min(config.ship_hp, 9))]
    parts = (
        Part(Glow(0, 0, 3 * r, opacity=0.3)),
        Part(Glow(-1.3 * r, 0, 1.5 * r, color=FLAME, opacity=0.45), when="thrusting"),
        Part(flame, when="thrusting"),
        Part(hull),
        Part(Circle(0, 0, 1.7 * r, color=WHITE, opacity=0.7, width=1.2, fill=0.1), when="invuln"),
        Part(Line(left, top, right, top, width=3, opacity=0.25), upright=True),
        Part(Line(left, top, right, top, width=3), upright=True, gauge="hp", full=config.ship_hp),
        *(Part(Line(x, top - 2, x, top + 2, color=SPACE), upright=True) for x in notches),
        Part(Line(left, top - 4.5, right, top - 4.5, color=FLAME, width=2), upright=True, gauge="heat"),
        Part(Text(0, top - 13, "HOT", 10, color=FLAME), when="overheated", upright=True),
        Part(Text(0, 2.3 * r, "{slot}", 11, opacity=0.85), upright=True),
    )
    return Sprite(parts, r, team, trail=True)


def _wreck(r: float, team: int) -> Sprite:
    strokes = (Line(-r / 2, y, r / 2, -y, opacity=0.35) for y in (-r / 2, r / 2))
    return Sprite(tuple(Part(stroke, upright=True) for stroke in strokes), r, team)


def _bullet(team: int) -> Sprite:
    tail = Line(-18, 0, 0, 0, width=2.5, opacity=0.6, dashed=bool(team))
    head = Circle(0, 0, 2, color=WHITE, width=0, fill=1)
    return Sprite((Part(Glow(0, 0, 11, opacity=0.7)), Part(tail), Part(head)), 2, team)


def _zone(r: float, holder: int | None) -> Sprite:
    if holder is None:
        return Sprite((Part(Circle(0, 0, r, color=STEEL, opacity=0.5, fill=0.04, dashed=True)),), r)
    caption = Text(0, r + 14, f"{SIDES[holder].name.upper()} HOLDS THE ZONE", 11, opacity=0.75)
    return Sprite((Part(Circle(0, 0, r, opacity=0.7, fill=0.1)), Part(caption)), r, holder)


def _rock(size: int, outline: int) -> Sprite:
    chance, r = random.Random(10 * size + outline), RADIUS_PER_SIZE * size
    corners = 7 + 2 * size
    rays = [
        (math.tau * (i + chance.uniform(-0.2, 0.2)) / corners, chance.uniform(0.85, 1.1))
        for i in range(corners)
    ]
    rim = _scaled(tuple((reach * math.cos(angle), reach * math.sin(angle)) for angle, reach in rays), r)
    craters = [
        Circle(
            round(0.45 * x, 1),
            round(0.45 * y, 1),
            round(chance.uniform(0.1, 0.2) * r, 1),
            color=SPACE,
            width=0,
            fill=0.4,
        )
        for x, y in rim[: 4 * size : 4]
    ]
    shapes: tuple[Shape, ...] = (
        Polygon(rim, color="#1b2338", width=0, fill=1),
        Polygon(rim, color=STEEL, opacity=0.8),
        *craters,
    )
    return Sprite(tuple(Part(shape) for shape in shapes), r)
