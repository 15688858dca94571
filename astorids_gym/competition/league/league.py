"""Plays the matches that a results file lacks."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import combinations
from operator import methodcaller
from pathlib import Path
from typing import Self

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.ledger import Ledger
from astorids_gym.competition.league.results import Discard, ResultsFile
from astorids_gym.competition.league.roster import by_name
from astorids_gym.competition.league.schedule import Bout, missing_bouts
from astorids_gym.competition.league.workers import fair_workers, play_bouts
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Match, Observer
from astorids_gym.core.errors import unknown
from astorids_gym.core.registry import load_game


class Progress:
    """Told how a run is going. This one tells nobody."""

    def note(self, text: str) -> None:
        """Something that the user should read."""

    def working(self, text: str) -> None:
        """What is taking time now."""

    def counted(self, done: int, total: int) -> None: ...


class League:
    """Entries that all play all under one set of terms, with their results so far.

    With a `challenger`, only its matches are played, and an entry that fails ends the run.
    """

    def __init__(
        self,
        terms: Terms,
        entries: Iterable[Entry],
        results: Path,
        rounds: int,
        challenger: str | None = None,
    ) -> None:
        self.terms, self.entries, self.rounds = terms, by_name(entries), rounds
        self.challenger = challenger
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
            self.read()
            if aside := self.file.mend():
                progress.note(f"The last line of {self.file.path} was half written. It is now in {aside}.")
            yield self

    def results(self) -> list[Result]:
        """The results that count, whole, read again from the file."""
        return list(self.ledger.blank().counted_in(self.file))

    def missing(self, seed: int = 0) -> list[Bout]:
        return list(missing_bouts(self.ledger, self.pairs, self.rounds, seed))

    def unfinished(self) -> set[str]:
        """The entries that have matches still to play."""
        return {name for pair in self.pairs if not self.ledger.has_played(pair, self.rounds) for name in pair}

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
        deadline = time.monotonic() + seconds
        for name in rerun:
            if name not in self.entries:
                raise unknown("entry to rerun", name, self.entries)
        names = among if among is not None else sorted(self.entries if rerun else self.unfinished())
        ready = {name: self.entries[name] for name in self.prepare(names, progress, deadline)}
        for name in sorted(ready.keys() & set(rerun)):
            self.record(Discard(discard=name))

        bouts = [bout for bout in self.missing(seed) if ready.keys() >= set(bout.names)]
        total, played = sum(len(bout.seatings) for bout in bouts), 0
        self._announce(total, progress)
        workers = workers or fair_workers(self.terms, ready.values())
        with closing(play_bouts(self.terms, ready, bouts, workers, deadline, observers)) as outcomes:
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
        """Compile, check and build, before any match: a busy machine would make timed agents late.

        Gives the entries that are ready. No check or build begins after the deadline.
        """
        if names and not self.prepared:
            progress.working("Compiling the game")
            Match(self.terms, (), seed=0)  # once here, and not in every worker
        fresh = [self.entries[name] for name in names if name not in self.prepared]
        for verb, step in (("Checking", methodcaller("check")), ("Building", methodcaller("build"))):
            fresh = [
                entry
                for entry in fresh
                if time.monotonic() < deadline and self._survives(entry, verb, step, progress)
            ]
        self.prepared.update(entry.name for entry in fresh)
        return [name for name in names if name in self.prepared and name not in self.set_aside]

    def _survives(self, entry: Entry, verb: str, step: Callable[[Entry], None], progress: Progress) -> bool:
        progress.working(f"{verb} {entry.name}")
        try:
            step(entry)
        except EntryFailure as failure:
            self._set_aside(failure, progress)
        return entry.name not in self.set_aside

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
