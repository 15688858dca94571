"""What a game adds to its rules so that networks can learn it. It is the `learning` of a `Game`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Events, Game, Settings, State, View

Rewards: TypeAlias = Any  # a frozen msgspec struct of weights, with defaults and a `win` field

OBSERVATION_LIMIT = 5.0


class Learning(Protocol):
    """One network plays every seat of a side, each from its own observation.

    A network gives either the game's own action values, or a choice from each of a few short menus.
    """

    observation_version: int  # raised when a trained model would see or do something different
    observation_size: int
    entities: tuple[tuple[int, int], ...]
    """(slots, values) for each kind of thing that ends an observation. An empty slot starts with 0."""
    choices: tuple[int, ...]  # the length of each menu; empty if the game has none
    repeat: int  # decision steps for which a trainer holds an action, by default
    rewards_type: type[Rewards]
    examiners: tuple[str, ...]  # the bots that a trainer measures progress against
    trained: Path  # the folder of models that go by their bare names

    def observe(self, view: View) -> Array:
        """(n, seats, observation_size) float32 within ±OBSERVATION_LIMIT. It does not reveal the side."""

    def controls(self, view: View, choices: Array) -> Array:
        """The actions (n, seats, values) that carry out int64 `choices` (n, seats, menus) in this step."""

    def reward(self, events: Events, side: int, weights: Rewards) -> Array:
        """(n, seats) for one step. The caller adds `weights.win` when a match ends."""

    def restart(self, state: State, mask: Array, settings: Sequence[Settings], seeds: Sequence[int]) -> State:
        """Replace the masked matches with new ones, as `Game.start` makes them. May work in place."""


@dataclass(frozen=True)
class Customs:
    """Where a game departs from the usual. A `Learning` that does so has these as its `customs`."""

    seats_per_network: int = 1
    """Above 1, so many seats count as one: one observation and reward, and their actions end to end."""
    opponent: str = "bots"  # of an environment, by default
    info: Callable[[State, Sequence[Events], int], dict[str, Any]] | None = None
    """What an environment tells a side after holding an action through these steps' events. Each is (n,)."""
    ppo: Mapping[str, Any] = field(default_factory=dict)  # the trainer's defaults that differ


USUAL = Customs()


def learning_of(game: Game) -> Learning:
    if not hasattr(game, "learning"):
        raise UsageError(f"{game.name} defines no observations or rewards to learn from.")
    return game.learning


def seat_by_seat(game: Game) -> Game:
    """The same game, with a `learning` in which no seats are joined. A game that joins them may offer one."""
    return getattr(game, "per_seat", game)


def customs(learning: Learning) -> Customs:
    return getattr(learning, "customs", USUAL)


def learned_shape(game: Game, settings: Settings) -> tuple[int, int]:
    """A side's action as networks give it: (seats, values), with the seats of one network joined."""
    (seats, values), joined = game.action_shape(settings), customs(game.learning).seats_per_network
    return seats // joined, values * joined
