"""How a bout looks. Blue has a solid arrow and orange a hollow wedge, so colour is not the only clue."""

from astorids_gym.core.scene import Field, Key, Layer, Moment, Part, Scene, Side, Sprite
from astorids_gym.core.shapes import Circle, Glow, Line, Points, Polygon, Shape
from astorids_gym.games.sumo import constants
from astorids_gym.games.sumo.config import Config
from astorids_gym.games.sumo.constants import RING_RADIUS, ROBOT_RADIUS

BUMPED, PUSHED_OUT = 1, 2  # places in the scene's moments
BUMP_NEWTONS = 30.0  # more than a steady shove
EDGE = 1.25 * RING_RADIUS

NIGHT, CLAY, ICE, CHALK, TYRE = "#070b16", "#1d2436", "#1b3d57", "#f2f6ff", "#8b9bb8"
ARROW = ((1.0, 0.0), (-0.7, 0.75), (-0.3, 0.0), (-0.7, -0.75))
WEDGE = ((1.0, 0.0), (0.1, 0.75), (-0.75, 0.75), (-0.75, -0.75), (0.1, -0.75))
SIDES = (Side("blue", "#4cc2ff", ARROW), Side("orange", "#ffa03c", WEDGE))
KEYS = (
    Key("forward", ("ArrowUp", "KeyW"), (1, 0)),
    Key("back", ("ArrowDown", "KeyS"), (-1, 0)),
    Key("turn left", ("ArrowLeft", "KeyA"), (0, 1)),
    Key("turn right", ("ArrowRight", "KeyD"), (0, -1)),
)
COMMANDS = (Field("thrust", 2), Field("turn", 2))
FIELDS = (Field("speed", 2), Field("from centre", 2), *COMMANDS)


def scene(config: Config) -> Scene:
    return Scene(
        origin=(-EDGE, -EDGE),
        size=(2 * EDGE, 2 * EDGE),
        y_up=True,
        decimals=4,
        step_seconds=constants.STEP_SECONDS,
        max_steps=constants.MAX_STEPS,
        sides=SIDES,
        background=NIGHT,
        backdrop=_ring(ICE if config.friction < 0.45 else CLAY),
        sprites=(_robot(0, config.blue_mass), _robot(1, config.orange_mass)),
        layers=(Layer("robot", 2, FIELDS, seated=True),),
        moments=(Moment("bumped", burst=1.8 * ROBOT_RADIUS), Moment("left the ring", "●", 4 * ROBOT_RADIUS)),
        counters=(Field("ring-outs"),),
        commands=COMMANDS,
        keys=KEYS,
    )


def _ring(floor: str) -> tuple[Shape, ...]:
    marks = [Line(x, -0.1, x, 0.1, color=CHALK, opacity=0.25, width=6) for x in (-0.13, 0.13)]
    return (
        Glow(0, 0, EDGE * 1.2, color="#33508f", opacity=0.6),
        Circle(0, 0, RING_RADIUS, color=floor, width=0, fill=1),
        Glow(0, 0, RING_RADIUS, color=CHALK, opacity=0.07),
        Circle(0, 0, RING_RADIUS / 2, color=CHALK, opacity=0.12, width=2, dashed=True),
        *marks,
        Circle(0, 0, RING_RADIUS, color=CHALK, opacity=0.9, width=9),
    )


def _robot(side: int, mass: float) -> Sprite:
    """A heavier robot has a thicker rim."""
    r = ROBOT_RADIUS
    emblem: Points = tuple((round(0.55 * r * x, 4), round(0.55 * r * y, 4)) for x, y in SIDES[side].emblem)
    wheels = [Line(-0.35 * r, y, 0.35 * r, y, color=TYRE, width=9) for y in (-0.68 * r, 0.68 * r)]
    shapes: tuple[Shape, ...] = (
        Glow(0, 0, 2.2 * r, opacity=0.35),
        Circle(0, 0, r, color=NIGHT, width=0, fill=1),
        *wheels,
        Circle(0, 0, 0.96 * r, width=min(4 * mass**1.5, 16), fill=0.16),
        Polygon(emblem, width=3.5, fill=0.22 if side else 1),
    )
    return Sprite(tuple(Part(shape) for shape in shapes), r, side, trail=True)
