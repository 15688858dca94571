"""Turning a match into a replay as it is played."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Events, Game, Settings, State
from astorids_gym.viewer.drawings import COLUMNS, Sketchbook, encodable
from astorids_gym.viewer.replay import (
    HEALTH,
    MAX_NUMBERS,
    MAX_TEXT,
    Header,
    Note,
    Outcome,
    Replay,
    row_size,
)

NOTES_OF_A_KIND = 150  # for each side, so that no one fault crowds out the rest


class Answer(Protocol):
    """How one side answered in one step."""

    late: bool
    error: str | None
    rejections: Sequence[str]
    ms: float
    message: Any  # the action as it was sent


class Recorder:
    """Reads a batch of one and never changes it."""

    def __init__(
        self, game: Game, settings: Settings, state: State, names: Sequence[str], facts: Mapping[str, Any]
    ) -> None:
        scene = game.artist.scene(settings)
        most_steps = MAX_NUMBERS // row_size(scene) - 1
        if scene.max_steps > most_steps:
            raise UsageError(
                f"This match is too long to record: it may last {scene.max_steps:,} steps, "
                f"and a replay with these settings holds {most_steps:,}."
            )
        params = game.messages.write_params(settings)
        facts = {**facts, **{name: params[name] for name in game.drawn if name in params}, **params}
        self.header = Header(
            game=game.name,
            rules_version=game.rules_version,
            names=(_sentence(names[0]), _sentence(names[1])),
            facts={name: _sentence(f"{v:.6g}" if isinstance(v, float) else v) for name, v in facts.items()},
            scene=scene,
        )
        self.step = 0
        self.rows = np.zeros((scene.max_steps + 1, row_size(scene)), np.float32)
        self.sketchbook = Sketchbook()
        self.notes: list[Note] = []
        self._noted: Counter[tuple[int, str]] = Counter()
        self._draw, self._frame_end = game.artist.draw, scene.frame_size
        self._actions = self.rows[:, scene.frame_size : -2 * len(HEALTH)]
        self._health = self.rows[:, -2 * len(HEALTH) :]
        self._draw(state, None, 0, self.rows[0, : self._frame_end])

    def record(self, state: State, events: Events, actions: Array, answers: Sequence[Answer]) -> None:
        """Add the step that has just been played."""
        health: list[float] = []
        for side, answer in enumerate(answers):
            error, rejections, message = answer.error, answer.rejections, answer.message
            health += (answer.late, bool(error), len(rejections), answer.ms)
            if error:
                self._note(side, "error", error)
            if rejections:
                self._note(side, "rejected", "; ".join(rejections[:5]))
            debug = message.get("debug") if isinstance(message, dict) else None
            if debug is not None and (fault := self.sketchbook.add(self.step, side, debug)):
                self._note(side, "drawing dropped", fault)
        self.step += 1
        self._draw(state, events, 0, self.rows[self.step, : self._frame_end])
        self._actions[self.step], self._health[self.step] = actions.ravel(), health

    def finish(self, winner: int | None, remark: str = "") -> Replay:
        sketchbook = self.sketchbook
        drawings = np.array(sketchbook.numbers, np.float32).reshape(-1, COLUMNS)
        header = msgspec.structs.replace(
            self.header,
            outcome=Outcome(winner, _sentence(remark)),
            rows=self.step + 1,
            drawing_rows=len(drawings),
            styles=sketchbook.styles,
            dropped=tuple(sketchbook.dropped),
            notes=self.notes,
        )
        return Replay(header, self.rows[: header.rows], drawings)

    def _note(self, side: int, kind: Any, text: str) -> None:
        self._noted[side, kind] += 1
        if self._noted[side, kind] <= NOTES_OF_A_KIND:
            self.notes.append(Note(self.step, side, kind, _sentence(text)))


def _sentence(value: object) -> str:
    return encodable(str(value)[:MAX_TEXT])
