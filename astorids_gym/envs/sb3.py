"""A Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np

from astorids_gym.core.extras import needs_extra
from astorids_gym.core.game import Array
from astorids_gym.envs.batch import Batch
from astorids_gym.envs.setup import Setup, reset_seeds

with needs_extra("sb3"):
    from stable_baselines3.common.vec_env import VecEnv


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """So many `matches`, which restart at once. The other options are those of `Setup`.

    An environment is a whole side, as in `TeamEnv`. With `per_seat` it is one seat, so that one small
    policy learns from them all, which is much quicker.
    """

    def __init__(
        self, matches: int = 64, *, per_seat: bool = False, threads: int | None = None, **options: Any
    ) -> None:
        self.setup, self.matches = Setup(per_seat=per_seat, **options), matches
        self._batch = Batch(self.setup, matches, threads)
        self.render_mode = self.setup.render_mode
        seats = len(self.setup.seat_names)
        self._envs_per_match = seats if per_seat else 1
        super().__init__(matches * self._envs_per_match, *self.setup.spaces(1 if per_seat else seats))

    def reset(self) -> Array:
        seen = self._batch.begin(reset_seeds(self._seeds[0], self.matches, *self._batch.arenas))
        self._reset_seeds()
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.monotonic()
        return seen.reshape(self.num_envs, -1)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        if not self._batch.arenas:
            raise RuntimeError("Call reset() before step().")
        by_match, outcome, told = self._batch.step(self._actions, restarting=np.zeros(self.matches, np.bool_))
        seen = by_match.reshape(self.num_envs, -1)  # the same memory
        rewards = outcome.rewards.reshape(self.num_envs, -1).mean(axis=1)
        dones = outcome.ended.repeat(self._envs_per_match)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for name, values in told.items():
            for info, value in zip(infos, values.repeat(self._envs_per_match).tolist(), strict=True):
                info[name] = value
        for env in np.flatnonzero(dones):
            match, seconds = env // self._envs_per_match, time.monotonic() - self._began
            infos[env] |= {
                "terminal_observation": seen[env].copy(),
                "TimeLimit.truncated": bool(outcome.truncated[match]),
                "episode": {"r": float(self._returns[env]), "l": int(self._lengths[env]), "t": seconds},
                "score": float(outcome.scores[match]),
            }
        if dones.any():
            self._returns[dones], self._lengths[dones] = 0, 0
            self._batch.restart(outcome.ended, by_match)
        return seen, rewards, dones, infos

    def render(self, mode: str | None = None) -> Array | None:
        """The first match."""
        return self.setup.render()

    def close(self) -> None:
        self._batch.close()

    # All the matches live in this one object, so it answers for each of them.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
