"""Gymnasium's vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.envs.batch import Batch
from astorids_gym.envs.setup import RENDER_MODES, Setup, reset_seeds


class TeamVectorEnv(VectorEnv[Array, Array, Array]):
    """Many of `TeamEnv`. The call after a match ends ignores its action and gives the next one's first view.

    `threads` is as in `Batch`.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, threads: int | None = None, **options: Any) -> None:
        self.setup, self.num_envs = Setup(**options), num_envs
        self._batch = Batch(self.setup, num_envs, threads)
        spaces = self.setup.spaces(len(self.setup.seat_names))
        self.single_observation_space, self.single_action_space = spaces
        self.observation_space, self.action_space = (batch_space(space, num_envs) for space in spaces)
        self.render_mode, self.metadata = self.setup.render_mode, self.metadata | self.setup.metadata
        self._ended = np.zeros(num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(seed, Sequence):
            if len(seeds := list(seed)) != self.num_envs:
                raise UsageError(f"Give one seed or {self.num_envs}, not {len(seeds)}.")
        else:
            super().reset(seed=seed)
            seeds = reset_seeds(seed, self.num_envs, *self._batch.arenas)
        seen, self._ended[:] = self._batch.begin(seeds), False
        return seen.reshape(self.num_envs, -1), {"seed": np.array(seeds), "_seed": ~self._ended}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self._batch.arenas:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        seen, outcome, info = self._batch.step(actions, restarting=self._ended)
        info |= {f"_{name}": ~self._ended for name in info}
        self._ended = outcome.ended
        if self._ended.any():
            info |= {"score": outcome.scores * self._ended, "_score": outcome.ended}
        return (
            seen.reshape(self.num_envs, -1),
            outcome.rewards.mean(axis=1, dtype=np.float64),
            outcome.terminated,
            outcome.truncated,
            info,
        )

    def render(self) -> Any:
        return (
            tuple(map(self.setup.render, range(self.num_envs))) if self.render_mode == "rgb_array" else None
        )

    def close_extras(self, **_: Any) -> None:
        self._batch.close()
