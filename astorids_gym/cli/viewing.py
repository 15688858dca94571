"""What the commands that show or record matches share."""

import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from astorids_gym.core.errors import UsageError

if TYPE_CHECKING:
    from astorids_gym.competition.match.runner import Observer
    from astorids_gym.viewer.live import LiveServer

VIDEOS = (".gif", ".mp4")


@contextmanager
def live_view(port: int, seat: int | None = None) -> Iterator["LiveServer"]:
    from astorids_gym.viewer.live import LiveServer

    with LiveServer(port, seat) as server:
        print(f"The match begins when you open {server.url} (Ctrl-C stops it).", flush=True)
        # With some browsers, opening a page does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        yield server


def prepare_replay(path: Path | None) -> None:
    from astorids_gym.competition.files import make_room_for

    if path and path.suffix.lower() in VIDEOS:
        raise UsageError(f"--replay saves a replay, not a video. Then run: astorids watch FILE --save {path}")
    if path:
        make_room_for(path)


def viewers(replay: Path | None, server: "LiveServer | None") -> list["Observer"]:
    """For one match."""
    if not (replay or server):
        return []
    from astorids_gym.competition.match.recording import Recording

    return [Recording(replay, server)]


def recorders(folder: Path | None) -> list["Observer"]:
    """For many matches."""
    if not folder:
        return []
    from astorids_gym.competition.match.recording import ReplayFolder

    folder.mkdir(parents=True, exist_ok=True)
    return [ReplayFolder(folder)]
