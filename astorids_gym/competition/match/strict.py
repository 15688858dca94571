"""Stops a match at an agent's first slip, and saves the state that led to it."""

import json
from pathlib import Path

from astorids_gym.competition.files import replace_text
from astorids_gym.competition.match.result import Result
from astorids_gym.competition.match.runner import Match, Observer
from astorids_gym.competition.match.seats import AgentSeat
from astorids_gym.core.errors import AstoridsError
from astorids_gym.core.game import Events


class Strict(Observer):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def step(self, match: Match, events: Events) -> None:
        self._stop_at_trouble(match)

    def finish(self, match: Match, result: Result) -> None:
        self._stop_at_trouble(match)

    def _stop_at_trouble(self, match: Match) -> None:
        for seat in match.seats:
            if isinstance(seat, AgentSeat) and seat.stats.trouble:
                side, step = match.game.sides[seat.side], seat.asked_at_step
                state = json.loads(bytes(seat.view or match.encoded_view(seat.side)))
                path = self._folder / f"seed-{match.seed}-step-{step}-{side}.json"
                saved = {"player": side, "params": match.params, "state": state, "action": seat.message}
                replace_text(path, json.dumps(saved, indent=1))
                raise AstoridsError(
                    f"Stopped at step {step} by {side}, {seat.stats.trouble}\n"
                    f"The state that it was sent is in {path}"
                )
