"""The contract between a game and everything that plays it.

All of it is batched: a state holds `n` matches, and a single match is a batch of one. A side is 0 or 1.
Rules do no I/O and read no clock, and each match draws only from the random stream inside its own state.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from astorids_gym.core.errors import unknown

if TYPE_CHECKING:
    from astorids_gym.core.learning import Learning
    from astorids_gym.core.scene import Artist

Array: TypeAlias = NDArray[Any]
Json: TypeAlias = Any  # whatever msgspec can encode

# Each game chooses these types. Code outside the game only passes them along.
Settings: TypeAlias = Any  # a frozen msgspec struct with a `decision_ms` field
State: TypeAlias = Any
View: TypeAlias = Any
Events: TypeAlias = Any
Memory: TypeAlias = Any

DRAW = -1


def side_index(sides: Sequence[str], side: str) -> int:
    if side not in sides:
        raise unknown("side", str(side), sides)
    return sides.index(side)


class Status(NamedTuple):
    terminated: Array  # (n,) bool: ended by the rules
    truncated: Array  # (n,) bool: ended by the clock alone
    winner: Array  # (n,) 0, 1 or DRAW, were the match to end now
    totals: Array  # (n, 2) each side's score


class Policy(Protocol):
    """Plays one side of a batch from its view alone.

    Chance comes from its own memory, seeded from its side and its first view, never from the match's stream.
    """

    @property
    def version(self) -> str:
        """Changes whenever the policy's play does, so that a league knows what to replay."""

    def start(self, view: View) -> Memory:
        """Fresh memory, with the batch as its first axis."""

    def act(self, memory: Memory, view: View) -> tuple[Memory, Array]:
        """Actions of shape (n, seats, values). The memory may be updated in place."""


class Messages(Protocol):
    """A game's JSON, for a batch of one."""

    same_for_both_sides: bool  # if so, a view is encoded once and sent to both

    @property
    def types(self) -> Mapping[str, Any]:
        """The msgspec types of "params", "state" and "action", from which their JSON Schemas are made."""

    def write_params(self, settings: Settings) -> dict[str, Any]:
        """What an agent is told before a match."""

    def read_params(self, params: Mapping[str, Any]) -> Settings: ...

    def write_view(self, view: View) -> Json: ...

    def read_view(self, message: Json, settings: Settings, side: int) -> View:
        """From plain JSON or the "state" type. Raises `UsageError` if it is no view under these settings."""

    def write_action(self, action: Array, side: int) -> Json:
        """`action` has shape (seats, values)."""

    def read_action(self, message: object, side: int, action: Array) -> list[str]:
        """Fill the zeroed `action` from an untrusted message, and give a reason for each part rejected."""

    def rare_views(self, message: dict[str, Any], side: int) -> Mapping[str, Json]:
        """Positions that agents tend to forget, by description, made from an opening view's JSON."""


class Game(Protocol):
    name: str
    sides: tuple[str, str]
    rules_version: int  # raised when the same actions would give a different match
    settings_type: type[Settings]
    drawn: tuple[str, ...]  # the settings that are drawn from a match's seed
    baselines: tuple[str, ...]  # the specs that an entry is evaluated against

    @property
    def bots(self) -> Mapping[str, Policy]:
        """The built-in agents, by spec."""

    @property
    def players(self) -> Mapping[str, str]:
        """The built-in agents that are Python classes, as `module:Class` by spec. May be empty."""

    @property
    def messages(self) -> Messages: ...

    @property
    def artist(self) -> "Artist": ...

    @property
    def learning(self) -> "Learning":
        """A game that lacks it can be played, but not learned."""

    def settings(self, seed: int, fixed: bool, overrides: Mapping[str, Any]) -> Settings:
        """A match's settings: drawn from the seed unless `fixed`, then overridden."""

    def action_shape(self, settings: Settings) -> tuple[int, int]:
        """(seats, values) for one side. All zeros is the action of a side that does not answer."""

    def start(self, settings: Sequence[Settings], seeds: Sequence[int]) -> State:
        """One new match for each pair of settings and seed."""

    def step(self, state: State, actions: Array) -> tuple[State, Events]:
        """Play one decision step with float64 actions of shape (n, 2, seats, values).

        The state may be updated in place. Finished matches stay as they are.
        """

    def over(self, state: State) -> Array:
        """(n,) bool. Cheap enough to ask after every step."""

    def status(self, state: State) -> Status: ...

    def view(self, state: State, side: int) -> View:
        """All that this side may know. It is valid until the next step, and reading it changes nothing."""

    def summary(self, state: State) -> dict[str, Any]:
        """The game's own fields in the result of a batch of one.

        A field that holds a number for each side is shown beside the total. `deaths`, if present,
        holds each side's losses by cause.
        """

    def compile(self) -> None:
        """Compile or load all that an agent may call, so that none of it happens on the agent's clock."""
