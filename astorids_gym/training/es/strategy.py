"""The arithmetic of one generation: from a centre to a population, and from its results to a new centre."""

from typing import NamedTuple, Self

import numpy as np

from astorids_gym.core.curriculum import Stage
from astorids_gym.core.game import Array
from astorids_gym.training.es.trials import Trials

BETAS, EPSILON = (0.9, 0.999), 1e-8


def population(centre: Array, noise: Array, sigma: float) -> Array:
    """Antithetic pairs, side by side: the centre plus each noise, then minus it."""
    return (centre + sigma * np.stack([noise, -noise], axis=1)).reshape(-1, len(centre))


def match_values(trials: Trials, stage: Stage, progress: float, max_steps: int) -> Array:
    """What each match is worth to its member. `progress` is the share of the stage that has gone."""
    shaping = stage.shaping
    if stage.shaping_lasts is not None:
        shaping *= 1 - progress / stage.shaping_lasts if progress < stage.shaping_lasts else 0
    outcomes = 2 * trials.scores - 1
    decided = outcomes * (1 + shaping * (1 - trials.steps / max_steps))
    tied = shaping * trials.rewards.clip(-1, 1) - stage.tie_penalty
    return np.where(outcomes == 0, tied, decided) + stage.reward_weight * trials.rewards


def gradient(fitness: Array, noise: Array, sigma: float) -> Array:
    """From centred ranks, so that only the members' order counts."""
    ranks = fitness.argsort(kind="stable").argsort() / (len(fitness) - 1) - 0.5
    return (ranks[::2] - ranks[1::2]) @ noise / (len(fitness) * sigma)


class Adam(NamedTuple):
    centre: Array
    mean: Array
    square: Array

    @classmethod
    def at(cls, centre: Array) -> Self:
        return cls(centre.astype(np.float64), np.zeros(len(centre)), np.zeros(len(centre)))

    def climb(self, slope: Array, rate: float, step: int) -> "Adam":
        """One step uphill. `step` counts from 1."""
        mean = BETAS[0] * self.mean + (1 - BETAS[0]) * slope
        square = BETAS[1] * self.square + (1 - BETAS[1]) * slope**2
        direction = mean / (1 - BETAS[0] ** step) / (np.sqrt(square / (1 - BETAS[1] ** step)) + EPSILON)
        return Adam(self.centre + rate * direction, mean, square)
