import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.competition import rate
from astorids_gym.competition.league import ratings

PAIRS = st.permutations("abcde").map(lambda names: names[:2])
OUTCOMES = st.lists(
    st.builds(lambda pair, score: (*pair, score), PAIRS, st.sampled_from([0, 0.5, 1])), min_size=1
)


def figures(rated):
    return [figure for _, rating in sorted(rated.items()) for figure in (rating.mu, rating.sigma)]


def test_a_single_game_is_ordinary_trueskill():
    assert figures(rate([("a", "b", 1.0)])) == pytest.approx(
        [29.395832, 7.171476, 20.604168, 7.171476], abs=1e-5
    )
    assert figures(rate([("a", "b", 0.5)])) == pytest.approx([25, 6.457516] * 2, abs=1e-5)


@given(OUTCOMES, st.randoms())
def test_neither_order_nor_seating_matters(outcomes, shuffler):
    mirrored = [(second, first, 1 - score) for first, second, score in outcomes]
    shuffler.shuffle(mirrored)
    assert rate(mirrored) == rate(outcomes)


@given(OUTCOMES)
def test_a_win_never_lowers_an_entry_against_the_loser(outcomes):
    first, second, _ = outcomes[0]
    before, after = rate(outcomes), rate([*outcomes, (first, second, 1)])
    assert after[first].mu - after[second].mu > before[first].mu - before[second].mu


def test_a_lopsided_table_settles_in_order(monkeypatch):
    names = [f"entry{rank:02}" for rank in range(20)]
    counts = Counter({(a, b, 1): 5000 for a in names for b in names if a < b})
    settled = ratings.rate_counts(counts)
    monkeypatch.setattr(ratings, "MAX_SWEEPS", 200)
    assert ratings.rate_counts(counts) == settled
    assert sorted(names, key=lambda name: -settled[name].mu) == names


def test_known_skills_are_recovered():
    chance, skills = random.Random(1), {"a": 17, "b": 23, "c": 27, "d": 33}

    def play(a, b):
        gap = chance.gauss(skills[a], 25 / 6) - chance.gauss(skills[b], 25 / 6)
        return a, b, 0.5 if abs(gap) < 0.74 else float(gap > 0)

    rated = rate(play(*chance.sample(list(skills), 2)) for _ in range(20_000))
    assert {name: rating.mu for name, rating in rated.items()} == pytest.approx(skills, abs=0.3)


@pytest.mark.parametrize("outcome", [("a", "b", 2), ("a", "a", 1), ("a", "b", float("nan"))])
def test_an_impossible_outcome_is_refused(outcome):
    with pytest.raises(ValueError, match="An outcome is"):
        rate([outcome])
