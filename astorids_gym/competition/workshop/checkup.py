"""Builds and starts an entry as a league does, runs the trials, and explains whatever fails."""

from collections.abc import Generator, Iterator
from typing import Literal, NamedTuple

from astorids_gym.competition.agents.containers.images import ContainerEntry, FolderEntry
from astorids_gym.competition.agents.entry import START_SECONDS, Entry, EntryFailure, Host
from astorids_gym.competition.agents.policy import PolicyEntry
from astorids_gym.competition.agents.process import ProcessHost
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.match.venue import EXIT_SECONDS
from astorids_gym.competition.text import one_line, tail
from astorids_gym.competition.workshop.causes import LFS_FIX, MODULE_FIX, lfs_files, sandbox_fix
from astorids_gym.competition.workshop.trials import Trials, Untried
from astorids_gym.competition.workshop.visit import FailedCall, Fault, LostCall

LOG_SECONDS = 0.1  # output trails a reply by a moment
BUILD_FIX = "Mend the step at which the build stopped."
CRASH_FIX = "Remove the cause, which its output usually shows."
SILENCE_FIX = (
    "Start a WebSocket server there that accepts the path /ws. "
    f"If it is only slow to start, use --wait {START_SECONDS:.0f}, which is what a league allows a container."
)


class Finding(NamedTuple):
    point: str
    outcome: Literal["pass", "fail", "skip"]
    detail: str
    fix: str = ""
    log: str = ""


class Checkup:
    def __init__(self, entry: Entry, terms: Terms, seed: int, start_seconds: float) -> None:
        self._entry, self._terms, self._seed, self._start_seconds = entry, terms, seed, start_seconds
        self._sandboxed = isinstance(entry, ContainerEntry)
        self._log_seen = ""

    def findings(self) -> Generator[Finding, None, None]:
        """Each point as soon as it is known. Close this to stop the agent."""
        entry = self._entry
        if isinstance(entry, FolderEntry):
            yield _files(entry)
        try:
            entry.build()
        except EntryFailure as failure:
            fix = MODULE_FIX if "ModuleNotFoundError" in failure.log else BUILD_FIX
            yield Finding("Build", "fail", failure.reason, fix, failure.log)
            return
        if isinstance(entry, FolderEntry):
            yield Finding("Build", "pass", "the image is built")
        host = ProcessHost(entry, echo=False) if isinstance(entry, PolicyEntry) else entry.host()
        host.start_seconds = self._start_seconds
        try:
            host.start(entry.name)
        except EntryFailure as failure:
            fix = SILENCE_FIX if "WebSocket" in failure.reason else CRASH_FIX
            yield self._failed("Handshake", failure.reason, fix, failure.log)
        else:
            yield Finding("Handshake", "pass", "in the sandbox" if self._sandboxed else "connected")
            yield from self._try(host)
        finally:
            host.stop()

    def _try(self, host: Host) -> Iterator[Finding]:
        stopped = False
        for point, trial in Trials(host, self._terms, self._seed).all():
            try:
                if stopped:
                    raise Untried
                yield Finding(point, "pass", trial())
            except Untried:
                yield Finding(point, "skip", "not tried, because of a failure above")
            except FailedCall as fault:
                stopped, problem, fix = isinstance(fault, LostCall), fault.problem, fault.fix
                if death := host.cause_of_death(EXIT_SECONDS if stopped else LOG_SECONDS):
                    stopped, problem, fix = True, f"{problem}: {death}", CRASH_FIX
                yield self._failed(point, problem, fix, self._new_output(host))
            except Fault as fault:
                yield Finding(point, "fail", fault.problem, fault.fix)

    def _new_output(self, host: Host) -> str:
        seen, self._log_seen = self._log_seen, host.log()
        return tail(self._log_seen.removeprefix(seen))

    def _failed(self, point: str, problem: str, fix: str, log: str) -> Finding:
        known = sandbox_fix(f"{problem}\n{log}") if self._sandboxed else None
        return Finding(point, "fail", problem, known or fix, log)


def _files(entry: FolderEntry) -> Finding:
    if pointers := lfs_files(entry.folder, entry.context()):
        return Finding("Files", "fail", one_line(f"kept in Git LFS: {', '.join(pointers)}"), LFS_FIX)
    return Finding("Files", "pass", "none is kept in Git LFS")
