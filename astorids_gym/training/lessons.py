"""What PPO's two ways of gathering samples, on the host and compiled, are given and give back."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from astorids_gym.core.game import Policy
from astorids_gym.core.model import Header, Model
from astorids_gym.envs.arena import Task
from astorids_gym.training.learner import Learner, Progress
from astorids_gym.training.options import Options
from astorids_gym.training.pool import Pool


class Lessons(NamedTuple):
    task: Task
    learner: Learner
    options: Options
    pool: Pool
    partners: Mapping[str, Policy]  # the pool's fixed opponents
    snapshots: Callable[[str], Model]  # the rest of the pool, by name

    @property
    def header(self) -> Header:
        """Of the models that the run makes."""
        game, task = self.task.game, self.task
        return Header(
            game.name, game.learning.observation_version, self.learner.actor, task.continuous, task.repeat
        )


Taught: TypeAlias = tuple[
    Progress, int, dict[str, Any]
]  # with the run's samples so far, and the latest metrics
