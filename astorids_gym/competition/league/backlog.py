"""The bouts that a run has still to play, handed out to whoever is free."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from astorids_gym.competition.league.schedule import Bout

LOOK_AHEAD = 10_000  # bouts passed over, in search of one whose servers are free


class Backlog:
    """No seed begins after `deadline`, a `time.monotonic()` reading.

    `servers` has the address of each entry that can play only one match at a time.
    """

    def __init__(self, bouts: Iterable[Bout], deadline: float, servers: Mapping[str, str]) -> None:
        self._fresh, self._deadline, self._servers = iter(bouts), deadline, servers
        self._begun: deque[Bout] = deque()  # the other side of each has been played in this run
        self._waiting: deque[Bout] = deque()
        self._busy: set[str] = set()
        self._dropped: set[str] = set()

    def take(self) -> Bout | None:
        """A bout that can begin now, if there is one. It must be settled."""
        for queue, bout in self._candidates():
            if self._busy.isdisjoint(self._servers_of(bout)):
                queue.remove(bout)
                self._busy |= self._servers_of(bout)
                return bout
        return None

    def settle(self, bout: Bout, played: int) -> None:
        """So many of its matches have a result. The others go to the front of the line."""
        self._busy -= self._servers_of(bout)
        if bout.seatings[played:] and self._dropped.isdisjoint(bout.names):
            queue = self._begun if played or bout.begun else self._waiting
            queue.appendleft(bout._replace(seatings=bout.seatings[played:], begun=queue is self._begun))

    def drop(self, name: str) -> None:
        """This entry plays no more."""
        self._dropped.add(name)
        self._begun, self._waiting = (
            deque(bout for bout in queue if name not in bout.names) for queue in (self._begun, self._waiting)
        )

    def __bool__(self) -> bool:
        return any(self._candidates())

    def _candidates(self) -> Iterator[tuple[deque[Bout], Bout]]:
        yield from ((self._begun, bout) for bout in self._begun)
        if time.monotonic() < self._deadline:
            yield from ((self._waiting, bout) for bout in self._waiting)
            wanted = (bout for bout in self._fresh if self._dropped.isdisjoint(bout.names))
            for bout in islice(wanted, max(0, LOOK_AHEAD - len(self._waiting))):
                self._waiting.append(bout)
                yield self._waiting, bout

    def _servers_of(self, bout: Bout) -> set[str]:
        return {self._servers[name] for name in bout.names if name in self._servers}
