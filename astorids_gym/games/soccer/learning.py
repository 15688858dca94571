"""Soccer under the learning contract. A network drives a whole team, or one robot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.learning import Customs
from astorids_gym.games.soccer import host, robot_view
from astorids_gym.games.soccer.config import Config
from astorids_gym.games.soccer.constants import TEAM_SIZE
from astorids_gym.games.soccer.pitch import OBSERVATION_SIZE
from astorids_gym.games.soccer.rules import State, View
from astorids_gym.games.soccer.traced import Rewards, info, reward, robot_rewards

TEAM_PPO = {
    "samples": 50_000_000,
    "hidden": (64, 64),
    "activation": "tanh",
    "opponents": ("stationary",),
    "self_play": 0.0,
    "arenas": 8,
    "matches": 32,
    "rollout": 128,
    "epochs": 4,
    "minibatches": 8,
    "learning_rate": 1e-3,
    "muon": False,
    "gamma": 0.99,
    "gae_lambda": 0.95,
    "value_clip": 0.2,
    "noise": 0.4,  # with much more, a robot only spins
    "entropy_weight": 0.002,  # past the tanh, noise costs nothing, so a larger bonus makes it grow for ever
    "evaluation_matches": 128,
}
ROBOT_PPO = {
    "samples": 80_000_000,
    "rewards": {"ball": 0.6, "crowding": 0.0},  # a match is ranked on goals alone
    "self_play": 0.2,
    "matches": 24,
    "minibatches": 12,
    "gamma": 0.96,
    "entropy_weight": 0.025,
    "evaluation_matches": 128,
}


class Learning:
    observation_version = 1  # never the same as a robot's
    observation_size = OBSERVATION_SIZE
    entities: tuple[tuple[int, int], ...] = ()
    choices: tuple[int, ...] = ()
    repeat = 1
    rewards_type = Rewards
    examiners: tuple[str, ...] = ("stationary", "bots:chaser", "bots")
    trained = Path(__file__).with_name("trained")
    customs = Customs(TEAM_SIZE, "stationary", info, TEAM_PPO)
    reward = staticmethod(reward)

    def observe(self, view: View) -> Array:
        return np.array(host.observe(view))

    def controls(self, view: View, choices: Array) -> Array:
        return np.asarray(host.controls(view, choices.astype(np.int32)))

    def restart(self, state: State, mask: Array, settings: Sequence[Config], seeds: Sequence[int]) -> State:
        """Starts a whole batch, as each new size of batch would be compiled."""
        sources = np.maximum(np.cumsum(mask) - 1, 0).tolist()
        return host.choose(
            mask, host.start([settings[at] for at in sources], [seeds[at] for at in sources]), state
        )


class LearningByRobot(Learning):
    observation_version = 2
    observation_size = robot_view.OBSERVATION_SIZE
    choices = robot_view.CHOICES
    repeat = 2
    customs = Customs(1, "stationary", info, ROBOT_PPO)
    reward = staticmethod(robot_rewards)

    def observe(self, view: View) -> Array:
        return np.array(host.observe_by_robot(view))
