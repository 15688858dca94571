"""The replays of a site. They may come from a job that ran entrants' code, so only their data is used."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.match.recording import slug
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.files import SUFFIX, load_replay, save_replay
from astorids_gym.viewer.replay import Outcome, Replay

MAX_REPLAYS = 1000
MAX_TOTAL_BYTES = 500 << 20  # GitHub Pages takes a site of 1 GB
CHART_POINTS = 120
PLAIN_NAME = re.compile(r"[a-z0-9_-]{1,200}")


class Featured(NamedTuple):
    address: str
    names: tuple[str, str]
    colors: list[str]
    scores: list[str]
    outcome: Outcome | None
    lead: list[float]  # the first side's, through the match, within ±1


def publish_replays(folder: Path, out: Path, progress: Progress) -> list[Featured]:
    """Make a page for each replay, newest first. One that fails its checks is left out, with a note."""
    files = [path for path in sorted(folder.rglob(f"*{SUFFIX}")) if path.is_file() and not path.is_symlink()]
    files.sort(key=lambda path: -path.stat().st_mtime)
    featured: dict[str, Featured] = {}
    written = 0
    for done, path in enumerate(files):
        if done == MAX_REPLAYS or written > MAX_TOTAL_BYTES:
            progress.note(f"The site is full, so the {len(files) - done:,} oldest replays are left out.")
            break
        address = f"replays/{path.stem if PLAIN_NAME.fullmatch(path.stem) else slug(path.stem)}.html"
        if address in featured:
            continue
        progress.working(f"Replay {done + 1:,} of {len(files):,}")
        try:
            replay = load_replay(path)
        except UsageError as error:
            progress.note(one_line(f"Left out. {error}", 1000))
            continue
        save_replay(replay, out / address, home="../index.html")
        written += (out / address).stat().st_size
        featured[address] = _card(address, replay)
    return list(featured.values())


def _card(address: str, replay: Replay) -> Featured:
    header, scene = replay.header, replay.header.scene
    counters, _ = scene.split(replay.frames[np.linspace(0, header.rows - 1, CHART_POINTS).astype(int)])
    lead = counters[:, 0, 0].astype(float) - counters[:, 1, 0]
    return Featured(
        address,
        header.names,
        [side.color for side in scene.sides],
        [f"{score:.{scene.counters[0].decimals}f}" for score in counters[-1, :, 0]],
        header.outcome,
        (lead / max(1, abs(lead).max())).round(2).tolist(),
    )
