"""What an entry's page needs that the standings do not: its matches, one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import groupby, repeat
from typing import Any, NamedTuple

from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.match.result import Result
from astorids_gym.core.registry import load_game

WIN, DRAW, LOSS = range(3)
BANDS = 3  # a setting that has many values is split into this many ranges
MAX_FAILURES = 20
MAX_SHARED = 100_000

# The columns of the notes on a match: the first side's outcome, two for each side, and the drawn settings.
OUTCOME, SLOWEST, TROUBLE, DRAWN = 0, 1, 3, 5


class Failure(NamedTuple):
    place: int
    opponent: str
    side: str
    seed: int
    trouble: str


class History(NamedTuple):
    by_setting: dict[str, list[tuple[str, Tally]]]  # by side too
    slowest_ms: list[float]  # of each match
    failures: list[Failure]  # the latest first


class Histories:
    """Takes in a league's results, as `League.read` does.

    Millions of them must fit in memory, so a pairing's notes are one flat list, and equal values are shared.
    """

    def __init__(self, league: League) -> None:
        self._ledger, self._settings = league.ledger, load_game(league.terms.game).drawn
        self._shared: dict[float | str, Any] = {}
        league.ledger.note = self._note
        league.read()

    def _note(self, result: Result, place: int) -> list[Any]:
        first, second = self._ledger.sides
        stats = result.stats[first], result.stats[second]
        outcome = WIN if result.winner == first else LOSS if result.winner == second else DRAW
        notes: list[Any] = [outcome, stats[0].max_ms, stats[1].max_ms, None, None]
        for value in map(result.drawn.get, self._settings):
            if type(value) is float and len(self._shared) < MAX_SHARED:
                value = self._shared.setdefault(value, value)
            notes.append(None if type(value) in (list, dict) else value)
        for side, each in enumerate(stats):
            if each.forfeit or each.hang or each.errors or each.rejected:
                trouble = self._shared.setdefault(each.trouble, each.trouble)
                notes[TROUBLE + side] = place, result.seed, trouble
        return notes

    def of(self, name: str) -> History:
        counts: defaultdict[str, Counter[tuple[Any, int]]] = defaultdict(Counter)
        slowest, failures, width = [], [], DRAWN + len(self._settings)
        for names, pairing in self._ledger.pairings.items():
            if name not in names:
                continue
            side, columns = names.index(name), [pairing.notes[at::width] for at in range(width)]
            side_name = self._ledger.sides[side]
            outcomes = [LOSS - outcome for outcome in columns[OUTCOME]] if side else columns[OUTCOME]
            counts["side"].update(zip(repeat(side_name), outcomes))
            for setting, values in zip(self._settings, columns[DRAWN:], strict=True):
                counts[setting].update(zip(values, outcomes, strict=True))
            slowest += columns[SLOWEST + side]
            for place, seed, trouble in filter(None, columns[TROUBLE + side]):
                failures.append(Failure(place, names[1 - side], side_name, seed, trouble))
        bands = {setting: list(_bands(count)) for setting, count in counts.items()}
        return History(bands, slowest, nlargest(MAX_FAILURES, failures))


def _bands(counts: Counter[tuple[Any, int]]) -> Iterator[tuple[str, Tally]]:
    outcomes: defaultdict[Any, list[int]] = defaultdict(lambda: [0, 0, 0])
    for (value, outcome), count in counts.items():
        if value is not None:
            outcomes[value][outcome] += count
    numeric = not any(isinstance(value, str) for value in outcomes)
    values = sorted(outcomes, key=None if numeric else str)
    bands = min(BANDS, len(values)) if numeric else len(values)
    for _, members in groupby(enumerate(values), lambda member: member[0] * bands // len(values)):
        band = [value for _, value in members]
        wins, draws, losses = map(sum, zip(*(outcomes[value] for value in band), strict=True))
        yield " to ".join(dict.fromkeys(map(_label, (band[0], band[-1])))), Tally(wins, draws, losses)


def _label(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)
