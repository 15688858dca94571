"""Starts entries, seats them, and keeps them running from one match to the next where that is fair."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Self

from astorids_gym.competition.agents.entry import Entry, Host, Mishap
from astorids_gym.competition.agents.link import DirectLink
from astorids_gym.competition.agents.policy import PolicyEntry
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Match, Observer
from astorids_gym.competition.match.seats import AgentSeat, PolicySeat, Seat
from astorids_gym.competition.text import tail
from astorids_gym.core.registry import load_game

MAX_IDLE_HOSTS = 6
EXIT_SECONDS = 2.0  # a connection drops a moment before the death behind it can be seen


class Venue:
    """Plays one match at a time between entries that are built.

    When `attended`, a person is watching: local agents' prints are shown, and in a turn-based match
    they run in this process, so that a debugger works.
    """

    def __init__(self, terms: Terms, attended: bool = False) -> None:
        self._terms, self._attended = terms, attended
        self._hosts: dict[Entry, Host] = {}  # the most recently used last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_all()

    def play(
        self, entries: Sequence[Entry], seed: int, round: int = 0, observers: Sequence[Observer] = ()
    ) -> Result:
        """Raises `EntryFailure` if an entry does not start, and `HostFault` if the machine fails."""
        try:
            return self._play(entries, seed, round, observers, replayed=False)
        except Mishap:
            self._stop_all()
        return self._play(entries, seed, round, observers, replayed=True)

    def _play(
        self, entries: Sequence[Entry], seed: int, round: int, observers: Sequence[Observer], replayed: bool
    ) -> Result:
        match = Match(self._terms, entries, seed, round)
        self._stop_bystanders(entries)
        local = [self._local_seat(side, entry) for side, entry in enumerate(entries)]
        # Both start before either is connected: a link left idle would miss its server's pings.
        self._start([entry for entry, seat in zip(entries, local, strict=True) if seat is None])
        with ExitStack() as links:
            seats = [
                seat or AgentSeat(side, links.enter_context(closing(self._hosts[entries[side]].connect())))
                for side, seat in enumerate(local)
            ]
            match.play(seats, observers)
        for entry, seat in zip(entries, seats, strict=True):
            if entry in self._hosts and isinstance(seat, AgentSeat):
                self._examine(entry, seat, replayed)
        result = match.result()
        for observer in observers:
            observer.finish(match, result)
        return result

    def _local_seat(self, side: int, entry: Entry) -> Seat | None:
        if isinstance(entry, PolicyEntry):
            return PolicySeat(side, entry.policy, entry.spec)
        if self._attended and not self._terms.realtime and (new_agent := entry.factory()):
            load_game(entry.game).compile()
            return AgentSeat(side, DirectLink(new_agent))
        return None

    def _stop_bystanders(self, playing: Sequence[Entry]) -> None:
        idle = [entry for entry in self._hosts if entry not in playing]
        for entry in idle:
            if not self._hosts[entry].idles_freely or entry not in idle[-MAX_IDLE_HOSTS:]:
                self._stop(entry)

    def _start(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry in self._hosts and self._hosts[entry].probe(5.0).failure:
                self._stop(entry)
            if entry in self._hosts:
                self._hosts[entry] = self._hosts.pop(entry)
                continue
            host = self._hosts[entry] = entry.host(echo=self._attended)
            try:
                host.start(entry.name)
            except BaseException:
                self._stop(entry)
                raise

    def _examine(self, entry: Entry, seat: AgentSeat, replayed: bool) -> None:
        """Add what the host knows to the record of an agent in trouble, and restart one that may be stuck."""
        host, stats = self._hosts[entry], seat.stats
        if (stats.forfeit or stats.hang) and (cause := host.cause_of_death(EXIT_SECONDS)):
            stats.forfeit, stats.hang = (text and f"{text}: {cause}" for text in (stats.forfeit, stats.hang))
        if stats.trouble or stats.late:
            host.rule_out_faults(" ".join(stats.troubles()), replayed)
        if stats.forfeit or stats.hang or stats.errors:
            stats.log = tail(host.log()) or None
        if stats.forfeit or stats.hang or seat.link.waiting:
            self._stop(entry)

    def _stop_all(self) -> None:
        with ExitStack() as stack:
            for entry in self._hosts:
                stack.callback(self._stop, entry)

    def _stop(self, entry: Entry) -> None:
        self._hosts[entry].stop()
        del self._hosts[entry]
