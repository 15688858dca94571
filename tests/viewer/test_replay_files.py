import gzip
import zlib

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.files import load_replay, save_replay
from astorids_gym.viewer.packing import pack, unpack
from astorids_gym.viewer.replay import MAX_BYTES, Replay, step_decimals

OPENING = b"astorids replay 1\n"


def with_header(replay, **changes):
    return Replay(msgspec.structs.replace(replay.header, **changes), replay.steps, replay.drawings).to_bytes()


@pytest.mark.parametrize("name", ["match.replay", "match.html", "new folder/MATCH.HTML", "match"])
def test_a_replay_comes_back_to_its_decimals(replay, tmp_path, name):
    save_replay(replay, tmp_path / name)
    loaded = load_replay(tmp_path / name)
    assert loaded.header == replay.header
    assert (abs(loaded.steps - replay.steps) <= 0.501 * 10.0 ** -step_decimals(replay.header.scene)).all()
    assert (Replay.from_bytes(loaded.to_bytes()).steps == loaded.steps).all()


def test_a_page_that_windows_has_saved_again_still_loads(replay, tmp_path):
    save_replay(replay, path := tmp_path / "match.html")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_replay(path).header == replay.header


@given(
    arrays(np.int32, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.integers(-(2**23), 2**23))
)
def test_packing_keeps_whole_numbers_exactly(table):
    decimals = np.zeros(table.shape[1], int)
    unpacked, rest = unpack(
        memoryview(pack(table.astype(np.float32), decimals) + b"next"), len(table), decimals
    )
    assert (unpacked == table).all() and rest == b"next"


def test_numbers_out_of_range_do_not_spoil_those_after_them():
    table, decimals = np.array([[1e20], [-1e20], [np.nan], [1.5]], np.float32), np.array([1])
    assert unpack(memoryview(pack(table, decimals)), 4, decimals)[0][-1] == 1.5


BAD_FILES = {
    "not an Astorids replay": [lambda r: b"", lambda r: b'{"winner": "blue"}', lambda r: b"<html></html>"],
    "format 2, so it needs a newer": [lambda r: r.to_bytes().replace(b"replay 1", b"replay 2", 1)],
    "cut short": [lambda r: r.to_bytes()[:-3], lambda r: r.to_bytes()[:2000], lambda r: OPENING],
    "too large": [
        lambda r: OPENING + bytes(MAX_BYTES),
        lambda r: OPENING + zlib.compress(bytes(200 << 20), 1, 31),
        lambda r: with_header(r, rows=10**12),
    ],
    "damaged": [
        lambda r: OPENING + b"no gzip here",
        lambda r: OPENING + gzip.compress(b'{"other": ' + b"[" * 100_000),
        lambda r: with_header(r, rows=r.header.rows + 1),
        lambda r: with_header(r, outcome=None),
        lambda r: with_header(r, scene=msgspec.structs.replace(r.header.scene, sprites=())),
        lambda r: with_header(r, scene=msgspec.structs.replace(r.header.scene, background="url(x)")),
    ],
}


@pytest.mark.parametrize(
    ("message", "make"), [(m, make) for m, makers in BAD_FILES.items() for make in makers]
)
def test_a_bad_file_gets_a_message(replay, tmp_path, message, make):
    (path := tmp_path / "bad.replay").write_bytes(make(replay))
    with pytest.raises(UsageError, match=f"Cannot play .*bad.replay: it .*{message}"):
        load_replay(path)


def test_a_page_that_is_cut_short_says_so(replay, tmp_path):
    save_replay(replay, path := tmp_path / "match.html")
    path.write_bytes(path.read_bytes()[:-1001])
    with pytest.raises(UsageError, match="cut short"):
        load_replay(path)


@given(st.data())
def test_a_changed_byte_is_refused_or_harmless(replay, data):
    body = bytearray(gzip.decompress(replay.to_bytes()[len(OPENING) :]))
    body[data.draw(st.integers(0, body.index(b"\n") + 1000))] = data.draw(st.integers(0, 255))
    try:
        loaded = Replay.from_bytes(OPENING + gzip.compress(body, 1))
    except UsageError as error:
        assert "damaged" in str(error)
    else:
        assert Replay.from_bytes(loaded.to_bytes()).header == loaded.header


def test_a_match_too_long_to_hold_is_refused_before_it_starts(record):
    with pytest.raises(UsageError, match="too long to record"):
        record(seconds=100_000)
