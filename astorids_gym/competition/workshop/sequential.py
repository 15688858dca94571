"""A sequential probability ratio test on pairs of matches, which may be looked at after every pair.

The two matches of a seed are not independent, so the unit is the pair's mean score x, from 0 to 1.
Against "the win rate is w, and x has some distribution p", the test sets the same distribution tilted
upward: p(x)·(1 + tilt·(x − w)). Their ratio does not depend on p, and by Ville's inequality its running
product ever reaches 1/a with a chance of at most a. The downward tilt is the mirror image.
"""

import math
from typing import Literal

Verdict = Literal["better", "worse", "same", "undecided"]

FALSE_ALARM = 0.05  # the most often that equal agents are told apart, both directions together
MISS = 0.10  # the most often that agents a whole margin apart are called the same
PAIR_VARIANCE = 1 / 8  # of two coin tosses; the quickest tilt is the margin over the variance
MAX_MARGIN = 0.1  # much more would make a tilted chance negative


class Bound:
    """The evidence that the true win rate is above `win_rate`, or below it if the tilt is negative."""

    def __init__(self, win_rate: float, tilt: float, risk: float) -> None:
        self._win_rate, self._tilt, self._threshold = win_rate, tilt, -math.log(risk)
        self._log_ratio = 0.0
        self.shown = False

    def add(self, pair_score: float) -> None:
        self._log_ratio += math.log1p(self._tilt * (pair_score - self._win_rate))
        self.shown = self.shown or self._log_ratio >= self._threshold


class SequentialTest:
    def __init__(self, margin: float = MAX_MARGIN) -> None:
        """Win rates nearer to a half than `margin` count as the same."""
        tilt = margin / PAIR_VARIANCE
        self._better, self._worse = Bound(0.5, tilt, FALSE_ALARM / 2), Bound(0.5, -tilt, FALSE_ALARM / 2)
        self._floor, self._ceiling = Bound(0.5 - margin, tilt, MISS), Bound(0.5 + margin, -tilt, MISS)

    def add(self, pair_score: float) -> None:
        for bound in (self._better, self._worse, self._floor, self._ceiling):
            bound.add(pair_score)

    @property
    def verdict(self) -> Verdict:
        if self._better.shown or self._worse.shown:
            return "better" if self._better.shown else "worse"
        return "same" if self._floor.shown and self._ceiling.shown else "undecided"
