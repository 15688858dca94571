"""An agent's own drawings: the `debug` list of its action, checked, bounded and kept as a table."""

from operator import attrgetter
from typing import Any

import msgspec

from astorids_gym.core.game import Array
from astorids_gym.core.shapes import Circle, Drawing, Line, Styled, Text

MAX_PER_STEP = 100
MAX_PER_MATCH = 200_000  # for each side
MAX_STYLES = 20_000  # for each side; drawings share a style if only their places and radii differ

# A row of the table is (step, side, style) and the numbers named here, padded with zeros.
COLUMNS = 7
PLACES: dict[type, tuple[str, ...]] = {
    Line: ("x1", "y1", "x2", "y2"),
    Circle: ("x", "y", "r"),
    Text: ("x", "y"),
}
_READERS = {
    kind: (
        attrgetter(*place),
        (0,) * (4 - len(place)),
        attrgetter("__class__", *Styled.__struct_fields__, *more),
    )
    for (kind, place), more in zip(PLACES.items(), [(), (), ("text", "size")], strict=True)
}
_DRAWINGS = list[Drawing]


class Sketchbook:
    """Both sides' drawings through a match. One that is malformed or past a limit is dropped and counted."""

    def __init__(self) -> None:
        self.numbers: list[float] = []  # the table, row after row
        self.styles: list[Drawing] = []
        self.dropped = [0, 0]
        self._kept = [0, 0]
        self._indices: tuple[dict[Any, int], ...] = ({}, {})

    def add(self, step: int, side: int, debug: object) -> str | None:
        """Keep what a side drew on seeing the state of this step. Gives a reason if any is dropped."""
        if not isinstance(debug, (list, tuple)):
            self.dropped[side] += 1
            return '"debug" must be a list'
        drawings, fault = _read(debug[: min(MAX_PER_STEP, MAX_PER_MATCH - self._kept[side])])
        indices, kept = self._indices[side], 0
        for drawing in drawings:
            place, padding, style = _READERS[type(drawing)]
            if (index := indices.get(style(drawing))) is None:
                if len(indices) == MAX_STYLES:
                    fault = f"a match may hold {MAX_STYLES:,} different texts and styles"
                    continue
                index = indices[style(drawing)] = len(self.styles)
                if isinstance(drawing, Text):
                    drawing = msgspec.structs.replace(drawing, text=encodable(drawing.text))
                self.styles.append(drawing)
            self.numbers += (step, side, index, *place(drawing), *padding)
            kept += 1
        self._kept[side] += kept
        if kept == len(debug):
            return None
        self.dropped[side] += len(debug) - kept
        return fault or f"a step may hold {MAX_PER_STEP} drawings, and a match {MAX_PER_MATCH:,}"


def drawings_at(step: int, table: Array, styles: list[Drawing]) -> list[tuple[int, Drawing]]:
    """Each drawing of one step, with its side."""
    found = []
    for _, side, index, *place in table[slice(*table[:, 0].searchsorted([step, step + 1]))].tolist():
        style = styles[int(index)]
        moved = msgspec.structs.replace(style, **dict(zip(PLACES[type(style)], place, strict=False)))
        found.append((int(side), moved))
    return found


def in_order(table: Array) -> bool:
    """Whether a table runs from step to step, with no more in any than both sides may draw."""
    steps, most = table[:, 0], 2 * MAX_PER_STEP
    return bool((steps[:-1] <= steps[1:]).all() and (steps[:-most] < steps[most:]).all())


def _read(items: list[Any] | tuple[Any, ...]) -> tuple[list[Drawing], str | None]:
    try:
        return msgspec.convert(items, _DRAWINGS), None
    except ValueError:
        pass
    drawings, fault = [], None
    for item in items:
        try:
            plain = msgspec.to_builtins(item, enc_hook=float)  # NumPy's numbers, from a Python agent
            drawings += msgspec.convert([plain], _DRAWINGS)
        except (ValueError, TypeError, RecursionError) as error:
            fault = str(error).replace("$[0]", "drawing")
    return drawings, fault


def encodable(text: str) -> str:
    """A Python string may hold half a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
