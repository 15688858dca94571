"""Plays bouts in worker processes on this machine."""

import signal
from collections.abc import Generator, Mapping, Sequence
from functools import partial
from multiprocessing.connection import wait

from astorids_gym.competition.agents.entry import Entry, EntryFailure
from astorids_gym.competition.league.backlog import Backlog
from astorids_gym.competition.league.executor import fair_workers, prepare_here
from astorids_gym.competition.league.schedule import Bout
from astorids_gym.competition.league.workers import Worker, play_bouts
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer


class LocalPool:
    """An `Executor`. Each worker gets a copy of the observers."""

    prepare = staticmethod(prepare_here)

    def play(
        self,
        terms: Terms,
        entries: Mapping[str, Entry],
        backlog: Backlog,
        workers: int | None,
        observers: Sequence[Observer],
    ) -> Generator[Result | EntryFailure, None, None]:
        size = workers or fair_workers(terms, entries.values())
        pool: list[Worker] = []
        busy: dict[Worker, tuple[Bout, int]] = {}  # with the number of its matches that have a result
        try:
            while True:
                hired, dealt = len(pool), {}
                while len(busy) < size and (bout := backlog.take()):
                    worker = next((each for each in pool if each not in busy), None) or _hire(pool)
                    busy[worker], dealt[worker] = (bout, 0), bout
                for worker in pool[hired:]:  # this waits for each to start, so all are started first
                    worker.send(partial(play_bouts, terms, entries, observers))
                for worker, bout in dealt.items():
                    worker.send(bout)
                if not busy:
                    return
                ready = wait([end for worker in busy for end in worker.ends])
                for worker in [worker for worker in busy if any(end in ready for end in worker.ends)]:
                    outcome, (bout, played) = worker.receive(), busy.pop(worker)
                    if isinstance(outcome, EntryFailure):
                        backlog.drop(outcome.name)
                        backlog.settle(bout, played)
                    elif played + 1 == len(bout.seatings):
                        backlog.settle(bout, played + 1)
                    else:
                        busy[worker] = bout, played + 1
                    yield outcome
        finally:
            for worker in pool:
                worker.ask_to_stop(worker in busy)
            for worker in pool:
                worker.join()


def _hire(pool: list[Worker]) -> Worker:
    pool.append(Worker())
    # The parent decides what Ctrl-C does. A child inherits ignoring it, even through its first imports.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        pool[-1].start()
    finally:
        signal.signal(signal.SIGINT, handler)
    return pool[-1]
