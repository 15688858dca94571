"""A Python agent in a process of its own, behind the ordinary server.

The parent pickles the entry to the child's input, and reads back one line: a port, or why there is none.
The child ends when its input closes.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from astorids_gym.competition.agents.entry import START_SECONDS, Entry, EntryFailure, Mishap
from astorids_gym.competition.agents.program import Program
from astorids_gym.competition.agents.remote import RemoteHost
from astorids_gym.competition.agents.server import AgentServer, with_agents
from astorids_gym.core.errors import DISK_FULL, HostFault, UsageError
from astorids_gym.core.registry import load_game

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
KILLED = (-1, -9, -15)  # SIGHUP, SIGKILL and SIGTERM, which as a rule come from outside


class ProcessHost(RemoteHost):
    def __init__(self, entry: Entry, echo: bool) -> None:
        self._entry, self._echo = entry, echo
        self._program: Program | None = None

    def launch(self) -> None:
        try:
            self._load(replayed=False)
        except Mishap:
            self.stop()
            self._load(replayed=True)

    def _load(self, replayed: bool) -> None:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = ONE_THREAD | dict(os.environ) | {"PYTHONIOENCODING": "utf-8:replace"}
        command = [sys.executable, "-u", "-P", "-m", __name__]
        self._program = Program(command, echo=self._echo, env=environment, **pipes)
        process = self._program.process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            pickle.dump((sys.path, pickle.dumps(self._entry)), process.stdin)
            process.stdin.flush()
        deadline = time.monotonic() + START_SECONDS
        watchdog = threading.Timer(START_SECONDS, self._program.kill)
        watchdog.start()
        try:
            report = json.loads(process.stdout.readline() or "{}")
        finally:
            watchdog.cancel()
        if "usage" in report:
            raise UsageError(report["usage"])
        if "failure" in report:
            self.rule_out_faults(str(failure := EntryFailure(*report["failure"])), replayed)
            raise failure
        if "port" not in report:
            overdue = time.monotonic() >= deadline
            reason = f"it did not load within {START_SECONDS:.0f} s" if overdue else self.cause_of_death(5.0)
            self.rule_out_faults("", replayed or overdue)
            raise EntryFailure(self._entry.name, "start", reason or "it closed its output", self.log())
        self.url = f"ws://127.0.0.1:{report['port']}/ws"

    def cause_of_death(self, patience: float = 0.0) -> str | None:
        code = self._program.exit_code(patience) if self._program else None
        if code is None:
            return None
        return f"its process exited with code {code}" if code >= 0 else f"its process got signal {-code}"

    def rule_out_faults(self, trouble: str, replayed: bool) -> None:
        """It shares the disk and the memory with everything else. Killed twice running, it is to blame."""
        if DISK_FULL in (trouble + self.log()).lower():
            raise HostFault(f"{self._entry.name} met a full disk: {DISK_FULL}.")
        if not replayed and self._program and self._program.exit_code(0) in KILLED:
            raise Mishap(f"Something killed the process of {self._entry.name}.")

    def log(self) -> str:
        return self._program.log() if self._program else ""

    def stop(self) -> None:
        if self._program:
            self._program.kill()
            for pipe in filter(None, (self._program.process.stdin, self._program.process.stdout)):
                with suppress(OSError):
                    pipe.close()
            self._program = None


def _serve_for_parent() -> None:
    # The agent must neither read the parent's pipe nor print into the report.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(OSError):  # where memory runs out, Linux should pick the agent
        Path("/proc/self/oom_score_adj").write_text("1000")
    sys.path[:], pickled = pickle.load(orders)
    threading.Thread(target=lambda: (os.read(orders.fileno(), 1), os._exit(0)), daemon=True).start()

    entry = pickle.loads(pickled)
    try:
        new_agent = entry.factory()
    except UsageError as error:
        print(json.dumps({"usage": str(error)}), file=reports, flush=True)
    except EntryFailure as failure:
        print(json.dumps({"failure": failure.args}), file=reports, flush=True)
    else:
        load_game(entry.game).compile()
        server = AgentServer(with_agents(new_agent))
        print(json.dumps({"port": server.port}), file=reports, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    _serve_for_parent()
