"""The forward model: the referee's own transition behind a handle for agents."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.games.soccer import host, messages, rules
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import SIDES, TEAM_SIZE
from astorids_gym.games.soccer.messages import WHEELS, Messages, team_of
from astorids_gym.games.soccer.rollout import Outcomes, play_plans


class Simulation:
    """One match that can be read, stepped and copied.

    It is exact until the first goal. The kickoff after it draws from `seed`, not from the real match.
    """

    def __init__(self, config: Config | None = None, seed: int = 0) -> None:
        self.config = config or Config()
        self._match = host.start([self.config], [seed])

    @classmethod
    def from_state(cls, state: Mapping[str, Any], params: Mapping[str, Any] | Config, seed: int = 0) -> Self:
        """The match that a `state` message describes. Raises `ValueError` if it describes none."""
        sim = cls(params if isinstance(params, Config) else Messages().read_params(params), seed)
        table, goals, step, _ = Messages().read_view(state, sim.config, 0)
        sim._match = sim._match._replace(table=table, goals=goals, step=step)
        return sim

    def copy(self) -> Self:
        """An independent match with the same future."""
        return copy.copy(self)

    def step(self, actions: Mapping[str, Any]) -> int:
        """Play one step of `{"blue": action, "yellow": action}`, checked as the referee checks.

        A side that is left out brakes. Gives 1 if blue scored, −1 if yellow did, and otherwise 0.
        """
        wheels = np.zeros((1, 2, TEAM_SIZE, 2))
        for side, action in actions.items():
            Messages().read_action(action, team_of(side), wheels[0, team_of(side)])
        self._match, events = host.step(self._match, wheels)
        vars(self).pop("_told", None)
        return events.goal.item()

    def rollout(self, player: str, plans: ArrayLike, opponent: str = "bots") -> Outcomes:
        """Try plans of shape (n, steps, 6 wheels) against a bot. This match does not change."""
        team, wheels = team_of(player), np.asarray(plans, np.float32)
        if opponent not in host.HOST_BOTS:
            raise unknown("opponent", str(opponent), host.HOST_BOTS)
        if wheels.ndim != 3 or wheels.shape[2] != WHEELS or not wheels.size:
            raise UsageError(f"Plans have the shape (plans, steps, {WHEELS}), not {wheels.shape}.")
        return play_plans(self._match, team, wheels, opponent)

    @cached_property
    def _told(self) -> messages.State:
        return Messages().write_view(rules.view(self._match, 0))

    def state(self) -> dict[str, Any]:
        """The message that an agent would be sent."""
        return msgspec.to_builtins(self._told)

    @property
    def ball(self) -> messages.Ball:
        return self._told.ball

    @property
    def robots(self) -> list[messages.Robot]:
        return self._told.robots

    @property
    def score(self) -> tuple[int, int]:
        """Goals, by team."""
        return self._told.score.blue, self._told.score.yellow

    @property
    def over(self) -> bool:
        return self._match.step.item() >= self.config.max_steps

    @property
    def winner(self) -> str | None:
        """The winning side or "draw" once the match is over, and None until then."""
        blue, yellow = self.score
        return None if not self.over else "draw" if blue == yellow else SIDES[yellow > blue]
