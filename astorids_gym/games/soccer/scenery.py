"""How a match looks. Blue has a solid arrow and yellow a hollow wedge, so colour is not the only clue."""

from astorids_gym.core.scene import Field, Key, Layer, Moment, Part, Scene, Side, Sprite
from astorids_gym.core.shapes import Circle, Glow, Line, Points, Polygon, Shape, Text
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import (
    AREA_DEPTH,
    AREA_HALF_WIDTH,
    BALL_RADIUS,
    CHAMFER,
    HALF_LENGTH,
    HALF_MOUTH,
    HALF_WIDTH,
    POCKET_DEPTH,
    ROBOT_HALF_SIDE,
    ROBOTS,
    STEP_SECONDS,
)

BALL, BALL_IN_NET = 3, 4  # places in the scene's sprites, after each side's robot
CENTRE_CIRCLE, BORDER = 0.2, 0.05

NIGHT, GRASS, CHALK, ORANGE, TYRE = "#070b16", "#12452f", "#f2f6ff", "#ff8a2a", "#aab6cc"
ARROW = ((1.0, 0.0), (-0.7, 0.75), (-0.3, 0.0), (-0.7, -0.75))
WEDGE = ((1.0, 0.0), (-0.75, 0.8), (-0.75, -0.8))
SIDES = (Side("blue", "#4cc2ff", ARROW), Side("yellow", "#ffd93c", WEDGE))
KEYS = (
    Key("forward", ("ArrowUp", "KeyW"), (0.6, 0.6)),
    Key("back", ("ArrowDown", "KeyS"), (-0.6, -0.6)),
    Key("turn left", ("ArrowLeft", "KeyA"), (-0.1, 0.1)),
    Key("turn right", ("ArrowRight", "KeyD"), (0.1, -0.1)),
)


def scene(config: Config) -> Scene:
    right, top = HALF_LENGTH + POCKET_DEPTH + BORDER, HALF_WIDTH + BORDER
    ball = Part(Circle(0, 0, BALL_RADIUS, color=ORANGE, width=0, fill=1))
    glow = Part(Glow(0, 0, 3 * BALL_RADIUS, color=ORANGE, opacity=0.5))
    return Scene(
        origin=(-right, -top),
        size=(2 * right, 2 * top),
        y_up=True,
        decimals=4,
        step_seconds=STEP_SECONDS,
        max_steps=config.max_steps,
        sides=SIDES,
        background=NIGHT,
        backdrop=(*_field(), *_end(0), *_end(1)),
        sprites=(
            _robot(0),
            _robot(1),
            Sprite((glow, ball), BALL_RADIUS, trail=True),
            Sprite((glow,), BALL_RADIUS),
        ),
        layers=(
            Layer("robot", ROBOTS, (Field("speed", 2), Field("spin", 1)), seated=True),
            Layer("ball", 1, (Field("speed", 2),)),
            Layer("goal", 1),  # where the ball ended, in a frame that already shows the kickoff
        ),
        moments=tuple(Moment(f"scored by {side.name}", "●", 0.25, index) for index, side in enumerate(SIDES)),
        counters=(Field("goals"),),
        commands=(Field("left wheel", 2), Field("right wheel", 2)),
        keys=KEYS,
    )


def _field() -> list[Shape]:
    x, y = HALF_LENGTH, HALF_WIDTH
    half = ((x, y - CHAMFER), (x - CHAMFER, y), (CHAMFER - x, y), (-x, y - CHAMFER))
    outline = (*half, *((-x, -y) for x, y in half))
    return [
        Polygon(outline, color=GRASS, width=0, fill=1),
        Glow(0, 0, y, color=CHALK, opacity=0.06),
        Line(0, -y, 0, y, color=CHALK, opacity=0.45, width=3),
        Circle(0, 0, CENTRE_CIRCLE, color=CHALK, opacity=0.45, width=3),
        Polygon(outline, color=CHALK, opacity=0.9, width=5),
    ]


def _end(side: int) -> list[Shape]:
    """The goal that a side defends, and its area."""
    out = 1 if side else -1
    area = _box(out * (HALF_LENGTH - AREA_DEPTH), out * HALF_LENGTH, AREA_HALF_WIDTH)
    pocket = _box(out * HALF_LENGTH, out * (HALF_LENGTH + POCKET_DEPTH), HALF_MOUTH)
    return [
        Polygon(area, color=CHALK, opacity=0.45, width=3),
        Polygon(pocket, color=SIDES[side].color, width=5, fill=0.18),
    ]


def _robot(side: int) -> Sprite:
    a = ROBOT_HALF_SIDE
    emblem: Points = tuple((round(0.55 * a * x, 4), round(0.55 * a * y, 4)) for x, y in SIDES[side].emblem)
    shapes: tuple[Shape, ...] = (
        Polygon(_box(-a, a, a), color=NIGHT, width=0, fill=1),
        *(Line(-0.5 * a, y, 0.5 * a, y, color=TYRE, width=5) for y in (-0.75 * a, 0.75 * a)),
        Polygon(_box(-a, a, a), width=3, fill=0.16),
        Polygon(emblem, width=2.5, fill=0.22 if side else 1),
        Text(0, 1.9 * a, "{slot}", 16),
    )
    return Sprite(tuple(Part(shape) for shape in shapes), 1.42 * a, side)


def _box(x1: float, x2: float, half_height: float) -> Points:
    return (x1, -half_height), (x2, -half_height), (x2, half_height), (x1, half_height)
