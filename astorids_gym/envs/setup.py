"""The options that every environment takes, and the spaces that follow from them."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, MultiDiscrete

from astorids_gym.core.errors import unknown
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.game import Array, Game, Policy, side_index
from astorids_gym.core.learning import OBSERVATION_LIMIT, Rewards, customs, seat_by_seat
from astorids_gym.core.model import ObservingPolicy
from astorids_gym.core.registry import DEFAULT_GAME, load_game
from astorids_gym.envs.arena import SEED_LIMIT, Arena, Task, next_seed
from astorids_gym.envs.policies import load_policy

if TYPE_CHECKING:
    from astorids_gym.viewer.screen import Screen

RENDER_MODES = ["human", "rgb_array"]

Opponent: TypeAlias = str | PathLike[str] | Policy | Callable[[Array], Array] | None

# Stable-Baselines3 saves the observation space with a model, so this attribute tells how it was trained.
STAMP = "astorids_gym_stamp"


def stamp(game: Game) -> str:
    return f"{game.name}, observation version {game.learning.observation_version}"


class Setup:
    """What a user asks of an environment.

    opponent: a spec, a policy, or a function from its observations (n, seats, size) to actions
        (n, seats, values) of the learner's kind. With None the learner plays both sides.
        By default it is the game's choice, which is usually "bots".
    side: the learner's, by name. The game's first by default.
    rewards: the game's struct of weights, or a mapping of those that differ from the defaults.
    per_seat: give each seat its own observation, in a game where a side usually has one.
    continuous: act with the game's own values instead of choosing from its menus.
    repeat: the decision steps for which an action is held.
    fixed: use the standard settings instead of drawing them for each match.
    overrides: settings to change, as in {"battle_seconds": 5}.
    render_mode: "rgb_array" for pictures from `render`, or "human" for a window at game speed.
    substeps: draw each substep of the physics. `render` then gives a list of pictures for the last step.
    """

    def __init__(
        self,
        game: str = DEFAULT_GAME,
        *,
        opponent: Opponent = "default",
        side: str | None = None,
        rewards: Rewards = None,
        per_seat: bool = False,
        continuous: bool = False,
        repeat: int = 1,
        fixed: bool = False,
        overrides: Mapping[str, Any] = {},
        render_mode: str | None = None,
        substeps: bool = False,
    ) -> None:
        rules = seat_by_seat(load_game(game)) if per_seat else load_game(game)
        self.task = Task.of(rules, rewards or {}, continuous, repeat, fixed, overrides)
        self.side = 0 if side is None else side_index(rules.sides, side)
        # A user's function may not be safe in threads, and XLA has threads of its own.
        self.suits_threads = not (callable(opponent) or hasattr(rules, "traced"))
        self.opponent: Policy | None
        if opponent == "default":
            opponent = customs(rules.learning).opponent
        if isinstance(opponent, str | PathLike):
            self.opponent = load_policy(rules, fspath(opponent))
        elif callable(opponent):
            self.opponent = ObservingPolicy(rules.learning, opponent, self.task.continuous)
        else:
            self.opponent = opponent
        self.seats, self.values = self.task.action_shape
        sides = [self.side] if self.opponent else [self.side, 1 - self.side]
        self.seat_names = [f"{rules.sides[side]}_{seat}" for side in sides for seat in range(self.seats)]
        self.render_mode, self.screen = (
            render_mode,
            None if render_mode is None else _screen(rules, render_mode, substeps),
        )
        step_seconds = rules.artist.scene(self.task.settings([0])[0]).step_seconds
        pictures = self.screen.substeps if self.screen else 1
        self.metadata = {
            "render_modes": RENDER_MODES,
            "render_fps": pictures / (step_seconds * self.task.repeat),
        }

    def arena(self, seeds: Sequence[int]) -> Arena:
        return Arena(self.task, self.opponent, self.side, seeds, self.screen)

    def render(self, place: int = 0) -> Any:
        """A picture of one match, in the "rgb_array" mode. A window keeps itself up to date."""
        if self.screen is None or self.screen.windowed:
            return None
        return self.screen.substep_pictures(place) if self.screen.substeps > 1 else self.screen.picture(place)

    def close(self) -> None:
        if self.screen:
            self.screen.close()

    def spaces(self, seats: int) -> tuple[Space[Any], Space[Any]]:
        """The observation and action spaces of so many seats, laid end to end."""
        learning = self.task.game.learning
        seen = Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, (seats * learning.observation_size,), np.float32)
        setattr(seen, STAMP, (stamp(self.task.game), self.task.repeat))
        if self.task.continuous:
            return seen, Box(-1, 1, (seats * self.values,), np.float32)
        return seen, MultiDiscrete(list(learning.choices) * seats)


def _screen(game: Game, render_mode: str, substeps: bool) -> "Screen":
    if render_mode not in RENDER_MODES:
        raise unknown("render mode", render_mode, RENDER_MODES)
    with needs_extra("render"):
        from astorids_gym.viewer.screen import Screen
    return Screen(game, render_mode == "human", substeps)


def reset_seeds(seed: int | None, count: int, *earlier: Arena | None) -> list[int]:
    """Match i of a batch takes `seed + i`. With no seed, each goes on as it would by itself."""
    if seed is None and (played := [last for arena in earlier if arena for last in arena.seeds]):
        return [next_seed(last) for last in played]
    first = int(np.random.default_rng().integers(SEED_LIMIT - count)) if seed is None else int(seed)
    return list(range(first, first + count))
