"""What a battle is made of. These types define the JSON, an agent's objects and the kernel's records alike.

A team is "blue" or "red" in JSON, and 0 or 1 everywhere else.
"""

from typing import Annotated, Generic, Literal, NoReturn, TypeVar

from msgspec import Meta, Struct

from astorids_gym.core.values import Real

MAX_COMMANDS = 1000
SIDES = ("blue", "red")
Side = Literal["blue", "red"]
Team = TypeVar("Team")
Number = TypeVar("Number")
Whole = Annotated[int, Meta(ge=-(2**53), le=2**53)]


class Body(Struct, gc=False):
    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(
            f"{type(self).__name__}.{name} is read-only. "
            "To try another position, edit sim.state() and make a new simulation from it."
        )


class Ship(Body, Generic[Team], gc=False):
    id: Whole
    team: Team
    alive: bool
    x: Real
    y: Real
    vx: Real
    vy: Real
    angle: Real
    hp: Whole
    cooldown: Real
    invuln: Real
    respawn: Real
    heat: Real
    overheated: bool
    thrusting: bool
    kills: Whole
    deaths: Whole


class Bullet(Body, Generic[Team], gc=False):
    x: Real
    y: Real
    vx: Real
    vy: Real
    life: Real
    team: Team
    owner: Whole


class Asteroid(Body, gc=False):
    x: Real
    y: Real
    vx: Real
    vy: Real
    r: Real
    size: Annotated[int, Meta(ge=1, le=3)]
    hp: Whole
    angle: Real
    spin: Real


class ByTeam(Struct, Generic[Number], gc=False):
    blue: Number
    red: Number


class StateMessage(Struct, gc=False):
    """The state that both agents are sent."""

    tick: int
    time: Real
    score: ByTeam[Whole]
    points: ByTeam[Real]
    lives: ByTeam[Whole]
    reinforcements: ByTeam[Whole]
    ships: list[Ship[Side]]
    bullets: Annotated[list[Bullet[Side]], Meta(max_length=10_000)]
    asteroids: Annotated[list[Asteroid], Meta(max_length=10_000)]


class Command(Struct):
    """`turn` is limited to the range from -1 to 1, and positive is clockwise on screen."""

    id: int
    turn: float = 0.0
    thrust: bool = False
    fire: bool = False


class ActionMessage(Struct):
    """An agent's answer. A ship without a command coasts."""

    ships: Annotated[list[Command], Meta(max_length=MAX_COMMANDS)]
