"""A game that JAX can trace, so that a whole training run compiles into one program. It is `game.traced`.

The methods are those of `Game` and `Learning`, with the same shapes, as pure functions of JAX arrays. Its
states are the game's own. Such a game draws no settings and favours neither side.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from astorids_gym.core.game import Events, Policy, Settings, State, Status, View
from astorids_gym.core.learning import Rewards


class Traced(Protocol):
    @property
    def bots(self) -> Mapping[str, Policy]:
        """All of the game's bots."""

    def start(self, settings: Settings, keys: Any) -> State:
        """`keys` is (n, 2) uint32: the high and low halves of the seeds that `Game.start` would take."""

    def step(self, state: State, actions: Any) -> tuple[State, Events]: ...

    def choose(self, mask: Any, chosen: State, otherwise: State) -> State:
        """Each match from the first state where `mask` holds, and from the second elsewhere."""

    def status(self, state: State) -> Status: ...

    def view(self, state: State, side: int) -> View: ...

    def observe(self, view: View) -> Any: ...

    def controls(self, view: View, choices: Any) -> Any: ...

    def reward(self, events: Events, side: int, weights: Rewards) -> Any: ...

    def info(self, state: State, held: Sequence[Events], side: int) -> dict[str, Any]:
        """As `Customs.info`, but several steps' events come summed into one."""
