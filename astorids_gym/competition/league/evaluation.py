"""One entry's results against a few opponents, explained."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.match.result import Result
from astorids_gym.competition.text import Table, code, fenced, one_line, tail


class Evaluation:
    def __init__(self, name: str, specs: Mapping[str, str], results: Sequence[Result]) -> None:
        """`specs` holds the entry's spec and each opponent's, by name."""
        self.name, self.specs, self.results = name, specs, results
        self.overall = self._tally(results)

    @classmethod
    def of(cls, name: str, league: League) -> "Evaluation":
        """From the results that count in a league's file."""
        specs = {entry.name: entry.spec for entry in league.entries.values()}
        return cls(name, specs, [result for result in league.results() if name in result.names.values()])

    def _tally(self, results: Iterable[Result]) -> Tally:
        tally = Tally()
        for result in results:
            side = result.side_of(self.name)
            tally.add(result, side, result.other(side))
        return tally

    def _groups(self) -> dict[str, Sequence[Result]]:
        opponents = [name for name in self.specs if name != self.name]
        by_opponent = {name: [r for r in self.results if name in r.names.values()] for name in opponents}
        return {**by_opponent, "Overall": self.results}

    def record_table(self) -> Table:
        columns = ["W-D-L", "Win rate", "Margin", "Decision ms", "Late", "Errors"]
        rows = []
        for opponent, results in self._groups().items():
            tally = self._tally(results)
            cells = tally.cells() | {"Win rate": _win_rate(tally)}
            rows.append([opponent, *(cells[column] for column in columns), str(tally.rejected)])
        return Table(["Opponent", *columns, "Rejected"], rows)

    def split_table(self) -> Table | None:
        """Win rates with each drawn switch, such as flight, on and off."""
        switches = sorted(
            {name for r in self.results for name, value in r.drawn.items() if isinstance(value, bool)}
        )
        cases = [(name, on) for name in switches for on in (True, False)]
        rows = []
        for opponent, results in self._groups().items():
            tallies = [self._tally(r for r in results if r.drawn.get(name) is on) for name, on in cases]
            rows.append(
                [opponent, *(f"{_win_rate(t)} of {t.matches}" if t.matches else "–" for t in tallies)]
            )
        header = [f"{name.capitalize()} {'on' if on else 'off'}" for name, on in cases]
        return Table(["Opponent", *header], rows) if cases else None

    def deaths_table(self) -> Table | None:
        ours: Counter[str] = Counter()
        theirs: Counter[str] = Counter()
        for result in self.results:
            side, deaths = result.side_of(self.name), result.summary.get("deaths", {})
            ours.update(deaths.get(side, {}))
            theirs.update(deaths.get(result.other(side), {}))
        rows = [
            [
                cause.replace("_", " "),
                *(f"{d[cause]} ({d[cause] / max(d.total(), 1):.0%})" for d in (ours, theirs)),
            ]
            for cause in ours
        ]
        return Table(["Cause of death", "Yours", "Opponents'"], rows) if rows else None

    def tables(self) -> list[Table]:
        return [table for table in (self.record_table(), self.split_table(), self.deaths_table()) if table]

    def loss_command(self) -> str | None:
        """A command that plays a lost match again. One with no late step repeats exactly, turn by turn."""
        losses = [r for r in self.results if r.winner == r.other(r.side_of(self.name))]
        if not losses:
            return None
        loss = min(losses, key=_late_steps)
        words = [
            "astorids",
            "match",
            *(self.specs[name] for name in loss.names.values()),
            "--seed",
            str(loss.seed),
        ]
        words += loss.terms.flags() + ["--realtime"] * bool(_late_steps(loss))
        return shlex.join(words)

    def markdown(self, with_trouble: bool = True) -> str:
        parts = [table.markdown() for table in self.tables()]
        parts.insert(1, f"Ranges are 95% intervals. The slowest decision took {self.slowest_ms():.1f} ms.")
        if with_trouble and (stats := self.overall.troubled):
            parts.append(f"Forfeits: {self.overall.forfeits}. The worst trouble: {code(stats.trouble)}")
            parts += [fenced(tail(stats.log))] if stats.log else []
        if command := self.loss_command():
            parts += ["Play a loss again:", fenced(one_line(command, 1000), "sh")]
        return "\n\n".join(parts)

    def slowest_ms(self) -> float:
        return max((result.stats[result.side_of(self.name)].max_ms for result in self.results), default=0.0)


def _late_steps(result: Result) -> int:
    return sum(stats.late for stats in result.stats.values())


def _win_rate(tally: Tally) -> str:
    low, high = tally.win_rate_interval()
    return f"{tally.win_rate:.0%} ({100 * low:.0f}–{high:.0%})" if tally.matches else "–"
