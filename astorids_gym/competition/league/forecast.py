"""How long a league's missing matches may take."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from astorids_gym.competition.agents.policy import PolicyEntry
from astorids_gym.competition.league.executor import fair_workers
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.schedule import Pair
from astorids_gym.core.registry import load_game

POLICY_SECONDS = 0.2  # generous, for a match between bots or models


class Forecast(NamedTuple):
    left: Counter[Pair]  # matches
    stored: int
    workers: int
    hours: float  # at the pace of the stored matches
    most_hours: float | None  # if every agent uses all of its time; turn by turn there is no such bound

    def describe(self) -> str:
        lines = [
            f"{self.left.total():,} matches are left to play, and {self.stored:,} are stored.",
            f"At {self.workers} at a time they may take about {_shown(self.hours)}, apart from builds.",
        ]
        if self.most_hours and _shown(self.most_hours) != _shown(self.hours):
            lines.append(f"If every agent uses all of its time, they take {_shown(self.most_hours)}.")
        return "\n".join(lines if self.left else lines[:1])


def _shown(hours: float) -> str:
    return f"{math.ceil(100 * hours) / 100:,.2f} hours"


def forecast(league: League, workers: int | None = None) -> Forecast:
    """A pair goes at the pace of its slower entry. An agent that has not played is taken to be slow."""
    settings = league.terms.settings(0)
    full = load_game(league.terms.game).artist.scene(settings).max_steps * settings.decision_ms / 1000
    seconds, matches = defaultdict[str, float](float), Counter[str]()
    for names, pairing in league.ledger.pairings.items():
        for name in names:
            seconds[name] += pairing.seconds
            matches[name] += len(pairing.seeds)
    most = {
        name: POLICY_SECONDS if isinstance(e, PolicyEntry) else full for name, e in league.entries.items()
    }
    pace = most | {name: seconds[name] / count for name, count in matches.items()}

    def likely(first: str, second: str) -> float:
        met = [p for names in [(first, second), (second, first)] if (p := league.ledger.pairings.get(names))]
        if met:
            return sum(pairing.seconds for pairing in met) / sum(len(pairing.seeds) for pairing in met)
        return max(pace[first], pace[second])

    left = league.left()
    playing = {league.entries[name] for pair in left for name in pair}
    workers = workers or fair_workers(league.terms, playing)
    hours = most_hours = 0.0
    for (first, second), count in left.items():
        share, each = count / workers / 3600, likely(first, second)
        hours += share * each
        most_hours += share * max(each, most[first], most[second])
    return Forecast(
        left, league.ledger.matches, workers, hours, most_hours if league.terms.realtime else None
    )
