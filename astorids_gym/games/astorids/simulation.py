"""The forward model: the referee's own kernel behind a handle for agents."""

import math
from collections.abc import Mapping
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.game import DRAW, Array, side_index
from astorids_gym.core.values import convert
from astorids_gym.games.astorids import batch, geometry
from astorids_gym.games.astorids.bodies import SIDES, Asteroid, Bullet, Ship
from astorids_gym.games.astorids.bots import BOTS
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.events import Events
from astorids_gym.games.astorids.messages import read_commands
from astorids_gym.games.astorids.rollout import play_plans
from astorids_gym.games.astorids.snapshot import Snapshot, restore


def team_of(side: str) -> int:
    return side_index(SIDES, side)


class Simulation:
    """One battle that can be read, stepped and copied.

    It is exact until the first respawn, split or top-up. Those draw from `seed`, not from the real match.
    """

    def __init__(self, config: Config | None = None, seed: int = 0) -> None:
        """A new battle, under the competitive preset unless given a config."""
        config = config or Config.competitive()
        self._adopt(config, batch.start([config], [seed]))

    @classmethod
    def from_state(cls, state: Mapping[str, Any], params: Mapping[str, Any] | Config, seed: int = 0) -> Self:
        """The battle that a `state` message describes. Raises `ValueError` if it describes none."""
        config = params if isinstance(params, Config) else Config.from_params(params)
        return cls.__new__(cls)._adopt(config, restore(state, config, int(seed)))

    def copy(self) -> Self:
        """An independent battle with the same future."""
        return type(self).__new__(type(self))._adopt(self.config, self._battles.copy())

    __copy__ = copy

    def _adopt(self, config: Config, battles: Array) -> Self:
        self.config, self._battles = config, battles
        self._bodies: dict[str, Any] = {}
        return self

    def step(self, actions: Mapping[str, Any]) -> Events:
        """Play one decision step of `{"blue": action, "red": action}`. A side that is left out coasts.

        Commands are checked as the referee checks them. A battle that is over stays as it is.
        """
        size = self.config.team_size
        commands = np.zeros((1, 2, size, 3))
        values = commands.data.cast("B").cast("d")
        for side, action in actions.items():
            team = team_of(side)
            read_commands(action, team, size, values[3 * size * team :])
        self._bodies = {}
        return batch.step(self._battles, commands)[0]

    def rollout(self, player: str, plans: ArrayLike, opponent: str = "bots") -> Events:
        """Play each of `player`'s plans from here against a built-in bot, leaving this battle as it is.

        `plans` has shape (n, steps, team_size, 3): turn, thrust and fire, the last two on above 0.
        Every plan meets the same chance. The result holds each plan's events, summed over its steps.
        """
        plans = np.ascontiguousarray(plans, np.float64)
        if plans.shape[2:] != (self.config.team_size, 3):
            raise UsageError(f"Plans have shape (n, steps, {self.config.team_size}, 3), not {plans.shape}.")
        if opponent not in BOTS:
            raise unknown("opponent", opponent, BOTS)
        return play_plans(self._battles, team_of(player), plans, BOTS[opponent])

    def state(self) -> dict[str, Any]:
        """The battle as the `state` message that agents are sent."""
        return msgspec.to_builtins(Snapshot(self._battles).message())

    @property
    def ships(self) -> list[Ship[int]]:
        """Every ship, dead ones too, in id order."""
        return self._bodies.get("ships") or self._read("ships")

    @property
    def bullets(self) -> list[Bullet[int]]:
        return self._bodies.get("bullets") or self._read("bullets")

    @property
    def asteroids(self) -> list[Asteroid]:
        return self._bodies.get("asteroids") or self._read("asteroids")

    def _read(self, kind: str) -> Any:
        self._bodies[kind] = getattr(Snapshot(self._battles), kind)()
        return self._bodies[kind]

    @property
    def tick(self) -> int:
        return Snapshot(self._battles).tick

    @property
    def time(self) -> float:
        return Snapshot(self._battles).time

    @property
    def score(self) -> tuple[int, int]:
        """Kills, by team."""
        return Snapshot(self._battles).score

    @property
    def points(self) -> tuple[float, float]:
        """Zone points, by team."""
        return Snapshot(self._battles).points

    @property
    def lives(self) -> tuple[int, int]:
        return Snapshot(self._battles).lives

    @property
    def reinforcements(self) -> tuple[int, int]:
        return Snapshot(self._battles).reinforcements

    @property
    def over(self) -> bool:
        return bool(batch.over(self._battles)[0])

    @property
    def winner(self) -> str | None:
        """The winning side or "draw" once the battle is over, and None until then."""
        if not self.over:
            return None
        team = batch.status(self._battles).winner[0]
        return "draw" if team == DRAW else SIDES[team]

    def offset(self, a: Any, b: Any) -> tuple[float, float]:
        """The shortest (dx, dy) from one body or (x, y) point to another, across the wrapping edges."""
        return geometry.offset(self.config, _body(a), _body(b))

    def distance(self, a: Any, b: Any) -> float:
        return math.hypot(*self.offset(a, b))

    def lead(self, shooter: Any, target: Any) -> float:
        """The angle at which to fire to hit a target that keeps its velocity."""
        return geometry.lead(self.config, _body(shooter), _body(target))


class _Point(msgspec.Struct):
    x: float
    y: float
    vx: float = 0.0
    vy: float = 0.0


def _body(thing: Any) -> Any:
    """Something with `.x` and `.y`, from a body, a body's JSON or an (x, y) pair."""
    if hasattr(thing, "x"):
        return thing
    return convert(thing, _Point) if isinstance(thing, dict) else _Point(*thing)
