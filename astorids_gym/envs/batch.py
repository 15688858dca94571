"""Many matches for the vector environments, as one arena for each thread."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.envs.arena import Arena, Outcome
from astorids_gym.envs.setup import Setup

MATCHES_PER_THREAD = 128  # with fewer, handing the work over costs more than it saves

Part = TypeVar("Part")


class Batch:
    """By default it uses as many `threads` as help."""

    def __init__(self, setup: Setup, matches: int, threads: int | None) -> None:
        if matches < 1:
            raise UsageError(f"A vector environment needs at least one match, not {matches}.")
        if setup.render_mode:
            threads = 1  # one screen follows one batch
        elif threads is None and setup.suits_threads:
            threads = min(os.cpu_count() or 1, matches // MATCHES_PER_THREAD)
        shares = np.array_split(range(matches), max(1, min(threads or 1, matches)))
        self._setup, self._shares = setup, [slice(share[0], share[-1] + 1) for share in shares]
        self._shape = matches, len(setup.seat_names), setup.task.game.learning.observation_size
        self._workers = ThreadPoolExecutor(len(shares))
        self.arenas: list[Arena] = []

    def begin(self, seeds: Sequence[int]) -> Array:
        """Gives the observations, (matches, seats, size), as do the other methods."""
        self.arenas = [self._setup.arena(seeds[share]) for share in self._shares]
        return np.concatenate([arena.observe() for arena in self.arenas])

    def step(self, actions: Array, restarting: Array) -> tuple[Array, Outcome, dict[str, Array]]:
        """Also gives the game's `info`. Matches that are `restarting` do that instead, and give zeros."""
        actions, seen = np.asarray(actions).reshape(len(restarting), -1), np.empty(self._shape, np.float32)

        def advance(arena: Arena, share: slice) -> tuple[Outcome, dict[str, Array]]:
            outcome, told = arena.step(actions[share]), arena.info()
            if restarting[share].any():
                arena.restart(restarting[share])
                for field in (*outcome, *told.values()):
                    field[restarting[share]] = 0
            seen[share] = arena.observe()
            return outcome, told

        outcomes, told = zip(*self._each(advance), strict=True)
        info = {name: np.concatenate([part[name] for part in told]) for name in told[0]}
        return seen, Outcome(*map(np.concatenate, zip(*outcomes, strict=True))), info

    def restart(self, mask: Array, seen: Array) -> None:
        """Brings `seen` up to date."""

        def begin_again(arena: Arena, share: slice) -> None:
            if mask[share].any():
                arena.restart(mask[share])
                seen[share] = arena.observe()

        self._each(begin_again)

    def close(self) -> None:
        self._setup.close()
        self._workers.shutdown()

    def _each(self, work: Callable[[Arena, slice], Part]) -> list[Part]:
        own, *others = zip(self.arenas, self._shares, strict=True)
        futures = [self._workers.submit(work, *other) for other in others]
        return [work(*own), *(future.result() for future in futures)]
