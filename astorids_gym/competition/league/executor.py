"""What plays a league's matches: this machine's processes, or a cluster's."""

import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from operator import methodcaller
from typing import Protocol

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.agents.policy import PolicyEntry
from astorids_gym.competition.league.backlog import Backlog
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Match, Observer

CORES_PER_TIMED_MATCH = 3  # two agents and their runner


class Executor(Protocol):
    """It writes no results. A `HostFault` means that it cannot go on."""

    def prepare(
        self, terms: Terms, entries: Sequence[Entry], progress: Progress, deadline: float
    ) -> Iterator[Entry | EntryFailure]:
        """Compile, check and build, before any match: a busy machine would make timed agents late.

        Gives each entry that is ready, or its failure, and neither for those that the deadline cut off.
        """

    def play(
        self,
        terms: Terms,
        entries: Mapping[str, Entry],
        backlog: Backlog,
        workers: int | None,
        observers: Sequence[Observer],
    ) -> Generator[Result | EntryFailure, None, None]:
        """Each match's result, once, as it comes. An entry that fails to start plays no more.

        `workers` is the number of matches at once, by default as many as are fair. Close this to stop.
        """


def fair_workers(terms: Terms, entries: Iterable[Entry], cores: int | None = None) -> int:
    """As many matches at once as a machine, by default this one, can time fairly."""
    if cores is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    timed = terms.realtime and not all(isinstance(entry, PolicyEntry) for entry in entries)
    return max(1, cores // CORES_PER_TIMED_MATCH) if timed else cores


def prepare_here(
    terms: Terms, entries: Sequence[Entry], progress: Progress, deadline: float = float("inf")
) -> Iterator[Entry | EntryFailure]:
    """`Executor.prepare`, in this process. All are checked before any is built, so a slip is told at once."""
    progress.working("Compiling the game")
    Match(terms, (), seed=0)  # once here, and not in every worker
    for verb, step in (("Checking", methodcaller("check")), ("Building", methodcaller("build"))):
        passed = []
        for entry in entries:
            if time.monotonic() < deadline:
                progress.working(f"{verb} {entry.name}")
                try:
                    step(entry)
                    passed.append(entry)
                except EntryFailure as failure:
                    yield failure
        entries = passed
    yield from entries
