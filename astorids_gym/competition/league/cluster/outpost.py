"""A league's tasks on a Dask worker.

The work is done in child processes, as in the local pool: in a thread, a match would share an interpreter
with the worker's own work and with other matches. They stay up from task to task, so that agents do too.
"""

import multiprocessing
import os
import pickle
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Status, get_worker

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.executor import prepare_here
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.schedule import Bout
from astorids_gym.competition.league.workers import Worker, play_bouts
from astorids_gym.competition.match.recording import ReplayFolder
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.core.errors import AstoridsError, HostFault

REPORT_SECONDS = 1.0  # a task ends with the first match that finishes after this long
WATCH_SECONDS = 0.25


class Report(NamedTuple):
    """The outcomes are those of the first matches asked for. Only the last can be a failure."""

    outcomes: list[Result | EntryFailure]
    replays: dict[str, bytes]  # by file name


class Outpost:
    """It lasts while Dask holds its ticket, a task's result, so it ends even if the coordinator is killed."""

    _job: tuple[Terms, Path, bytes]

    def __init__(self, token: str) -> None:
        self._token, self._dask = token, get_worker()
        self._folder = Path(tempfile.mkdtemp(prefix="astorids-", dir=self._dask.local_directory))
        self._children: dict[int | None, Worker] = {}  # by table
        self._lock, self._closed = threading.Lock(), False
        threading.Thread(target=self._watch, daemon=True).start()

    def prepare(self, order: bytes, skip: set[str]) -> list[EntryFailure]:
        child = self._child(None, partial(_prepare, order, skip, self._folder))
        self._job, failures = child.receive()
        return failures

    def play(self, table: int, bouts: Sequence[Bout], record: bool) -> Report:
        replays = self._folder / f"replays-{table}"
        child = self._child(table, partial(_play, *self._job, replays if record else None))
        outcomes: list[Result | EntryFailure] = []
        enough = time.monotonic() + REPORT_SECONDS
        for match in (bout._replace(seatings=(names,)) for bout in bouts for names in bout.seatings):
            child.send(match)
            outcomes.append(child.receive())
            if isinstance(outcomes[-1], EntryFailure) or time.monotonic() > enough:
                break
        files = {path.name: path.read_bytes() for path in replays.glob("*")}
        shutil.rmtree(replays, ignore_errors=True)
        return Report(outcomes, files)

    def _child(self, table: int | None, job: Callable[[Any], None]) -> Worker:
        with self._lock:
            if self._closed:
                raise HostFault("It was told to stop.")
            if table in self._children:
                return self._children[table]
            # A daemon may have no children, lest it orphan them. Ours leave when their parent does.
            multiprocessing.current_process().daemon = False
            child = self._children[table] = Worker()
            child.start()
        child.send(job)
        return child

    def _watch(self) -> None:
        while ticket_key(self._token) in self._dask.data and self._dask.status != Status.closed:
            time.sleep(WATCH_SECONDS)
        with self._lock:
            self._closed = True
        del _outposts[self._token]
        for child in self._children.values():
            child.ask_to_stop(busy=True)
        for child in self._children.values():
            child.join()
        shutil.rmtree(self._folder, ignore_errors=True)


_outposts: dict[str, Outpost] = {}


def ticket_key(token: str) -> str:
    return f"ticket-{token}"


def prepare(token: str, order: bytes, skip: set[str]) -> list[EntryFailure]:
    """A task. `order` is the pickled terms and parcel, and `skip` names the entries not to prepare."""
    _outposts[token] = outpost = Outpost(token)
    return outpost.prepare(order, skip)


def play(token: str, table: int, bouts: Sequence[Bout], record: bool) -> Report:
    """A task. Each table plays one match at a time."""
    if token not in _outposts:
        raise HostFault("It has restarted.")
    return _outposts[token].play(table, bouts, record)


def _prepare(order: bytes, skip: set[str], folder: Path, pipe: Any) -> None:
    try:
        terms, parcel = pickle.loads(order)
        entries = [entry for entry in parcel.unpack(folder) if entry.name not in skip]
        outcomes = list(prepare_here(terms, entries, Progress()))
    except AstoridsError as error:
        pipe.send(error)
    except (OSError, ImportError) as error:
        pipe.send(HostFault(f"It could not take the entries: {error}."))
    else:
        ready = {entry.name: entry for entry in outcomes if isinstance(entry, Entry)}
        failures = [failure for failure in outcomes if isinstance(failure, EntryFailure)]
        pipe.send(((terms, parcel.home(folder), pickle.dumps(ready)), failures))


def _play(terms: Terms, home: Path, entries: bytes, replays: Path | None, pipe: Any) -> None:
    os.chdir(home)
    play_bouts(terms, pickle.loads(entries), [ReplayFolder(replays)] if replays else [], pipe)
