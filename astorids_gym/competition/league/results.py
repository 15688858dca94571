"""The results file: append-only JSON lines, from which everything else is derived."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from astorids_gym.competition.files import make_room_for
from astorids_gym.competition.match.result import FORMAT, Result
from astorids_gym.core.errors import HostFault, UsageError

MAX_LINE_BYTES = 2**20


class Discard(msgspec.Struct, kw_only=True):
    """Takes all of an entry's earlier results out of the ratings."""

    format: int = FORMAT
    discard: str


class _Versioned(msgspec.Struct):
    format: int


_decode_result = msgspec.json.Decoder(Result).decode


class ResultsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._torn_bytes = 0

    def read(self, summaries: bool = False) -> Iterator[Result | Discard]:
        """Every record, oldest first, apart from a half-written last line. Summaries cost time to read."""
        self._torn_bytes = 0
        if not self.path.exists():
            return
        with self.path.open("rb", buffering=2**20) as file:
            for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
                line = raw.removeprefix(codecs.BOM_UTF8)
                if line.isspace() or not line:
                    continue
                try:
                    yield _decode(line, summaries)
                except (ValueError, RecursionError) as error:
                    if raw.endswith(b"\n") or len(raw) == MAX_LINE_BYTES or line[:1] not in b"{\0":
                        raise UsageError(f"{self.path}, line {number}, is not a result: {error}.") from None
                    self._torn_bytes = len(raw)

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
        """Make the file end with a whole line. Gives the file to which half a line was moved, if any was."""
        aside = self.path.with_name(f"{self.path.name}.torn") if self._torn_bytes else None
        with self.path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END) - self._torn_bytes
            if aside:
                file.seek(size)
                with aside.open("ab") as scraps:
                    scraps.write(file.read() + b"\n")
                file.truncate(size)
            file.seek(max(size - 1, 0))
            if size and file.read(1) != b"\n":
                file.write(b"\n")
        self._torn_bytes = 0
        return aside

    def append(self, record: Result | Discard) -> None:
        line = msgspec.json.encode(record.to_dict() if isinstance(record, Result) else record) + b"\n"
        try:
            with self.path.open("ab") as file:
                file.write(line)
        except OSError as error:
            raise HostFault(f"Cannot write to {self.path}: {error.strerror}.") from None


def _decode(line: bytes, summaries: bool) -> Result | Discard:
    record: Result | Discard
    try:
        record = _decode_result(line)
    except msgspec.ValidationError:
        _check_format(msgspec.json.decode(line, type=_Versioned).format)
        if "discard" not in msgspec.json.decode(line):
            raise
        return msgspec.json.decode(line, type=Discard)
    _check_format(record.format)
    return Result.from_dict(msgspec.json.decode(line)) if summaries else record


def _check_format(number: int) -> None:
    if number != FORMAT:
        raise ValueError(f"it has format {number}, and this release of Astorids reads format {FORMAT}")
