"""TrueSkill, run to convergence.

One pass over the results depends on their order. An entry's skill never changes, so here all its results
are weighed together, by expectation propagation: each result sends a Gaussian message to both its entries,
and the messages are refined until they agree. A single game gives what `trueskill.rate_1vs1` gives.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", ".*invalid escape sequence")
    import trueskill

Rating: TypeAlias = trueskill.Rating
Outcome = tuple[str, str, float]  # two entries, and the first one's score: 1, 0.5 or 0

MODEL = trueskill.TrueSkill()
PRIOR_PRECISION = 1 / (MODEL.sigma**2 + MODEL.tau**2)
DRAW_MARGIN = trueskill.calc_draw_margin(MODEL.draw_probability, 2, MODEL)
MAX_GAP = 20.0  # in standard deviations; the package's v and w fail beyond it
TOLERANCE = 1e-6
MAX_SWEEPS = 2000


def rate(outcomes: Iterable[Outcome]) -> dict[str, Rating]:
    """Ratings from `(entry, entry, the first one's score)` results, in any order."""
    return rate_counts(Counter((first, second, score) for first, second, score in outcomes))


def conservative(rating: Rating) -> float:
    """The skill that an entry has almost surely reached. Leaderboards are sorted by it."""
    return rating.mu - 3 * rating.sigma


def rate_counts(counts: Mapping[Outcome, int]) -> dict[str, Rating]:
    """The same, from how often each outcome happened."""
    kinds: Counter[tuple[str, str, bool]] = Counter()  # (winner, loser, drawn)
    for (first, second, score), count in counts.items():
        if score not in (0, 0.5, 1) or first == second:
            raise UsageError(
                f"An outcome is two entries and a score of 1, 0.5 or 0, not {first, second, score}."
            )
        swap = first > second if score == 0.5 else score == 0
        kinds[(second, first, score == 0.5) if swap else (first, second, score == 0.5)] += count
    rows = sorted((+kinds).items())
    if not rows:
        return {}
    names = sorted({name for kind, _ in rows for name in kind[:2]})
    index = {name: at for at, name in enumerate(names)}
    pairs = np.array([(index[winner], index[loser]) for (winner, loser, _), _ in rows])
    drawn, times = np.array([kind[2] for kind, _ in rows]), np.array([[count] for _, count in rows], float)
    means, deviations = _converge(len(names), pairs, drawn, times)
    return {name: Rating(float(means[at]), float(deviations[at])) for name, at in index.items()}


def _converge(size: int, pairs: Array, drawn: Array, times: Array) -> tuple[Array, Array]:
    """A message is a precision and a pull (precision × mean), for each side of each kind of result."""

    def by_entry(values: Array) -> Array:
        return np.bincount(pairs.ravel(), (times * values).ravel(), size)

    sent_precision, sent_pull = np.zeros(pairs.shape), np.zeros(pairs.shape)
    precision, mean = np.full(size, PRIOR_PRECISION), np.full(size, float(MODEL.mu))
    for _ in range(MAX_SWEEPS):
        # Take one copy of each result out, play it again, and move its message halfway to the answer.
        precision_without = precision[pairs] - sent_precision
        pull_without = (precision * mean)[pairs] - sent_pull
        new_mean, new_variance, stiffness = _update(
            pull_without / precision_without, 1 / precision_without, drawn
        )
        sent_precision += (1 / new_variance - precision_without - sent_precision) / 2
        sent_pull += (new_mean / new_variance - pull_without - sent_pull) / 2

        old_mean, old_deviation = mean, precision**-0.5
        precision = PRIOR_PRECISION + by_entry(sent_precision)
        mean = (PRIOR_PRECISION * MODEL.mu + by_entry(sent_pull)) / precision

        # Results tie entries together like springs. Moved one at a time, a lopsided table never settles.
        springs = np.zeros((size, size))
        np.add.at(springs, tuple(pairs.T), times[:, 0] * stiffness)
        springs += springs.T
        laplacian = np.diag(springs.sum(axis=1)) - springs
        together = np.linalg.solve(PRIOR_PRECISION * np.eye(size) + laplacian, (mean - old_mean) * precision)
        shift = (old_mean + together - mean) * precision / (precision - PRIOR_PRECISION)
        sent_pull += sent_precision * shift[pairs]
        mean = old_mean + together

        if max(np.abs(together).max(), np.abs(precision**-0.5 - old_deviation).max()) < TOLERANCE:
            break
    return mean, precision**-0.5


def _update(mean: Array, variance: Array, drawn: Array) -> tuple[Array, Array, Array]:
    """TrueSkill's update for each row of (winner, loser), and how firmly that result holds their gap."""
    spread = np.sqrt(2 * MODEL.beta**2 + variance.sum(axis=1))
    gaps = np.clip((mean[:, 0] - mean[:, 1]) / spread, -MAX_GAP, MAX_GAP)
    v, w = np.array(
        [
            (MODEL.v_draw(*case), MODEL.w_draw(*case)) if tie else (MODEL.v_win(*case), MODEL.w_win(*case))
            for tie, *case in zip(drawn.tolist(), gaps.tolist(), (DRAW_MARGIN / spread).tolist(), strict=True)
        ]
    ).T
    stiffness = w / spread**2
    new_mean = mean + variance * np.outer(v / spread, (1, -1))
    return new_mean, variance * (1 - variance * stiffness[:, None]), stiffness
