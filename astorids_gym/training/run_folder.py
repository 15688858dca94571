"""A training run on disk. Every file is replaced whole, so a run that is killed at any moment resumes."""

import io
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import filelock
import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.core.model import Model

Ledger = TypeVar("Ledger")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.best, self.latest = path / "best.npz", path / "latest.npz"
        self.metrics, self.curve = path / "metrics.jsonl", path / "curve.png"
        self._options, self._checkpoint = path / "options.json", path / "checkpoint.npz"

    @contextmanager
    def claim(self, options: msgspec.Struct, may_change: Collection[str]) -> Iterator[None]:
        """Hold the folder for a new run, or for one that was begun with the same options."""
        try:
            (self.path / "snapshots").mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.path / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise UsageError(
                f"Another run is training in {self.path}. Give this one its own --out."
            ) from None
        except OSError as error:
            raise UsageError(f"Cannot train in {self.path}: {error.strerror}.") from None
        with lock:
            text = msgspec.json.encode(options)
            if self._checkpoint.exists():
                self._refuse_changes(options, may_change)
            self.write(self._options, msgspec.json.format(text) + b"\n")
            yield

    def _refuse_changes(self, options: msgspec.Struct, may_change: Collection[str]) -> None:
        now = msgspec.json.decode(msgspec.json.encode(options))
        with self._reading(self._options):
            before = msgspec.json.decode(self._options.read_bytes(), type=dict)
        # An option that is newer than the run had its default then.
        defaults = {field.name: field.default for field in msgspec.structs.fields(options)}
        before = {
            name: default for name, default in defaults.items() if default is not msgspec.NODEFAULT
        } | before
        if changes := [
            f"{name} was {before.get(name)} and is now {value}"
            for name, value in now.items()
            if name not in may_change and before.get(name) != value
        ]:
            raise UsageError(
                f"{self.path} holds a different run: {'; '.join(changes)}. "
                "Give the same options to resume it, or another --out to start afresh."
            )

    def snapshot(self, name: str) -> Path:
        return self.path / "snapshots" / f"{name}.npz"

    def level(self, name: str) -> Path:
        """The best model of one stage, in a run that has several."""
        return self.path / f"{name}.npz"

    def write(self, path: Path, content: bytes | Model) -> None:
        draft = path.with_name(f"{path.name}.part")
        draft.write_bytes(content if isinstance(content, bytes) else content.to_bytes())
        draft.replace(path)

    def save(self, ledger: object, arrays: Sequence[Array]) -> None:
        """Checkpoint a trainer: its arrays, and all else that it keeps as something JSON can hold."""
        file = io.BytesIO()
        np.savez(file, *arrays, ledger=np.frombuffer(msgspec.json.encode(ledger), np.uint8))
        self.write(self._checkpoint, file.getvalue())

    def resume(self, ledger_type: type[Ledger]) -> tuple[Ledger, list[Array]] | None:
        if not self._checkpoint.exists():
            return None
        with self._reading(self._checkpoint), self._checkpoint.open("rb") as file:
            saved = np.load(file, allow_pickle=False)
            ledger = msgspec.json.decode(bytes(saved["ledger"]), type=ledger_type)
            return ledger, [saved[f"arr_{index}"] for index in range(len(saved) - 1)]

    def log(self, row: dict[str, Any]) -> None:
        """Add a line of metrics. Its `samples` says how far the run had come."""
        with self.metrics.open("ab") as file:
            file.write(msgspec.json.encode(row) + b"\n")

    def rewind(self, samples: int) -> list[dict[str, Any]]:
        """Drop the metrics that were written after a checkpoint, and give the rest."""
        self.metrics.touch()
        *lines, _unfinished = self.metrics.read_bytes().split(b"\n")
        with self._reading(self.metrics):
            rows = [msgspec.json.decode(line, type=dict) for line in lines if line.strip()]
            rows = [row for row in rows if row["samples"] <= samples]
        self.write(self.metrics, msgspec.json.Encoder().encode_lines(rows))
        return rows

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise UsageError(f"Cannot resume, because {path} is damaged: {error}.") from None
