"""Gymnasium's vector environment, as one compiled batch for each thread."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.envs.arena import Arena, Outcome
from astorids_gym.envs.setup import RENDER_MODES, Setup, reset_seeds

MATCHES_PER_THREAD = 128  # with fewer, handing the work over costs more than it saves


class TeamVectorEnv(VectorEnv[Array, Array, Array]):
    """Many of `TeamEnv`. The call after a match ends ignores its action and gives the next one's first view.

    By default it uses as many `threads` as help, but only one with an opponent that is the caller's function.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, threads: int | None = None, **options: Any) -> None:
        if num_envs < 1:
            raise UsageError(f"A vector environment needs at least one match, not {num_envs}.")
        self.setup, self.num_envs = Setup(**options), num_envs
        spaces = self.setup.spaces(len(self.setup.seat_names))
        self.single_observation_space, self.single_action_space = spaces
        self.observation_space, self.action_space = (batch_space(space, num_envs) for space in spaces)
        self.render_mode, self.metadata = self.setup.render_mode, self.metadata | self.setup.metadata
        if self.render_mode:
            threads = 1  # one screen follows one batch
        elif threads is None and not callable(options.get("opponent")):
            threads = min(os.cpu_count() or 1, num_envs // MATCHES_PER_THREAD)
        shares = np.array_split(range(num_envs), max(1, min(threads or 1, num_envs)))
        self._shares = [slice(share[0], share[-1] + 1) for share in shares]
        self._workers = ThreadPoolExecutor(len(shares))
        self._ended = np.zeros(num_envs, np.bool_)
        self.arenas: list[Arena] = []

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(seed, Sequence):
            if len(seeds := list(seed)) != self.num_envs:
                raise UsageError(f"Give one seed or {self.num_envs}, not {len(seeds)}.")
        else:
            super().reset(seed=seed)
            seeds = reset_seeds(seed, self.num_envs, *self.arenas)
        self.arenas = [self.setup.arena(seeds[share]) for share in self._shares]
        self._ended[:] = False
        seen = np.concatenate([arena.observe() for arena in self.arenas])
        return seen.reshape(self.num_envs, -1), {"seed": np.array(seeds), "_seed": ~self._ended}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self.arenas:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        actions = np.asarray(actions).reshape(self.num_envs, -1)
        seen = np.empty(self.observation_space.shape or (), np.float32)

        def advance(arena: Arena, share: slice) -> tuple[Outcome, dict[str, Array]]:
            outcome, told, restarting = arena.step(actions[share]), arena.info(), self._ended[share]
            if restarting.any():
                arena.restart(restarting)
                for field in outcome:
                    field[restarting] = 0
            seen[share] = arena.observe().reshape(len(restarting), -1)
            return outcome, told

        own, *others = zip(self.arenas, self._shares, strict=True)
        futures = [self._workers.submit(advance, *other) for other in others]
        parts, told = zip(advance(*own), *(future.result() for future in futures), strict=True)
        outcome = Outcome(*map(np.concatenate, zip(*parts, strict=True)))
        info = {}
        for name in told[0]:
            played = info[f"_{name}"] = ~self._ended
            info[name] = np.concatenate([part[name] for part in told]) * played
        self._ended = outcome.ended
        if self._ended.any():
            info |= {"score": outcome.scores * self._ended, "_score": outcome.ended}
        return (
            seen,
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
        self.setup.close()
        self._workers.shutdown()
