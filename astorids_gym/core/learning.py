"""What a game adds to its rules so that networks can learn it. It is the `learning` of a `Game`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from astorids_gym.core.game import Array, Events, Settings, State, View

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
