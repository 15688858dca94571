"""Replays on disk, either bare or inside a page that plays them."""

from pathlib import Path

from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.page import embedded_replay, viewer_page
from astorids_gym.viewer.replay import MAX_BYTES, Replay

SUFFIX = ".replay"
PAGE_SUFFIXES = (".html", ".htm")


def save_replay(replay: Replay, path: Path, home: str = "") -> None:
    """A name that ends in .html gets a page, with a link to `home` if there is one."""
    data = replay.to_bytes()
    if path.suffix.lower() in PAGE_SUFFIXES:
        data = viewer_page(" vs ".join(replay.header.names), data, home=home).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def load_replay(path: Path) -> Replay:
    """Read either kind of file. Of a page, only the data is taken."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"it is too large: the limit is {MAX_BYTES >> 20} MB")
        return Replay.from_bytes(data if data.startswith(b"astorids") else embedded_replay(data) or data)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UsageError as error:
        raise UsageError(f"Cannot play {path}: {error}.") from None
