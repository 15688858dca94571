"""Plays bouts in worker processes. Each has a venue of its own, and reports every match as it ends."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.agents.policy import PolicyEntry
from astorids_gym.competition.league.schedule import Bout
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer
from astorids_gym.competition.match.venue import Venue
from astorids_gym.core.errors import AstoridsError, HostFault

CORES_PER_TIMED_MATCH = 3  # two agents and their runner
STOP_SECONDS = 30.0


def fair_workers(terms: Terms, entries: Iterable[Entry]) -> int:
    """As many matches at once as this machine can time fairly."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    timed = terms.realtime and not all(isinstance(entry, PolicyEntry) for entry in entries)
    return max(1, cores // CORES_PER_TIMED_MATCH) if timed else cores


def play_bouts(
    terms: Terms,
    entries: Mapping[str, Entry],
    bouts: Iterable[Bout],
    workers: int,
    deadline: float = float("inf"),
    observers: Sequence[Observer] = (),
) -> Generator[Result | EntryFailure, None, None]:
    """Results as they come. An entry that fails to start plays no more. Close this to stop the workers.

    No bout begins after `deadline`, a `time.monotonic()` reading. Each worker gets a copy of the observers.
    """
    pending = deque(bouts)
    pool = [_Worker() for _ in range(min(workers, len(pending)))]

    def servers(bout: Bout | None) -> set[str | None]:
        return (
            {entries[name].shared_address for name in bout.names} - {None}
            if bout and terms.realtime
            else set()
        )

    try:
        for worker in pool:
            worker.start()
        for worker in pool:
            worker.send((terms, entries, observers))
        while True:
            for worker in pool:
                if worker.bout is None and time.monotonic() < deadline:
                    # Two timed matches against one server would make each other late.
                    taken = set().union(*(servers(other.bout) for other in pool))
                    if bout := next((bout for bout in pending if not servers(bout) & taken), None):
                        pending.remove(bout)
                        worker.begin(bout)
            busy = [worker for worker in pool if worker.bout]
            if not busy:
                return
            ready = wait([end for worker in busy for end in (worker.pipe, worker.process.sentinel)])
            for worker in busy:
                if worker.pipe in ready or worker.process.sentinel in ready:
                    outcome = worker.receive()
                    if isinstance(outcome, EntryFailure):
                        pending = deque(bout for bout in pending if outcome.name not in bout.names)
                    yield outcome
    finally:
        for worker in pool:
            worker.ask_to_stop()
        for worker in pool:
            worker.join()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs,))
        self.bout: Bout | None = None

    def start(self) -> None:
        # The parent decides what Ctrl-C does. A child inherits ignoring it, even through its first imports.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # `receive` will tell of its death
            self.pipe.send(message)

    def begin(self, bout: Bout) -> None:
        self.bout, self._matches_left = bout, len(bout.seatings)
        self.send(bout)

    def receive(self) -> Result | EntryFailure:
        outcome = None
        with suppress(EOFError, OSError):
            outcome = self.pipe.recv() if self.pipe.poll() else None
        if not isinstance(outcome, Result | EntryFailure):
            raise outcome or HostFault("A worker process died, so its match has no result.")
        self._matches_left -= 1
        if self._matches_left == 0 or isinstance(outcome, EntryFailure):
            self.bout = None
        return outcome

    def ask_to_stop(self) -> None:
        if self.bout and self.process.is_alive():
            self.process.terminate()
        self.pipe.close()

    def join(self) -> None:
        if self.process.pid:
            self.process.join(STOP_SECONDS)
            self.process.kill()


def _work(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass this on
    signal.signal(signal.SIGTERM, _leave)
    sys.unraisablehook = _leave_after_all
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        terms, entries, observers = pipe.recv()
        with Venue(terms) as venue:
            try:
                while True:
                    for outcome in _play(venue, pipe.recv(), entries, observers):
                        pipe.send(outcome)
            finally:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)  # nothing may cut the clearing up short


def _play(
    venue: Venue, bout: Bout, entries: Mapping[str, Entry], observers: Sequence[Observer]
) -> Iterator[Result | AstoridsError]:
    try:
        for names in bout.seatings:
            yield venue.play([entries[name] for name in names], bout.seed, bout.round, observers)
    except AstoridsError as error:
        yield error
    except OSError as error:
        yield HostFault(f"A match could not be played: {error}")


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _leave_after_all(swallowed: "sys.UnraisableHookArgs") -> None:
    """An exit that is raised inside a finaliser or a callback from C goes nowhere, so ask for another."""
    if swallowed.exc_type is SystemExit:
        signal.signal(signal.SIGTERM, _leave)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(swallowed)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
