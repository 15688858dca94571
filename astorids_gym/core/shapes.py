"""The shapes that games and agents draw with.

Places and radii are in the game's own units. Line widths and text sizes are pixels of a picture
whose longer edge is 1,280, so they look the same in every game.
"""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

FULL_SIZE = 1280

Coordinate = Annotated[float, Meta(ge=-1e7, le=1e7)]
Length = Annotated[float, Meta(ge=0, le=1e7)]
Share = Annotated[float, Meta(ge=0, le=1)]
Label = Annotated[str, Meta(max_length=80)]
Color = Annotated[str, Meta(pattern=r"^(#([0-9a-fA-F]{3}){1,2}|[a-zA-Z]{3,20})\Z")]
Points = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Meta(min_length=3, max_length=64)]


class Styled(Struct, frozen=True, kw_only=True, gc=False, tag=str.lower):
    color: Color | None = None  # "#rgb", "#rrggbb" or a CSS name; by default, the colour of its side
    opacity: Share = 1.0
    width: Annotated[float, Meta(ge=0, le=50)] = 1.5  # of the outline; 0 for none
    fill: Share = 0.0  # the opacity of the inside
    dashed: bool = False


class Line(Styled, frozen=True):
    x1: Coordinate
    y1: Coordinate
    x2: Coordinate
    y2: Coordinate


class Circle(Styled, frozen=True):
    x: Coordinate
    y: Coordinate
    r: Length


class Text(Styled, frozen=True):
    """Centred on its place, and always upright."""

    x: Coordinate
    y: Coordinate
    text: Label
    size: Annotated[float, Meta(ge=1, le=100)] = 14.0


class Polygon(Styled, frozen=True):
    points: Points


class Glow(Styled, frozen=True):
    """Light that fades from its centre to nothing at `r`."""

    x: Coordinate
    y: Coordinate
    r: Length


Drawing: TypeAlias = Line | Circle | Text  # what an agent may put in its action's `debug` list
Shape: TypeAlias = Line | Circle | Text | Polygon | Glow
