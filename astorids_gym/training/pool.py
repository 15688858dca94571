"""Whom a learner plays next: prioritised fictitious self-play over bots and its own past."""

from collections.abc import Iterable
from typing import Self

import msgspec
import numpy as np

UNPLAYED = 0.5
TRUST = 0.7  # in the score of one bout, which is many matches


def priority(win_rate: float) -> float:
    """Highest for the opponents that the learner loses to, and never 0, so that nothing is forgotten."""
    return (1 - win_rate) ** 2 + 0.02


class Pool(msgspec.Struct):
    """The learner's estimated win rate against each opponent, by name. It can be saved as JSON."""

    bots: dict[str, float]
    snapshots: dict[str, float] = {}

    @classmethod
    def of(cls, bots: Iterable[str]) -> Self:
        return cls(dict.fromkeys(bots, UNPLAYED))

    def add_snapshot(self, name: str) -> None:
        self.snapshots[name] = UNPLAYED

    def draw(self, random: np.random.Generator, snapshot_share: float) -> str:
        group = self.snapshots if self.snapshots and random.random() < snapshot_share else self.bots
        weights = np.array([priority(win_rate) for win_rate in group.values()])
        return list(group)[random.choice(len(group), p=weights / weights.sum())]

    def report(self, name: str, mean_score: float, trust: float = TRUST) -> None:
        """Move an estimate `trust` of the way to the learner's mean score in its latest matches."""
        group = self.snapshots if name in self.snapshots else self.bots
        group[name] += trust * (mean_score - group[name])
