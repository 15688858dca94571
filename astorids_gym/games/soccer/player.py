"""The class that a soccer entrant subclasses."""

from typing import Any

from astorids_gym.core.agent import Agent
from astorids_gym.games.soccer.constants import TEAM_SIZE
from astorids_gym.games.soccer.messages import Messages, team_of
from astorids_gym.games.soccer.simulation import Simulation


class Player(Agent):
    """Write `get_action(state)`, returning `{"wheels": [left, right, left, right, left, right]}`.

    Before a match it is told `player` ("blue" or "yellow") and `params`. From them follow `team`, `config`,
    `robot_ids`, and `attack`: 1 if it scores at +x, and −1 if at −x.
    """

    def take_side(self, player: str, params: dict[str, Any]) -> None:
        super().take_side(player, params)
        self.team, self.config = team_of(player), Messages().read_params(params)
        self.robot_ids = list(range(self.team * TEAM_SIZE, (self.team + 1) * TEAM_SIZE))
        self.attack = 1 - 2 * self.team

    def simulation(self, state: dict[str, Any], seed: int = 0) -> Simulation:
        """A forward model that starts from `state`."""
        return Simulation.from_state(state, self.config, seed)
