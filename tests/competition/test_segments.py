"""Old results roll into segments, and nothing is lost or doubled on the way."""

import errno
import gzip
import itertools
import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from astorids_gym.competition import run_match
from astorids_gym.competition.league.results import Discard, ResultsFile
from astorids_gym.competition.league.segments import ROLL_BYTES
from astorids_gym.core.errors import HostFault, UsageError

SMALL = 4000  # bytes: about four results
TERMS = ("bots", "idle", "--results", "r.jsonl", "--turn-based", "--set", "battle_seconds=1")


@pytest.fixture(scope="module")
def result():
    return run_match("bots", "idle", overrides={"battle_seconds": 1})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "r.jsonl"


@pytest.fixture
def fill(path, result):
    """Goes on to so many rounds, as a league does."""

    def up_to(rounds, roll_bytes=SMALL):
        file = ResultsFile(path, roll_bytes)
        with file.locked():
            stored = len(list(file.read()))
            file.mend()
            for round in range(stored, rounds):
                file.append(replace(result, round=round))

    return up_to


def rounds_in(path):
    return [record.round for record in ResultsFile(path).read()]


def segments_in(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*.gz"))}


def test_segments_are_read_as_one_and_never_change(fill, path, tmp_path):
    fill(10)
    early = segments_in(tmp_path)
    fill(30)
    late = segments_in(tmp_path)
    assert rounds_in(path) == list(range(30))
    assert list(early) == ["r.0001.jsonl.gz", "r.0002.jsonl.gz"] and early.items() < late.items()
    lines = b"".join([*map(gzip.decompress, late.values()), path.read_bytes()]).splitlines()
    assert [record["round"] for record in map(json.loads, lines) if "winner" in record] == list(range(30))


def test_a_large_file_rolls_into_several_segments(fill, path, tmp_path):
    fill(20, roll_bytes=ROLL_BYTES)
    fill(21)
    assert rounds_in(path) == list(range(21))
    assert max(len(gzip.decompress(packed)) for packed in segments_in(tmp_path).values()) < 2 * SMALL


@pytest.mark.parametrize("stored", [0, 12])
@pytest.mark.parametrize("step", range(8))
def test_a_full_disk_at_any_step_of_a_roll_loses_and_doubles_nothing(
    fill, path, tmp_path, monkeypatch, stored, step
):
    calls = itertools.count()

    def failing(function):
        def call(*arguments):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments)

        return call

    fill(stored, roll_bytes=ROLL_BYTES)
    monkeypatch.setattr(os, "fsync", failing(os.fsync))
    monkeypatch.setattr(Path, "replace", failing(Path.replace))
    with pytest.raises(HostFault, match="No space left"):
        fill(30)
    kept, written = rounds_in(path), segments_in(tmp_path)
    assert kept == list(range(len(kept))) and len(kept) > stored
    (tmp_path / "r.jsonl.draft").write_bytes(b"half of a segment, as a kill leaves it")
    fill(30)
    assert rounds_in(path) == list(range(30))
    assert written.items() <= segments_in(tmp_path).items()
    assert not list(tmp_path.glob("*.draft"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.0001.jsonl.gz", None, "r.0001.jsonl.gz is missing"),
        ("r.0002.jsonl.gz", None, "r.0002.jsonl.gz is missing"),
        ("r.0001.jsonl.gz", b"", "r.0001.jsonl.gz is damaged"),
        ("r.0001.jsonl.gz", gzip.compress(b""), "belongs to another league"),
        ("r.0003.jsonl.gz", gzip.compress(b"{}\n"), "does not list it"),
        ("r.0003.jsonl.gz", b"text", "r.0003.jsonl.gz is damaged"),
        ("r.jsonl", None, "move the segments away too"),
        ("r.jsonl", b"", "does not list it"),
    ],
    ids=range(8),
)
def test_a_lost_or_foreign_file_is_named(fill, tmp_path, name, content, cause):
    fill(10)
    (tmp_path / name).unlink() if content is None else (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        fill(11)


def test_a_lost_segment_can_be_given_up(fill, path, tmp_path):
    fill(10)
    (tmp_path / "r.0001.jsonl.gz").unlink()
    index, *rest = path.read_text().splitlines()
    index = json.loads(index)
    del index["segments"]["1"]
    path.write_text("\n".join(["", json.dumps(index), *rest]), encoding="utf-8-sig", newline="\r\n")
    assert rounds_in(path) == list(range(rounds_in(path)[0], 10)) != list(range(10))


def test_a_damaged_line_keeps_its_own_number(fill, path):
    fill(10)
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines, lines[0]]))
    with pytest.raises(UsageError, match=rf"r\.jsonl, line {len(lines) + 1}.*only the first line"):
        rounds_in(path)


def test_the_commands_read_segments_and_discards_as_one(astorids, path, tmp_path):
    astorids("league", *TERMS, "--games-per-pair", 2)
    path.write_bytes((path.read_bytes() + (b" " * 1023 + b"\n") * (ROLL_BYTES // 1024))[: ROLL_BYTES - 1])
    assert "Played 2 " in astorids("league", *TERMS)
    assert path.stat().st_size < SMALL and list(segments_in(tmp_path)) == ["r.0001.jsonl.gz"]
    assert "site of 4 matches" in astorids("site", *TERMS)

    ResultsFile(path, roll_bytes=1).append(Discard(discard="idle"))
    assert "Played 2 " in astorids("league", *TERMS, "--games-per-pair", 2)
    assert "site of 2 matches" in astorids("site", *TERMS)

    (tmp_path / "r.0002.jsonl.gz").unlink()
    assert "r.0002.jsonl.gz is missing" in astorids.refuses("league", *TERMS)
