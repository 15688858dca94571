"""A worker is a process that does one job. Most play bouts, in a venue of their own."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.schedule import Bout
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer
from astorids_gym.competition.match.venue import Venue
from astorids_gym.core.errors import AstoridsError, HostFault

STOP_SECONDS = 30.0


class Worker:
    """The first thing sent to it is its job: a function, which is called with its end of the pipe."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs,), daemon=True)

    def start(self) -> None:
        self._process.start()

    @property
    def ends(self) -> list[Any]:
        """One of these is ready when it has reported or died."""
        return [self._pipe, self._process.sentinel]

    def send(self, message: object) -> None:
        with suppress(ConnectionError):  # `receive` will tell of its death
            self._pipe.send(message)

    def receive(self) -> Any:
        """Its next report. One that is an error is raised, unless it is an entry's failure."""
        report = None
        with suppress(EOFError, OSError):
            report = self._pipe.recv() if self._pipe in wait(self.ends) else None
        if report is None:
            raise HostFault("A worker process died, so its match has no result.")
        if isinstance(report, AstoridsError) and not isinstance(report, EntryFailure):
            raise report
        return report

    def ask_to_stop(self, busy: bool = False) -> None:
        """An idle worker needs no signal, which on Windows would leave it no time to clear up."""
        if not busy:
            self._pipe.close()
        elif self._process.is_alive():
            self._process.terminate()

    def join(self) -> None:
        if self._process.pid:
            self._process.join(STOP_SECONDS)
            self._process.kill()


def _work(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass this on
    signal.signal(signal.SIGTERM, _leave)
    sys.unraisablehook = _leave_after_all
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.recv()(pipe)


def play_bouts(terms: Terms, entries: Mapping[str, Entry], observers: Sequence[Observer], pipe: Any) -> None:
    """A job: play each bout that is sent, and report every match as it ends."""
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
