"""Running a program that may hang, flood its output or leave children."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any

from astorids_gym.competition.text import MAX_LOG


class Program:
    """A child process in its own group, of whose output only the end is kept."""

    def __init__(self, command: list[str], *, echo: bool = False, **options: Any) -> None:
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        } | options
        self.process = subprocess.Popen(command, start_new_session=True, **options)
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
        if sys.platform == "win32":
            self.process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.exit_code(5.0)
