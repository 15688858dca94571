"""Gymnasium's single environment."""

from typing import Any

import gymnasium

from astorids_gym.core.game import Array
from astorids_gym.envs.arena import Arena
from astorids_gym.envs.setup import RENDER_MODES, Setup, reset_seeds


class TeamEnv(gymnasium.Env[Array, Array]):
    """One policy plays a whole side. It sees every seat's observation, and is paid their mean reward.

    The options are those of `Setup`. `info` holds the `seed` after a reset and the `score` at the end.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012
    arena: Arena | None = None

    def __init__(self, **options: Any) -> None:
        self.setup = Setup(**options)
        self.render_mode, self.metadata = self.setup.render_mode, self.setup.metadata
        self.observation_space, self.action_space = self.setup.spaces(len(self.setup.seat_names))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.arena = self.setup.arena(reset_seeds(seed, 1, self.arena))
        return self.arena.observe().reshape(-1), {"seed": self.arena.seeds[0]}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self.arena is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        outcome = self.arena.step(action)
        terminated, truncated = outcome.terminated.item(), outcome.truncated.item()
        info = {name: values.item() for name, values in self.arena.info().items()}
        if terminated or truncated:
            info["score"] = outcome.scores.item()
        rewards = outcome.rewards[0].tolist()
        return self.arena.observe().reshape(-1), sum(rewards) / len(rewards), terminated, truncated, info

    def render(self) -> Any:
        return self.setup.render()

    def close(self) -> None:
        self.setup.close()
