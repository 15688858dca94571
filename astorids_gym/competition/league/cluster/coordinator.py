"""Plays a league on a Dask cluster.

Every task goes to a named worker, and Dask never moves one: the coordinator hears nothing more from a worker
once it has dealt that worker's matches to another, so each match is counted once.
"""

import pickle
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.backlog import Backlog
from astorids_gym.competition.league.cluster import outpost
from astorids_gym.competition.league.cluster.connection import Connection
from astorids_gym.competition.league.cluster.crew import Crew, Member, Stage
from astorids_gym.competition.league.cluster.parcel import Parcel
from astorids_gym.competition.league.executor import fair_workers
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.schedule import Bout
from astorids_gym.competition.match.recording import ReplayFolder
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import HostFault, UsageError

ROLL_CALL_SECONDS = 0.5
MAX_APPETITE = 64
MAX_FAULTS = 3  # in a row, of one worker
MAX_TRIES = 10  # of one bout


class Cluster:
    """An `Executor`, for one `prepare` and one `play`. Of the observers, it serves replay folders."""

    def __init__(self, address: str, results: Path) -> None:
        self._dask, self._results = Connection(address), results
        self._answers: SimpleQueue[tuple[Member, str, Callable[..., None], Any]] = SimpleQueue()
        self._outcomes: list[Result | EntryFailure] = []
        self._failed: set[str] | None = None  # known once a worker has prepared
        self._backlog, self._tries = Backlog((), 0, {}), Counter[Bout]()
        self._called_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dask.close()

    def prepare(
        self, terms: Terms, entries: Sequence[Entry], progress: Progress, deadline: float
    ) -> Iterator[Entry | EntryFailure]:
        """It is done when one worker is. The others join in as they get ready."""
        progress.working("Packing the entries")
        self._progress, self._order = progress, pickle.dumps((terms, Parcel(entries, self._results)))
        self._crew = Crew(partial(fair_workers, terms, entries) if terms.realtime else None)
        self._staffed_at = time.monotonic()
        while self._failed is None:
            if time.monotonic() >= deadline:
                return
            building = len(self._crew.at(Stage.PREPARING))
            progress.working(
                f"Preparing the entries on {building} workers" if building else "Waiting for workers"
            )
            yield from (failure for failure in self._attend() if isinstance(failure, EntryFailure))
        yield from (entry for entry in entries if entry.name not in self._failed)

    def play(
        self,
        terms: Terms,
        entries: Mapping[str, Entry],
        backlog: Backlog,
        workers: int | None,
        observers: Sequence[Observer],
    ) -> Generator[Result | EntryFailure, None, None]:
        self._backlog = backlog
        self._replays = [observer.folder for observer in observers if isinstance(observer, ReplayFolder)]
        while entries and (backlog or self._crew.playing):
            for member, table in self._crew.free_tables():
                if self._crew.playing != workers:
                    self._deal(member, table)
            yield from self._attend()

    def _attend(self) -> list[Result | EntryFailure]:
        """Keep the crew up to date, and take the next answer if one comes soon."""
        if time.monotonic() > self._called_at + ROLL_CALL_SECONDS:
            self._call_roll()
        for member in self._crew.to_prepare():
            member.token = uuid.uuid4().hex
            self._ask(member, partial(self._prepare_on, member, member.token), self._prepared)
        with suppress(Empty):
            member, token, then, answer = self._answers.get(timeout=ROLL_CALL_SECONDS)
            if isinstance(answer, BaseException):
                self._call_roll()  # it may be the worker or the scheduler that has gone
            if self._crew.members.get(member.address) is member and member.token == token:
                (self._faulted if isinstance(answer, BaseException) else then)(member, answer)
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def _call_roll(self) -> None:
        present, members = self._dask.workers(), self._crew.members
        self._called_at = time.monotonic()
        for address in members.keys() - present.keys():
            if (member := members.pop(address)).dealt:
                self._progress.note(f"Lost {member}. Its unfinished matches are played again.")
            self._relieve(member, Stage.LEFT_OUT)
        for address in sorted(present.keys() - members.keys()):
            members[address] = Member(address, present[address])
            self._ask(members[address], partial(self._dask.greet, address), self._greeted)
        if len(members) > len(self._crew.at(Stage.LEFT_OUT)):
            self._staffed_at = self._called_at
        elif self._called_at > self._staffed_at + self._dask.patience:
            raise HostFault(
                f"The cluster has had no worker that can play for {self._dask.patience:g} s. "
                f"Start one with: dask worker {self._dask.address}"
            )

    def _ask(self, member: Member, call: Callable[[], Any], then: Callable[..., None]) -> None:
        """In a thread, since a call to a worker that is lost may never return."""

        def wait(token: str) -> None:
            try:
                answer = call()
            except BaseException as error:
                answer = error
            self._answers.put((member, token, then, answer))

        threading.Thread(target=wait, args=[member.token], daemon=True).start()

    def _greeted(self, member: Member, facts: tuple[str, int]) -> None:
        (member.machine, member.cores), member.stage = facts, Stage.SPARE

    def _prepare_on(self, member: Member, token: str) -> list[EntryFailure]:
        run = partial(self._dask.submit, member.address)
        member.ticket = ticket = run(str, token, key=outpost.ticket_key(token))
        order = self._dask.upload(member.address, self._order)
        return run(outpost.prepare, ticket, order, set(self._failed or ())).result()

    def _prepared(self, member: Member, failures: list[EntryFailure]) -> None:
        if self._failed is None:
            self._failed = {failure.name for failure in failures}
            self._outcomes += [_placed(failure, member) for failure in failures]
        if alone := [failure for failure in failures if failure.name not in self._failed]:
            self._faulted(member, HostFault(f"Only there, {alone[0]}"))
        else:
            member.stage = Stage.READY

    def _deal(self, member: Member, table: int) -> None:
        if bouts := [bout for _ in range(member.appetite) if (bout := self._backlog.take())]:
            member.dealt[table] = bouts
            task = self._dask.submit(
                member.address, outpost.play, member.token, table, bouts, bool(self._replays)
            )
            member.tasks[table] = task
            self._ask(member, task.result, partial(self._reported, table))

    def _reported(self, table: int, member: Member, report: outpost.Report) -> None:
        for folder in self._replays:
            for name, replay in report.replays.items():
                (folder / Path(name).name).write_bytes(replay)
        played = 0
        for outcome in report.outcomes:
            if isinstance(outcome, EntryFailure):
                self._backlog.drop(outcome.name)
                self._outcomes.append(_placed(outcome, member))
            else:
                self._outcomes.append(outcome)
                played += 1
        member.appetite, member.faults = max(1, min(played, MAX_APPETITE)), 0
        self._settle(member.dealt.pop(table), played)

    def _settle(self, bouts: list[Bout], played: int) -> None:
        """The last bout first, as each that is unfinished goes to the front of the line."""
        before = sum(len(bout.seatings) for bout in bouts)
        for bout in reversed(bouts):
            before -= len(bout.seatings)
            self._backlog.settle(bout, max(0, played - before))

    def _faulted(self, member: Member, error: BaseException) -> None:
        if isinstance(error, UsageError) and self._failed is None:
            raise error
        member.faults += 1
        again = member.stage is Stage.READY and member.faults < MAX_FAULTS
        reason = one_line(str(error) if isinstance(error, HostFault) else repr(error), 1000)
        self._progress.note(f"{'Setting up' if again else 'Left out'} {member}{' again' * again}. {reason}")
        self._relieve(member, Stage.SPARE if again else Stage.LEFT_OUT)

    def _relieve(self, member: Member, stage: Stage) -> None:
        """End all its work, and put its matches back in line."""
        for bouts in member.dealt.values():
            self._settle(bouts, 0)
            self._tries[bouts[0]] += 1
            if self._tries[bouts[0]] == MAX_TRIES:
                raise HostFault(
                    f"{MAX_TRIES} workers failed while playing {' against '.join(bouts[0].names)}."
                )
        self._dask.cancel([member.ticket, *member.tasks.values()])
        member.stage, member.token, member.tables, member.dealt, member.tasks = stage, "", 0, {}, {}


def _placed(failure: EntryFailure, member: Member) -> EntryFailure:
    """What a machine lacks, such as a package or git credentials, looks like the entry's failure."""
    return EntryFailure(failure.name, failure.stage, f"on {member.machine}, {failure.reason}", failure.log)
