"""Observers that save a match as a replay, or show it live."""

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

from astorids_gym.competition.match.result import Result
from astorids_gym.competition.match.runner import Match, Observer
from astorids_gym.core.game import Events
from astorids_gym.viewer.files import SUFFIX, save_replay
from astorids_gym.viewer.recorder import Recorder
from astorids_gym.viewer.replay import Replay

if TYPE_CHECKING:
    from astorids_gym.viewer.live import LiveServer


class Recording(Observer):
    """Saves the match at `path`, and shows it on a `live` server. Afterwards it holds the `replay`."""

    replay: Replay

    def __init__(self, path: Path | str | None = None, live: "LiveServer | None" = None) -> None:
        self._path, self._live = path, live

    def start(self, match: Match) -> None:
        facts = {"seed": match.seed, "timing": "real time" if match.terms.realtime else "turn-based"}
        names = [entry.name for entry in match.entries]
        self._recorder = Recorder(match.game, match.settings, match.state, names, facts)
        if self._live:
            self._live.begin(self._recorder)
            self._live.show(self._recorder, match.answer_pings)

    def step(self, match: Match, events: Events) -> None:
        self._recorder.record(match.state, events, match.actions, match.seats)
        if self._live:
            self._live.show(self._recorder, match.answer_pings)

    def finish(self, match: Match, result: Result) -> None:
        winner = None if result.winner == "draw" else match.game.sides.index(result.winner)
        forfeits = [
            f"by forfeit: {side} {stats.forfeit}" for side, stats in result.stats.items() if stats.forfeit
        ]
        remark = "; ".join(forfeits) or ("by elimination" if result.summary.get("eliminated") else "")
        self.replay = self._recorder.finish(winner, remark)
        if self._live:
            self._live.end(self.replay.header.outcome)
        if self._path:
            save_replay(self.replay, Path(self._path))


class ReplayFolder(Recording):
    """Saves each match in a folder, under its `replay_name`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def finish(self, match: Match, result: Result) -> None:
        self._path = self.folder / (replay_name(result) + SUFFIX)
        super().finish(match, result)


def replay_name(result: Result) -> str:
    """Without a suffix. In a site that features the replay, its page is `replays/<name>.html`."""
    return f"{'-vs-'.join(map(slug, result.names.values()))}-{result.seed}"


def slug(name: str) -> str:
    """A name that is safe in a path or an address. Different names get different slugs."""
    safe = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:48].strip("-")
    if safe == name:
        return name
    return f"{safe or 'x'}--{hashlib.sha256(ascii(name).encode()).hexdigest()[:10]}"
