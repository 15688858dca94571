"""The results file: append-only JSON lines, from which everything else is derived."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import FileLock, Timeout

from astorids_gym.competition.files import make_room_for
from astorids_gym.competition.league.segments import MAX_LINE_BYTES, ROLL_BYTES, Segments
from astorids_gym.competition.match.result import FORMAT, Result
from astorids_gym.core.errors import HostFault, UsageError


class Discard(msgspec.Struct, kw_only=True):
    """Takes all of an entry's earlier results out of the ratings."""

    format: int = FORMAT
    discard: str


class _Versioned(msgspec.Struct):
    format: int


_decode_result = msgspec.json.Decoder(Result).decode


class ResultsFile:
    """A file of the newest results and the segments that hold the older ones, as one."""

    def __init__(self, path: Path, roll_bytes: int = ROLL_BYTES) -> None:
        self.path, self._roll_bytes = path, roll_bytes
        self._segments = Segments(path.resolve() if path.is_symlink() else path)
        self._torn_bytes, self._half_rolled = 0, False

    def read(self, summaries: bool = False) -> Iterator[Result | Discard]:
        """Every record, oldest first, apart from a half-written last line. Summaries cost time to read."""
        self._torn_bytes = 0
        with self.path.open("rb", buffering=2**20) if self.path.exists() else io.BytesIO() as live:
            listed = self._segments.listed(live)
            start = live.tell()
            self._half_rolled = bool(self._segments.interrupted(listed, live))
            for path, segment in self._segments.read(listed):
                yield from self._records(segment, path, summaries)
            live.seek(0)
            yield from self._records(live, self.path, summaries, live.read(start).count(b"\n") + 1)

    def _records(
        self, file: BinaryIO, path: Path, summaries: bool, first: int = 1
    ) -> Iterator[Result | Discard]:
        for number, raw in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), first):
            line = raw.removeprefix(codecs.BOM_UTF8)
            if line.isspace() or not line:
                continue
            try:
                yield _decode(line, summaries)
            except (ValueError, RecursionError) as error:
                whole = raw.endswith(b"\n") or len(raw) == MAX_LINE_BYTES
                if whole or path != self.path or line[:1] not in b"{\0":
                    raise UsageError(f"{path}, line {number}, is not a result: {error}.") from None
                self._torn_bytes = len(raw)

    def paths(self) -> list[Path]:
        """The segments, and then the file itself."""
        return [*map(self._segments.path, self._segments.on_disk()), self.path]

    def delete(self) -> None:
        for path in self.paths():
            path.unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. Under the lock, read the whole file, then `mend` it, and only then append."""
        make_room_for(self.path)
        lock = FileLock(f"{self.path.resolve()}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise UsageError(f"Another league is already writing to {self.path}.") from None
        try:
            yield
        finally:
            lock.release()

    def mend(self) -> Path | None:
        """Finish what a crash cut short. Gives the file to which half a line was moved, if any was."""
        aside = self.path.with_name(f"{self.path.name}.torn") if self._torn_bytes else None
        with self._writing(), self.path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END) - self._torn_bytes
            if aside:
                file.seek(size)
                with aside.open("ab") as scraps:
                    scraps.write(file.read() + b"\n")
                file.truncate(size)
            file.seek(max(size - 1, 0))
            if size and file.read(1) != b"\n":
                file.write(b"\n")
        if self._half_rolled:
            self._roll()
        self._torn_bytes, self._half_rolled = 0, False
        return aside

    def append(self, record: Result | Discard) -> None:
        line = msgspec.json.encode(record.to_dict() if isinstance(record, Result) else record) + b"\n"
        with self._writing(), self.path.open("ab") as file:
            file.write(line)
            size = file.tell()
        if size >= self._roll_bytes:
            self._roll()

    def _roll(self) -> None:
        with self._writing():
            self._segments.roll(self._roll_bytes)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HostFault(f"Cannot write to {self.path}: {error.strerror}.") from None


def _decode(line: bytes, summaries: bool) -> Result | Discard:
    record: Result | Discard
    try:
        record = _decode_result(line)
    except msgspec.ValidationError:
        _check_format(msgspec.json.decode(line, type=_Versioned).format)
        fields = msgspec.json.decode(line)
        if "segments" in fields:
            raise ValueError("only the first line may list segments, each number with its checksum") from None
        if "discard" not in fields:
            raise
        return msgspec.json.decode(line, type=Discard)
    _check_format(record.format)
    return Result.from_dict(msgspec.json.decode(line)) if summaries else record


def _check_format(number: int) -> None:
    if number != FORMAT:
        raise ValueError(f"it has format {number}, and this release of Astorids reads format {FORMAT}")
