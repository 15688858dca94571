"""A replay holds all that is needed to show a match, so it plays without the game or the agents.

The file is the line "astorids replay 1" and then one gzip stream: a line of JSON (`Header`), the packed
table of steps, and the packed table of drawings. Any file may be hostile, so reading checks all of it.
"""

import re
import zlib
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from astorids_gym.core.errors import UsageError, excerpt
from astorids_gym.core.game import Array
from astorids_gym.core.scene import MOMENT, SPRITE, Scene, SideIndex
from astorids_gym.core.shapes import Drawing, Label
from astorids_gym.viewer import drawings
from astorids_gym.viewer.packing import pack, unpack

FORMAT = 1
MAX_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 192 << 20
MAX_HEADER_BYTES = 32 << 20
MAX_NUMBERS = 32_000_000  # in the table of steps
MAX_NOTES = 1000
MAX_TEXT = 500
GZIP = 31  # zlib's code for the gzip wrapping

# A row of the steps is a frame, the actions that led to it, and these for each side, with their decimals.
HEALTH = {"late": 0, "errors": 0, "rejected": 0, "ms": 1}

Count = Annotated[int, Meta(ge=0, le=2**53)]
Sentence = Annotated[str, Meta(max_length=MAX_TEXT)]


class Note(Struct, frozen=True):
    """Why a side's answer to the state of a step was not used in full."""

    step: Count
    side: SideIndex
    kind: Literal["error", "rejected", "drawing dropped"]
    text: Sentence


class Outcome(Struct, frozen=True):
    winner: SideIndex | None
    remark: Sentence = ""  # such as the reason for a forfeit


class Header(Struct, kw_only=True):
    game: Label
    rules_version: Count
    names: tuple[Sentence, Sentence]
    facts: Annotated[dict[Label, Sentence], Meta(max_length=200)]  # the seed and the settings, as text
    scene: Scene
    outcome: Outcome | None = None  # none while the match is being played
    rows: Count = 0
    drawing_rows: Annotated[int, Meta(ge=0, le=2 * drawings.MAX_PER_MATCH)] = 0
    styles: Annotated[list[Drawing], Meta(max_length=2 * drawings.MAX_STYLES)] = []
    dropped: tuple[Count, Count] = (0, 0)
    notes: Annotated[list[Note], Meta(max_length=MAX_NOTES)] = []


@dataclass(frozen=True)
class Replay:
    header: Header
    steps: Array  # a row for the start, and one for each step
    drawings: Array

    @property
    def frames(self) -> Array:
        return self.steps[:, : self.header.scene.frame_size]

    def to_bytes(self) -> bytes:
        scene = self.header.scene
        body = (
            msgspec.json.encode(self.header) + b"\n",
            pack(self.steps, step_decimals(scene)),
            pack(self.drawings, _drawing_decimals(scene)),
        )
        return b"astorids replay %d\n" % FORMAT + zlib.compress(b"".join(body), 3, GZIP)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Replay":
        """Raises `UsageError`, saying what is wrong with "it"."""
        opening = re.match(rb"astorids replay (\d{1,9})\n", data)
        if not opening:
            raise UsageError("it is not an Astorids replay")
        if (version := int(opening[1])) > FORMAT:
            raise UsageError(f"it has format {version}, so it needs a newer astorids-gym")
        text, _, tables = _inflate(data[opening.end() :]).partition(b"\n")
        if len(text) > MAX_HEADER_BYTES:
            raise UsageError(f"it is too large: the limit is {MAX_HEADER_BYTES >> 20} MB of text")
        try:
            header = msgspec.json.decode(text, type=Header)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"it is damaged: {excerpt(error)}") from None
        if max(header.rows, 1) * row_size(header.scene) > MAX_NUMBERS:
            raise UsageError(f"it is too large: the limit is {MAX_NUMBERS:,} numbers")
        try:
            steps, rest = unpack(memoryview(tables), header.rows, step_decimals(header.scene))
            sketches, _ = unpack(rest, header.drawing_rows, _drawing_decimals(header.scene))
        except ValueError:
            raise UsageError("it is damaged: its tables are shorter than it says") from None
        replay = cls(header, steps, sketches)
        if not (header.rows and header.outcome and replay._refers_only_to_itself()):
            raise UsageError("it is damaged: parts of it are missing")
        if not drawings.in_order(sketches):
            raise UsageError("it is damaged: its drawings are out of order, or too many for a step")
        return replay

    def _refers_only_to_itself(self) -> bool:
        scene = self.header.scene
        indices = [(self.drawings[:, 1], 2), (self.drawings[:, 2], len(self.header.styles))]
        for bodies in scene.split(self.frames)[1]:
            indices += [
                (bodies[..., SPRITE], len(scene.sprites) + 1),
                (bodies[..., MOMENT], len(scene.moments) + 1),
            ]
        return all(((column >= 0) & (column < end)).all() for column, end in indices)


def row_size(scene: Scene) -> int:
    return scene.frame_size + scene.seats * len(scene.commands) + 2 * len(HEALTH)


def step_decimals(scene: Scene) -> Array:
    decimals = 2 * [counter.decimals for counter in scene.counters]
    for layer in scene.layers:
        pose = [0, 0, scene.decimals, scene.decimals, 3, 0]
        decimals += layer.slots * (pose + [field.decimals for field in layer.fields])
    decimals += scene.seats * [command.decimals for command in scene.commands]
    return np.array(decimals + 2 * list(HEALTH.values()))


def _drawing_decimals(scene: Scene) -> Array:
    return np.array([0, 0, 0] + 4 * [scene.decimals])


def _inflate(compressed: bytes) -> bytes:
    stream = zlib.decompressobj(GZIP)
    try:
        body = stream.decompress(compressed, MAX_UNPACKED_BYTES + 1)
    except zlib.error:
        raise UsageError("it is damaged: it does not decompress") from None
    if len(body) > MAX_UNPACKED_BYTES:
        raise UsageError(f"it is too large: the limit is {MAX_UNPACKED_BYTES >> 20} MB unpacked")
    if not stream.eof:
        raise UsageError("it is cut short")
    return body
