"""Clearing up that even `kill -9` cannot skip."""

import subprocess
import sys
import threading
from collections.abc import Callable


class Janitor:
    """A small process that calls `chore(*words)` if this one dies without dismissing it."""

    def __init__(self, chore: Callable[..., None], *words: str) -> None:
        # Its input ends when this process does. Until then it imports nothing.
        call = f"from {chore.__module__} import {chore.__name__} as chore; chore(*sys.argv[1:])"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import sys; sys.stdin.read(); {call}", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def dismiss(self) -> None:
        """It is safe to call twice."""
        with self._process:
            self._process.kill()

    def summon(self) -> None:
        """Have the chore done now, without waiting for it."""
        threading.Thread(target=self._process.communicate, daemon=True).start()
