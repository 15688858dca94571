"""A progress bar on a terminal, and a line now and then in a log."""

import sys
import time
from typing import Self

from rich import progress as bars
from rich.console import Console

from astorids_gym.competition.league.progress import Progress

LOG_SECONDS = 30


class ProgressBar(Progress):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TimeElapsedColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # or output meant for a pipe would go to the terminal
            refresh_per_second=4,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def note(self, text: str) -> None:
        print(text, flush=True)

    def working(self, text: str) -> None:
        self._bar.update(self._task, description=text)

    def counted(self, done: int, total: int) -> None:
        self.show(f"Played {done:,} of {total:,}", done, total)

    def show(self, text: str, done: int = 0, total: int | None = None) -> None:
        self._bar.update(self._task, description=text, completed=done, total=total)
        if not self._console.is_terminal and time.monotonic() - self._logged_at > LOG_SECONDS:
            self._logged_at = time.monotonic()
            self._console.print(text)
