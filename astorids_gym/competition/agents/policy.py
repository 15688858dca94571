"""Built-in bots and models. The runner calls their policy directly; anyone else gets an agent."""

from collections.abc import Callable
from functools import partial
from typing import Any

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.core.agent import Agent
from astorids_gym.core.game import Memory, Policy
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import load_policy


class PolicyAgent(Agent):
    """Any policy as an agent that speaks its game's JSON."""

    def __init__(self, game: str, policy: Policy, label: str) -> None:
        self.game, self.policy, self.label = game, policy, label
        self.state_type = load_game(game).messages.types["state"]

    def get_agent_type(self) -> str:
        return self.label

    def take_side(self, player: str, params: dict[str, Any]) -> None:
        super().take_side(player, params)
        game = load_game(self.game)
        self._side, self._settings = game.sides.index(player), game.messages.read_params(params)
        self._memory: Memory = None
        self._started = False

    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        messages = load_game(self.game).messages
        view = messages.read_view(state, self._settings, self._side)
        if not self._started:
            self._memory, self._started = self.policy.start(view), True
        self._memory, actions = self.policy.act(self._memory, view)
        return messages.write_action(actions[0], self._side)


class PolicyEntry(Entry):
    def __init__(self, name: str, spec: str, game: str, policy: Policy) -> None:
        super().__init__(name, spec, game)
        self.policy = policy

    def find_version(self) -> str:
        return self.policy.version

    def check(self) -> None:
        """Compile the policy, before any agent is on a clock."""
        game = load_game(self.game)
        view = game.view(game.start([game.settings(0, True, {})], [0]), 0)
        self.policy.act(self.policy.start(view), view)

    def factory(self) -> Callable[[], Agent]:
        self.check()
        return partial(PolicyAgent, self.game, self.policy, self.spec)


class BotEntry(PolicyEntry):
    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game, load_game(game).bots[spec])

    def find_version(self) -> str:
        return f"{self.spec}@{self.policy.version}"  # one name may be given to another bot later


class ModelEntry(PolicyEntry):
    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game, load_policy(load_game(game), spec))
