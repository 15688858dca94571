"""An entry is an agent with a name and a version. A host is an entry that is running."""

import time
from collections.abc import Callable
from functools import cached_property

from astorids_gym.competition.agents.link import SocketLink
from astorids_gym.competition.text import one_line, tail
from astorids_gym.core.agent import Agent
from astorids_gym.core.errors import AstoridsError, HostFault

START_SECONDS = 90.0
CONNECT_SECONDS = 30.0


class EntryFailure(AstoridsError):
    """An entry cannot play, through its own fault. `stage` is "fetch", "build" or "start"."""

    def __init__(self, name: str, stage: str, reason: str, log: str = "") -> None:
        self.name, self.stage, self.reason, self.log = name, stage, one_line(reason), tail(log)
        super().__init__(name, stage, self.reason, self.log)

    def __str__(self) -> str:
        return f"{self.name} failed to {self.stage}: {self.reason}\n{self.log}".strip()


class Mishap(HostFault):
    """The machine spoilt one match, and may well be fit to play it again."""


class Host:
    start_seconds = START_SECONDS
    idles_freely = False  # whether it may stay up through matches that it does not play

    def launch(self) -> None:
        """Begin to run. Whatever this leaves behind, even if it raises, `stop` removes."""

    def connect(self, seconds: float = CONNECT_SECONDS) -> SocketLink:
        raise NotImplementedError

    def cause_of_death(self, patience: float = 0.0) -> str | None:
        """What stopped it, if it stops within `patience` seconds. Raises `HostFault` if it is ours."""
        return None

    def rule_out_faults(self, trouble: str, replayed: bool) -> None:
        """After an agent's `trouble` in a match: raise `HostFault` or `Mishap` if the machine caused it."""

    def log(self) -> str:
        return ""

    def stop(self) -> None:
        """It is safe to call twice."""

    def probe(self, seconds: float) -> SocketLink:
        """Shake hands and hang up. The closed link tells how that went."""
        link = self.connect(seconds)
        link.close()
        return link

    def start(self, name: str) -> None:
        """Launch, and wait for a finished handshake: a port can accept before its server listens."""
        self.launch()
        deadline = time.monotonic() + self.start_seconds
        while (link := self.probe(max(1.0, min(CONNECT_SECONDS, deadline - time.monotonic())))).failure:
            reason = self.cause_of_death() or (link.redirected and link.failure)
            if not reason and time.monotonic() > deadline:
                reason = f"{self.silence()} within {self.start_seconds:.0f} s: it {link.failure}"
            if reason:
                raise EntryFailure(name, "start", reason, self.log())
            time.sleep(0.1)

    def silence(self) -> str:
        return "no WebSocket server answered"


class Entry:
    """Entries are pickled to worker processes, so they hold nothing that is open."""

    shared_address: str | None = None  # set where all its matches go to one server

    def __init__(self, name: str, spec: str, game: str) -> None:
        self.name, self.spec, self.game = name, spec, game

    @cached_property
    def version(self) -> str:
        """Changes whenever the agent does, as far as can be known."""
        return self.find_version()

    def find_version(self) -> str:
        raise NotImplementedError

    def check(self) -> None:
        """Before a league: raise `UsageError` if the spec names nothing, in a way that only loading shows."""

    def build(self) -> None:
        """Slow work that is done once, before any match. Raises `EntryFailure`."""

    def factory(self) -> Callable[[], Agent] | None:
        """What makes a fresh agent in this process, for the kinds that can run here."""
        return None

    def host(self, echo: bool = False) -> Host:
        """A host that is not yet launched. With `echo`, a local agent's prints reach the terminal."""
        raise NotImplementedError
