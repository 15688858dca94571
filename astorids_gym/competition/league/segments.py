"""Old results, rolled out of a results file into numbered gzip files that never change.

The results file's first line lists its segments with their checksums, so one that is lost or altered is
noticed. A roll writes the new segments, and then replaces the results file with the longer list alone.
Until that one step, their results are still read from the results file.
"""

import codecs
import glob
import gzip
import hashlib
import io
import os
import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec

from astorids_gym.competition.match.result import FORMAT
from astorids_gym.core.errors import UsageError

MAX_LINE_BYTES = 2**20
ROLL_BYTES = 32 * 2**20  # GitHub warns of a file over 50 MiB, and refuses one over 100
MAX_BYTES = 2 * ROLL_BYTES


class Index(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    segments: dict[Annotated[int, msgspec.Meta(ge=1)], str]  # checksums, by number


class Segments:
    """Those of one results file."""

    def __init__(self, live: Path) -> None:
        self._live = live

    def path(self, number: int) -> Path:
        return self._live.with_name(f"{self._live.stem}.{number:04}{self._live.suffix}.gz")

    def on_disk(self) -> list[int]:
        stem, suffix = self._live.stem, self._live.suffix
        name = re.compile(rf"{re.escape(stem)}\.(\d{{4,}}){re.escape(suffix)}\.gz")
        nearby = self._live.parent.glob(f"{glob.escape(stem)}.*.gz")
        return sorted(int(found[1]) for path in nearby if (found := name.fullmatch(path.name)))

    def listed(self, live: BinaryIO) -> dict[int, str]:
        """The list at the top of the open results file, which is left at the line after it."""
        while (line := live.readline(MAX_LINE_BYTES).removeprefix(codecs.BOM_UTF8)).isspace():
            pass
        try:
            index = msgspec.json.decode(line, type=Index)
        except (ValueError, RecursionError):
            index = None
        if index and index.format == FORMAT:
            return dict(sorted(index.segments.items()))
        live.seek(0)
        return {}

    def interrupted(self, listed: dict[int, str], live: BinaryIO) -> dict[int, str]:
        """The segments of a roll that was cut short. The open results file is left after their copy in it."""
        found = {}
        for number in [number for number in self.on_disk() if number not in listed]:
            packed = self._packed(number)
            lines = self._unpack(number, packed)
            if number < max(listed, default=0) or live.read(len(lines)) != lines:
                raise UsageError(
                    f"{self.path(number)} holds older results of {self._live}, which does not list it. "
                    f"Restore the {self._live.name} that goes with it or, to start afresh, "
                    "move the segments away too."
                )
            found[number] = _checksum(packed)
        return found

    def read(self, listed: dict[int, str]) -> Iterator[tuple[Path, BinaryIO]]:
        """The next is unpacked while the caller parses one, which saves a quarter of the time."""
        with ThreadPoolExecutor(1) as thread:
            unpacking = (thread.submit(self._open, *segment) for segment in listed.items())
            for number, (segment, _) in zip(listed, pairwise(chain(unpacking, [None])), strict=True):
                assert segment
                yield self.path(number), segment.result()

    def _open(self, number: int, checksum: str) -> BinaryIO:
        packed = self._packed(number)
        if _checksum(packed) != checksum:
            raise self._lost(number, "is damaged, or belongs to another league")
        return io.BytesIO(self._unpack(number, packed))

    def roll(self, segment_bytes: int) -> None:
        """Move all that the results file holds into segments. Only for the holder of its lock."""
        with self._live.open("rb") as live:
            listed = self.listed(live)
            listed |= self.interrupted(listed, live)
            while lines := live.read(segment_bytes) + live.readline():
                number, packed = max(listed, default=0) + 1, gzip.compress(lines, 6, mtime=0)
                self._put(self.path(number), packed)
                listed[number] = _checksum(packed)
        self._put(self._live, msgspec.json.encode(Index(segments=listed)) + b"\n")

    def _put(self, path: Path, data: bytes) -> None:
        """All or nothing. The draft has one name, so that the next roll replaces any that a crash left."""
        draft = self._live.with_name(f"{self._live.name}.draft")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _packed(self, number: int) -> bytes:
        try:
            with self.path(number).open("rb") as file:
                return file.read(MAX_BYTES)
        except FileNotFoundError:
            raise self._lost(number, "is missing") from None

    def _unpack(self, number: int, packed: bytes) -> bytes:
        unpacker = zlib.decompressobj(wbits=31)
        try:
            lines = unpacker.decompress(packed, MAX_BYTES)
        except zlib.error:
            raise self._lost(number, "is damaged") from None
        if not unpacker.eof:
            raise self._lost(number, f"is cut short, or unpacks to over {MAX_BYTES >> 20} MiB")
        return lines

    def _lost(self, number: int, how: str) -> UsageError:
        return UsageError(
            f"{self.path(number)} {how}. It holds older results of {self._live}: restore it from git or a "
            f'backup. To play its matches again instead, delete it, and its key "{number}" in the first '
            f"line of {self._live.name}."
        )


def _checksum(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:16]
