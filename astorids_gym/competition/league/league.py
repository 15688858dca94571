"""Plays the matches that a results file lacks."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path
from typing import Self

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.backlog import Backlog
from astorids_gym.competition.league.executor import Executor
from astorids_gym.competition.league.ledger import Ledger
from astorids_gym.competition.league.pool import LocalPool
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.results import Discard, ResultsFile
from astorids_gym.competition.league.roster import by_name
from astorids_gym.competition.league.schedule import WHOLE, Pair, Shard, count_missing, missing_bouts
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer
from astorids_gym.core.errors import unknown
from astorids_gym.core.registry import load_game


class League:
    """Entries that all play all under one set of terms, with their results so far.

    With a `challenger`, only its matches are played, and an entry that fails ends the run.
    With a `shard`, only that part is played, though all results count.
    """

    def __init__(
        self,
        terms: Terms,
        entries: Iterable[Entry],
        results: Path,
        rounds: int,
        challenger: str | None = None,
        shard: Shard = WHOLE,
    ) -> None:
        self.terms, self.entries, self.rounds = terms, by_name(entries), rounds
        self.challenger, self.shard = challenger, shard
        self.executor: Executor = LocalPool()
        self.pairs = [pair for pair in combinations(sorted(self.entries), 2) if challenger in (None, *pair)]
        self.file = ResultsFile(results)
        self.prepared: set[str] = set()
        self.set_aside: dict[str, EntryFailure] = {}
        versions = {name: entry.version for name, entry in self.entries.items()}
        self.ledger = Ledger(terms, load_game(terms.game).sides, versions)

    def read(self) -> Self:
        """Take in the results file, to look at it only."""
        for record in self.file.read():
            self.ledger.add(record)
        return self

    @contextmanager
    def opened(self, progress: Progress) -> Iterator[Self]:
        """Take in the results file, and hold it against other runs so as to add to it."""
        with self.file.locked():
            progress.working("Reading the results")
            self.read()
            if aside := self.file.mend():
                progress.note(f"The last line of {self.file.path} was half written. It is now in {aside}.")
            yield self

    def results(self) -> list[Result]:
        """The results that count, whole, read again from the file."""
        return list(self.ledger.blank().counted_in(self.file))

    def left(self) -> Counter[Pair]:
        """The number of matches that this shard has still to play, for each pair that has any."""
        return count_missing(self.ledger, self.pairs, self.rounds, self.shard)

    def unfinished(self) -> set[str]:
        """The entries that have matches still to play, in any shard."""
        return {name for pair in count_missing(self.ledger, self.pairs, self.rounds) for name in pair}

    def discards(self, rerun: Sequence[str]) -> list[Discard]:
        for name in rerun:
            if name not in self.entries:
                raise unknown("entry to rerun", name, self.entries)
        return [Discard(discard=name) for name in sorted(set(rerun))]

    def unknowable(self) -> list[str]:
        """The servers that may have changed since the stored matches were played, if there are any."""
        return [name for name, entry in self.entries.items() if entry.shared_address and self.ledger.matches]

    def record(self, record: Result | Discard) -> None:
        self.file.append(record)
        self.ledger.add(record)

    def play(
        self,
        progress: Progress,
        seed: int = 0,
        workers: int | None = None,
        rerun: Sequence[str] = (),
        seconds: float = float("inf"),
        observers: Sequence[Observer] = (),
        enough: Callable[[Result], bool] = lambda _: False,
        among: Sequence[str] | None = None,
    ) -> int:
        """Play what is missing, starting nothing new after `seconds`. Gives the number of matches played.

        `enough` sees each result, and ends the run by saying so. `among` limits it to some entries.
        """
        deadline, discards = time.monotonic() + seconds, self.discards(rerun)
        if among is None:
            among = sorted(self.entries if rerun else {name for pair in self.left() for name in pair})
        ready = {name: self.entries[name] for name in self.prepare(among, progress, deadline)}
        for discard in discards:
            if discard.discard in ready:
                self.record(discard)

        left = {pair: count for pair, count in self.left().items() if ready.keys() >= set(pair)}
        total, played = sum(left.values()), 0
        self._announce(total, progress)
        # Two timed matches against one server would make each other late.
        servers = {
            name: e.shared_address for name, e in ready.items() if e.shared_address and self.terms.realtime
        }
        backlog = Backlog(missing_bouts(self.ledger, left, self.rounds, seed, self.shard), deadline, servers)
        with closing(self.executor.play(self.terms, ready, backlog, workers, observers)) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, EntryFailure):
                    self._set_aside(outcome, progress)
                else:
                    self.record(outcome)
                    played += 1
                    if enough(outcome):
                        break
                    progress.counted(played, total)
        return played

    def prepare(self, names: Sequence[str], progress: Progress, deadline: float = float("inf")) -> list[str]:
        """Gives the entries that are ready to play. No check or build begins after the deadline."""
        if fresh := [self.entries[name] for name in names if name not in self.prepared]:
            for outcome in self.executor.prepare(self.terms, fresh, progress, deadline):
                if isinstance(outcome, EntryFailure):
                    self._set_aside(outcome, progress)
                else:
                    self.prepared.add(outcome.name)
        return [name for name in names if name in self.prepared and name not in self.set_aside]

    def _announce(self, total: int, progress: Progress) -> None:
        if reused := self.ledger.matches:
            progress.note(f"Reusing {reused:,} stored matches; {total:,} to play.")
        for name, entry in self.entries.items():
            if entry.shared_address and any(name in names for names in self.ledger.pairings):
                progress.note(f"{name} is known only by its address. If it has changed, use --rerun {name}.")
        if total:
            progress.counted(0, total)

    def _set_aside(self, failure: EntryFailure, progress: Progress) -> None:
        if self.challenger:
            raise failure
        if self.set_aside.setdefault(failure.name, failure) is failure:
            progress.note(f"Set aside: {failure}")
