"""PettingZoo's parallel environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space

from astorids_gym.core.errors import UsageError
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.game import Array
from astorids_gym.core.registry import DEFAULT_GAME
from astorids_gym.envs.arena import Arena
from astorids_gym.envs.setup import Setup, reset_seeds

with needs_extra("pettingzoo"):
    from pettingzoo import ParallelEnv

ByAgent = dict[str, Any]


class SeatsEnv(ParallelEnv):  # type: ignore[misc]
    """An agent for each seat, such as `blue_0`. All of them stay until the match ends."""

    arena: Arena | None = None

    def __init__(self, game: str = DEFAULT_GAME, **options: Any) -> None:
        self.setup = Setup(game, **options)
        self.metadata = {"name": f"{self.setup.task.game.name}_v0", **self.setup.metadata}
        self.render_mode = self.setup.render_mode
        self.possible_agents = self.setup.seat_names
        self.agents: list[str] = []
        self._spaces = {agent: self.setup.spaces(1) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][1]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        self.arena = arena = self.setup.arena(reset_seeds(seed, 1, self.arena))
        self.agents = list(self.possible_agents)
        return self._by_agent(arena.observe()[0]), {agent: {"seed": arena.seeds[0]} for agent in self.agents}

    def step(self, actions: Mapping[str, Array]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """An agent that is left out does nothing."""
        if not (self.arena and self.agents):
            raise UsageError("No match is being played. Call reset() first.")
        if strangers := actions.keys() - set(self.agents):
            raise UsageError(f"There is no agent {strangers.pop()!r}; they are {', '.join(self.agents)}.")
        nothing = np.zeros(self.setup.values, np.int64)
        outcome = self.arena.step([actions.get(agent, nothing) for agent in self.agents])
        result = (
            self._by_agent(self.arena.observe()[0]),
            self._by_agent(outcome.rewards[0].tolist()),
            dict.fromkeys(self.agents, outcome.terminated.item()),
            dict.fromkeys(self.agents, outcome.truncated.item()),
            self._by_agent(dict(told) for told in self._told(self.arena) for _ in range(self.setup.seats)),
        )
        if outcome.ended.item():
            score = outcome.scores.item()
            for seat, info in enumerate(result[-1].values()):
                info["score"] = score if seat < self.setup.seats else 1 - score
            self.agents = []
        return result

    def render(self) -> Any:
        return self.setup.render()

    def close(self) -> None:
        self.setup.close()

    def _told(self, arena: Arena) -> list[dict[str, Any]]:
        return [{name: values.item() for name, values in arena.info(side).items()} for side in arena.sides]

    def _by_agent(self, values: Any) -> ByAgent:
        return dict(zip(self.agents, values, strict=True))


parallel_env = SeatsEnv
