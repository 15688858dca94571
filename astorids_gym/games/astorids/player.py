"""The class that an Astorids entrant subclasses."""

from typing import Any

from astorids_gym.core.agent import Agent
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.simulation import Simulation, team_of


class Player(Agent):
    """Write `get_action(state)`, returning `{"ships": [ship_command(...), ...]}`.

    Before a match it is told `player` ("blue" or "red") and `params`; `team`, `config` and `ship_ids` follow.
    """

    def take_side(self, player: str, params: dict[str, Any]) -> None:
        super().take_side(player, params)
        self.team = team_of(player)
        self.config = Config.from_params(params)
        size = self.config.team_size
        self.ship_ids = list(range(self.team * size, (self.team + 1) * size))

    def simulation(self, state: dict[str, Any], seed: int = 0) -> Simulation:
        """A forward model that starts from `state`."""
        return Simulation.from_state(state, self.config, seed)
