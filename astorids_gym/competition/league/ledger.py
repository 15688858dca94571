"""The results that count, added up: those between the current entries, under one set of terms."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from astorids_gym.competition.league.results import Discard, ResultsFile
from astorids_gym.competition.match.result import Result, Stats, Terms


@dataclass(slots=True)
class Tally:
    """One entry's record over some matches."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    lead: float = 0.0
    actions: int = 0
    late: int = 0
    errors: int = 0
    rejected: int = 0
    total_ms: float = 0.0
    troubled: Stats | None = None  # from a match in which something went wrong

    def add(self, result: Result, side: str, other: str) -> None:
        stats = result.stats[side]
        if result.winner == side:
            self.wins += 1
        elif result.winner == other:
            self.losses += 1
        else:
            self.draws += 1
        self.lead += result.score[side] - result.score[other]
        self.actions += stats.actions
        self.late += stats.late
        self.total_ms += stats.total_ms
        if stats.forfeit or stats.hang or stats.errors or stats.rejected:
            self.forfeits += bool(stats.forfeit)
            self.errors += stats.errors
            self.rejected += stats.rejected
            self.troubled = _worse(self.troubled, stats)

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> Self:
        whole, counts = cls(), [count.name for count in fields(cls) if count.name != "troubled"]
        for part in tallies:
            for name in counts:
                setattr(whole, name, getattr(whole, name) + getattr(part, name))
            whole.troubled = _worse(whole.troubled, part.troubled)
        return whole

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def win_rate(self) -> float:
        """A draw counts as half a win."""
        return (self.wins + self.draws / 2) / max(self.matches, 1)

    @property
    def margin(self) -> float:
        return self.lead / max(self.matches, 1)

    @property
    def decision_ms(self) -> float:
        return self.total_ms / max(self.actions, 1)

    @property
    def late_rate(self) -> float:
        return self.late / max(self.late + self.actions, 1)

    def win_rate_interval(self, z: float = 1.96) -> tuple[float, float]:
        """Wilson's interval, 95% by default."""
        rate, n = self.win_rate, max(self.matches, 1)
        centre, reach = rate + z * z / (2 * n), z * math.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2)
        return max(0.0, (centre - reach) / (1 + z * z / n)), min(1.0, (centre + reach) / (1 + z * z / n))

    def cells(self) -> dict[str, str]:
        """The columns that leaderboards and reports share."""
        return {
            "W-D-L": f"{self.wins}-{self.draws}-{self.losses}",
            "Win rate": f"{self.win_rate:.0%}",
            "Margin": f"{self.margin:+z.1f}",
            "Decision ms": f"{self.decision_ms:.1f}",
            "Late": f"{self.late_rate:.1%}",
            "Errors": str(self.errors),
            "Forfeits": str(self.forfeits),
        }


def _worse(old: Stats | None, new: Stats | None) -> Stats | None:
    known = [stats for stats in (old, new) if stats]
    return max(known, key=lambda s: (bool(s.forfeit), bool(s.hang), bool(s.errors)), default=None)


@dataclass(slots=True)
class Pairing:
    """The matches of two entries on given sides."""

    seeds: dict[int, int] = field(default_factory=dict)  # by round
    tallies: tuple[Tally, Tally] = field(default_factory=lambda: (Tally(), Tally()))
    seconds: float = 0.0
    notes: list[Any] = field(default_factory=list)


class Ledger:
    """The one place that decides which results count.

    For a reader that needs more than sums, `note` is given each result that counts and its place in the
    file. The values that it gives are added to the pairing's notes, and are discarded with the pairing.
    """

    def __init__(
        self,
        terms: Terms,
        sides: tuple[str, str],
        versions: Mapping[str, str],
        note: Callable[[Result, int], Iterable[Any]] | None = None,
    ) -> None:
        self.terms, self.sides, self.versions, self.note = terms, sides, versions, note
        self.pairings: dict[tuple[str, str], Pairing] = {}
        self.discards: Counter[str] = Counter()
        self._records = 0

    def add(self, record: Result | Discard) -> None:
        """Take the next record of a file. Of two results for one match, the first stands."""
        self._records += 1
        if isinstance(record, Discard):
            self.discards[record.discard] += 1
            self.pairings = {names: p for names, p in self.pairings.items() if record.discard not in names}
            return
        first, second = self.sides
        if record.terms != self.terms or first not in record.names or second not in record.names:
            return
        names = record.names[first], record.names[second]
        current = self.versions.get(names[0]), self.versions.get(names[1])
        if current != (record.versions[first], record.versions[second]) or names[0] == names[1]:
            return
        pairing = self.pairings.get(names) or self.pairings.setdefault(names, Pairing())
        if record.round not in pairing.seeds:
            pairing.seeds[record.round] = record.seed
            pairing.seconds += record.wall_seconds
            pairing.tallies[0].add(record, first, second)
            pairing.tallies[1].add(record, second, first)
            if self.note:
                pairing.notes += self.note(record, self._records - 1)

    def counted_in(self, file: ResultsFile) -> Iterator[Result]:
        """Take in a file, as this ledger's first. Then gives its results that count, whole and in order."""
        self.note = lambda _, place: [place]
        for record in file.read():
            self.add(record)
        places = {place for pairing in self.pairings.values() for place in pairing.notes}
        records = enumerate(file.read(summaries=True))
        return (record for place, record in records if place in places and isinstance(record, Result))

    def blank(self) -> "Ledger":
        return Ledger(self.terms, self.sides, self.versions)

    def lacks(self, result: Result) -> bool:
        """Whether its match is unplayed, and the other side of its round was played on no other seed."""
        first, second = (result.names[side] for side in self.sides)
        ours, other = (self.seed_of(names, result.round) for names in [(first, second), (second, first)])
        return ours is None and other in (None, result.seed)

    def seed_of(self, names: tuple[str, str], round: int) -> int | None:
        """The seed on which this match was played, if it was."""
        return self.pairings[names].seeds.get(round) if names in self.pairings else None

    def played(self, pair: tuple[str, str], rounds: range) -> int:
        """How many matches two entries have played in these rounds, on both sides."""
        met = [self.pairings[names] for names in (pair, pair[::-1]) if names in self.pairings]
        return sum(sum(map(rounds.__contains__, pairing.seeds)) for pairing in met)

    def against(self, name: str, opponent: str) -> Tally:
        """An entry's record against one opponent, on both sides."""
        seatings = enumerate([(name, opponent), (opponent, name)])
        return Tally.total(
            self.pairings[pair].tallies[side] for side, pair in seatings if pair in self.pairings
        )

    @property
    def matches(self) -> int:
        return sum(len(pairing.seeds) for pairing in self.pairings.values())
