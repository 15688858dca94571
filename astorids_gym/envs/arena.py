"""The one batched transition under every environment and trainer: a learner's side against an opponent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from astorids_gym.core.duel import scores
from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Events, Game, Policy, Settings
from astorids_gym.core.learning import Rewards, customs, learned_shape, learning_of
from astorids_gym.core.settings import check_fields, check_overrides

if TYPE_CHECKING:
    from astorids_gym.viewer.screen import Screen

SEED_LIMIT = 2**53


@dataclass(frozen=True)
class Task:
    """What a learner is asked to do, apart from whom it plays."""

    game: Game
    rewards: Rewards
    continuous: bool  # the game's own action values, not choices from its menus
    repeat: int  # decision steps for which an action is held
    fixed: bool
    overrides: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        game: Game,
        rewards: Rewards,
        continuous: bool,
        repeat: int | None,
        fixed: bool,
        overrides: Mapping[str, Any],
    ) -> Self:
        """A checked task. `rewards` may be a mapping of the weights that differ from the game's defaults."""
        kind = learning_of(game).rewards_type
        weights = rewards if isinstance(rewards, Mapping) else msgspec.structs.asdict(rewards)
        repeat = game.learning.repeat if repeat is None else repeat
        if not (isinstance(repeat, int) and repeat >= 1):
            raise UsageError(f"An action is repeated a whole number of times, from 1, not {repeat!r}.")
        rewards, overrides = kind(**check_fields(kind, "reward", weights)), check_overrides(game, overrides)
        return cls(game, rewards, continuous or not game.learning.choices, repeat, fixed, overrides)

    def settings(self, seeds: Sequence[int]) -> list[Settings]:
        return [self.game.settings(seed, self.fixed, self.overrides) for seed in seeds]

    @property
    def action_shape(self) -> tuple[int, int]:
        """(seats, values or menus)"""
        seats, values = learned_shape(self.game, self.settings([0])[0])
        return seats, values if self.continuous else len(self.game.learning.choices)


class Outcome(NamedTuple):
    rewards: Array  # (n, seats) float32
    terminated: Array  # (n,)
    truncated: Array  # (n,)
    scores: Array  # (n,) 1, 0.5 or 0 for the learner, in the matches that have ended

    @property
    def ended(self) -> Array:
        return self.terminated | self.truncated


class Arena:
    """A match for each seed. Nothing restarts by itself, as each library has its own rule for that.

    With no opponent the learner has the seats of both sides, starting with those of `side`.
    """

    def __init__(
        self,
        task: Task,
        opponent: Policy | None,
        side: int,
        seeds: Sequence[int],
        screen: "Screen | None" = None,
    ) -> None:
        self.task, self.opponent, self.side, self.seeds = task, opponent, side, list(seeds)
        game, settings = task.game, task.settings(seeds)
        self.state = game.start(settings, seeds)
        self._memory = opponent.start(game.view(self.state, 1 - side)) if opponent else None
        self._actions = np.zeros((len(seeds), 2, *game.action_shape(settings[0])))
        seats, _ = learned_shape(game, settings[0])
        self._events: list[Events] = []  # of the steps for which the last action was held
        self.sides = sides = [side] if opponent else [side, 1 - side]
        self._seats = {side: np.s_[:, at * seats : (at + 1) * seats] for at, side in enumerate(sides)}
        self._places = len(seeds), len(sides) * seats
        self._screen = screen
        if screen:
            screen.begin(self.state, range(len(seeds)), settings)

    def observe(self) -> Array:
        """(n, seats, size)"""
        game = self.task.game
        seen = [game.learning.observe(game.view(self.state, side)) for side in self._seats]
        return seen[0] if self.opponent else np.concatenate(seen, axis=1)

    def step(self, actions: ArrayLike) -> Outcome:
        """Hold the learner's actions, (n, seats, values) or the same flattened, for `task.repeat` steps."""
        task, game = self.task, self.task.game
        held = np.asarray(actions).reshape(*self._places, -1)
        held = held.astype(np.float64 if task.continuous else np.int64, casting="same_kind", copy=False)
        self._events.clear()
        rewards = self._advance(held)
        for _ in range(task.repeat - 1):
            rewards += self._advance(held)
        over = game.over(self.state)
        if not np.count_nonzero(over):
            return Outcome(rewards, over, over.copy(), np.zeros(len(over)))
        status = game.status(self.state)
        for side, seats in self._seats.items():
            rewards[seats] += (over * task.rewards.win * (2 * scores(status.winner, side) - 1))[:, None]
        return Outcome(rewards, status.terminated, status.truncated, scores(status.winner, self.side))

    def info(self, side: int | None = None) -> dict[str, Array]:
        """The game's own report on the last step, each entry (n,), for the learner's side by default."""
        tell, side = customs(self.task.game.learning).info, self.side if side is None else side
        return tell(self.state, self._events, side) if tell else {}

    def _advance(self, held: Array) -> Array:
        """Play one decision step, and give its rewards."""
        game = self.task.game
        for side, seats in self._seats.items():
            if self.task.continuous:
                self._actions[:, side] = held[seats].reshape(len(held), *self._actions.shape[2:])
            else:
                self._actions[:, side] = game.learning.controls(game.view(self.state, side), held[seats])
        if self.opponent:
            view = game.view(self.state, 1 - self.side)
            self._memory, self._actions[:, 1 - self.side] = self.opponent.act(self._memory, view)
        self.state, events = game.step(self.state, self._actions)
        self._events.append(events)
        if self._screen:
            self._screen.step(self.state, events)
        paid = [game.learning.reward(events, side, self.task.rewards) for side in self._seats]
        return np.asarray(paid[0] if self.opponent else np.concatenate(paid, axis=1), np.float32)

    def restart(self, mask: Array) -> None:
        """Begin the next match in the masked places. Its seed follows from the last one's alone."""
        game, places = self.task.game, np.flatnonzero(mask)
        for place in places:
            self.seeds[place] = next_seed(self.seeds[place])
        seeds = [self.seeds[place] for place in places]
        settings = self.task.settings(seeds)
        self.state = game.learning.restart(self.state, mask, settings, seeds)
        if self._screen:
            self._screen.begin(self.state, places.tolist(), settings)
        if self.opponent and self._memory is not None:
            self._memory[mask] = self.opponent.start(game.view(self.state, 1 - self.side))[mask]


def next_seed(seed: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=[1]).generate_state(1, np.uint64)[0]) % SEED_LIMIT
