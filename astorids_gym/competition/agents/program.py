"""Running a program that may hang, flood its output or leave children."""

import os
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from typing import IO, Any

import psutil

from astorids_gym.competition.agents.janitor import Janitor
from astorids_gym.competition.text import MAX_LOG

MAX_SWEEPS = 100


class Program:
    """A child process, of whose output only the end is kept. It and all that it starts end with this one."""

    def __init__(self, command: list[str], *, echo: bool = False, **options: Any) -> None:
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        } | options
        self._mark = f"ASTORIDS_PROGRAM_{uuid.uuid4().hex.upper()}"
        options["env"] = {**options.get("env", os.environ), self._mark: "1"}
        self.process = subprocess.Popen(command, start_new_session=True, **options)
        self._janitor = Janitor(_kill_family, str(self.process.pid), self._mark)
        self._tail = b""
        output = self.process.stderr or self.process.stdout
        self._reader = threading.Thread(target=self._keep_tail, args=(output, echo), daemon=True)
        self._reader.start()

    def _keep_tail(self, output: IO[bytes], echo: bool) -> None:
        with output:
            while chunk := os.read(output.fileno(), 65536):
                self._tail = (self._tail + chunk)[-4 * MAX_LOG :]
                if echo:
                    sys.stderr.write(chunk.decode(errors="replace"))

    def exit_code(self, patience: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
            self._reader.join(1.0)
        return self.process.returncode

    def log(self) -> str:
        return self._tail.decode(errors="replace")

    def kill(self) -> None:
        _kill_family(str(self.process.pid), self._mark)
        self.process.kill()
        self._janitor.dismiss()
        self.exit_code(5.0)


def _kill_family(group: str, mark: str) -> None:
    """A child that leaves the process group is still known by the variable that it inherits."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(int(group), signal.SIGKILL)
    for _ in range(MAX_SWEEPS):  # they may be starting others meanwhile
        if not sum(_kill_if_marked(pid, mark) for pid in psutil.pids()):
            return


def _kill_if_marked(pid: int, mark: str) -> bool:
    with suppress(psutil.Error, OSError):
        if mark in (process := psutil.Process(pid)).environ():
            process.kill()
            return True
    return False
