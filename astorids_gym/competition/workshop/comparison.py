"""Two versions of an agent, played against each other until the difference is clear."""

from collections import defaultdict
from typing import Any

from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.match.result import Result
from astorids_gym.competition.workshop.sequential import SequentialTest

NEW, OLD = "new", "old"  # fixed names give fixed seeds, so every version meets the same maps


class Comparison:
    """Takes results in any order, but weighs them in seed order: short matches must not count first."""

    def __init__(self, margin: float) -> None:
        self.test = SequentialTest(margin)
        self.tallies = {NEW: Tally(), OLD: Tally()}
        self._waiting: defaultdict[int, list[Result]] = defaultdict(list)  # by round

    def add(self, result: Result) -> bool:
        """Says whether there is a verdict, after which no result changes anything."""
        self._waiting[result.round].append(result)
        while not self.decided and len(pair := self._waiting[self.matches // 2]) == 2:
            self._weigh(pair)
            pair.clear()
        return self.decided

    def _weigh(self, pair: list[Result]) -> None:
        both = Tally()
        for result in pair:
            new, old = result.side_of(NEW), result.side_of(OLD)
            both.add(result, new, old)
            self.tallies[NEW].add(result, new, old)
            self.tallies[OLD].add(result, old, new)
        self.test.add(both.win_rate)

    @property
    def decided(self) -> bool:
        return self.test.verdict != "undecided"

    @property
    def matches(self) -> int:
        return self.tallies[NEW].matches

    def to_dict(self) -> dict[str, Any]:
        new = self.tallies[NEW]
        return {
            "verdict": self.test.verdict,
            "matches": new.matches,
            "win_rate": new.win_rate,
            "interval": new.win_rate_interval(),
            "wins": new.wins,
            "draws": new.draws,
            "losses": new.losses,
        }
