"""What an entry's page needs that the standings do not: its matches, one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.league.results import Discard

WIN, DRAW, LOSS = range(3)
BANDS = 3  # a setting that has many values is split into this many ranges


class Played(NamedTuple):
    opponent: str
    side: str
    outcome: int
    seed: int
    drawn: dict[str, Any]
    max_ms: float
    trouble: str


def read_histories(league: League) -> dict[str, list[Played]]:
    """Take in a league's results, as `League.read` does, and keep each entry's matches that count."""
    histories: dict[str, list[Played]] = {name: [] for name in league.entries}
    first, second = league.ledger.sides
    for record in league.file.read():
        counts = league.ledger.add(record)
        if isinstance(record, Discard):
            for name, history in histories.items():
                history[:] = [played for played in history if record.discard not in (name, played.opponent)]
        elif counts:
            for side, other in ((first, second), (second, first)):
                outcome = WIN if record.winner == side else LOSS if record.winner == other else DRAW
                stats = record.stats[side]
                trouble = (
                    stats.trouble if stats.forfeit or stats.hang or stats.errors or stats.rejected else ""
                )
                played = Played(
                    record.names[other], side, outcome, record.seed, record.drawn, stats.max_ms, trouble
                )
                histories[record.names[side]].append(played)
    return histories


def by_setting(history: Sequence[Played], settings: Sequence[str]) -> dict[str, list[tuple[str, Tally]]]:
    """The record on each side, and under the values or ranges of each drawn setting."""
    counts: dict[str, Counter[Any]] = {"side": Counter((played.side, played.outcome) for played in history)}
    for setting in settings:
        values = ((played.drawn.get(setting), played.outcome) for played in history)
        counts[setting] = Counter(case for case in values if isinstance(case[0], int | float | str))
    return {setting: list(_bands(count)) for setting, count in counts.items()}


def _bands(counts: Counter[tuple[Any, int]]) -> Iterator[tuple[str, Tally]]:
    outcomes: defaultdict[Any, list[int]] = defaultdict(lambda: [0, 0, 0])
    for (value, outcome), count in counts.items():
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
