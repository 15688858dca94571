"""A functional environment under Jumanji's contract, for a game that JAX can trace."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np

from astorids_gym.core.extras import needs_extra
from astorids_gym.core.game import Array, side_index
from astorids_gym.core.learning import OBSERVATION_LIMIT, Rewards, customs
from astorids_gym.core.registry import load_game
from astorids_gym.envs.arena import Task

with needs_extra("jumanji"):
    import jax
    import jax.numpy as jnp
    from jumanji import Environment, specs
    from jumanji.types import StepType, TimeStep, restart

    from astorids_gym.core.xla import keep_programs
    from astorids_gym.envs.traced import Matches, TracedArena, traced_policy


class State(NamedTuple):
    matches: Matches  # a batch of one
    key: Any
    steps: Any


class JumanjiEnv(Environment):  # type: ignore[misc]
    """One policy plays a whole side, as in `TeamEnv`, whose options these are.

    `reset` and `step` are pure, so they work under `jit`, `vmap` and `scan`. `jax.random.key(seed)` gives the
    episode that the seed gives on the other paths. The opponent must be a bot or an `.npz` model.
    """

    def __init__(
        self,
        game: str,
        *,
        opponent: str | PathLike[str] = "default",
        side: str | None = None,
        rewards: Rewards = None,
        repeat: int = 1,
        overrides: Mapping[str, Any] = {},
    ) -> None:
        keep_programs()
        rules = load_game(game)
        task = Task.of(rules, rewards or {}, True, repeat, True, overrides)
        opponent = customs(rules.learning).opponent if opponent == "default" else opponent
        policy = traced_policy(rules, fspath(opponent) if isinstance(opponent, PathLike) else opponent)
        self._arena = TracedArena(task, policy, 0 if side is None else side_index(rules.sides, side))
        super().__init__()

    def reset(self, key: Any) -> tuple[State, TimeStep]:
        matches = self._arena.begin(jax.random.key_data(key)[None, -2:])
        _, _, told = jax.eval_shape(self._arena.step, matches, self.action_spec.generate_value())
        extras = {name: jnp.zeros((), value.dtype) for name, value in told.items()}
        first = restart(self._observe(matches), extras, dtype=jnp.float32)
        return State(matches, key, jnp.int32(0)), first

    def step(self, state: State, action: Any) -> tuple[State, TimeStep]:
        """A match that the clock ends keeps a discount of 1."""
        matches, outcome, told = self._arena.step(state.matches, jnp.asarray(action))
        return State(matches, state.key, state.steps + self._arena.task.repeat), TimeStep(
            step_type=jnp.where(outcome.ended[0], StepType.LAST, StepType.MID),
            reward=outcome.rewards.mean(),
            discount=1 - outcome.terminated[0].astype(jnp.float32),
            observation=self._observe(matches),
            extras={name: values[0] for name, values in told.items()},
        )

    @cached_property
    def observation_spec(self) -> specs.BoundedArray:
        task = self._arena.task
        size = task.action_shape[0] * task.game.learning.observation_size
        return specs.BoundedArray((size,), jnp.float32, -OBSERVATION_LIMIT, OBSERVATION_LIMIT, "observation")

    @cached_property
    def action_spec(self) -> specs.BoundedArray:
        seats, values = self._arena.task.action_shape
        return specs.BoundedArray((seats * values,), jnp.float32, -1, 1, "action")

    def render(self, state: State) -> Array:
        """One match as a picture: (height, width, 3) uint8."""
        with needs_extra("render"):
            from astorids_gym.viewer.painter import Painter
        artist = self._arena.task.game.artist
        scene = artist.scene(self._arena.settings)
        frames = np.zeros((1, scene.frame_size), np.float32)
        artist.draw(state.matches.state, None, 0, frames[0])
        return Painter(scene).paint(frames, int(state.steps))

    def _observe(self, matches: Matches) -> Any:
        return self._arena.observe(matches).ravel()
