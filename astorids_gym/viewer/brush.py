"""Drawing the shapes of `core/shapes.py` with pygame."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2

from astorids_gym.core.shapes import Circle, Glow, Line, Polygon, Shape, Text

NEUTRAL = "#f2f6ff"
DASH = 5
MAX_DASHES = 400
MAX_KEPT_PIXELS = 500_000  # a larger glow or text is made afresh each time, or the caches would grow huge
FAR = 20_000  # on the surface; pygame takes minutes over a polygon that reaches much farther


class Pose(NamedTuple):
    """Where a shape's own coordinates lie on the surface."""

    x: float
    y: float
    scale: float
    angle: float = 0.0
    flip: int = 1  # -1 where y runs upward

    def at(self, x: float, y: float) -> Vector2:
        turned = Vector2(x, y).rotate_rad(self.angle) * self.scale
        return Vector2(self.x + turned.x, self.y + self.flip * turned.y)


class Brush:
    def __init__(self, surface: Surface, pixel: float) -> None:
        """`pixel` is the length on the surface of one unit of line width or text size."""
        self.surface, self.pixel = surface, pixel
        self.shapes_drawn = 0

    def draw(self, shape: Shape, pose: Pose, default_color: str = NEUTRAL) -> None:
        self.shapes_drawn += 1
        color = rgb(shape.color or default_color) or rgb(default_color) or (255, 255, 255)
        if isinstance(shape, Text):
            self._stamp(
                lettering(shape.text, round(shape.size * self.pixel), color),
                pose.at(shape.x, shape.y),
                shape.opacity,
            )
        elif isinstance(shape, Glow):
            self._shine(
                min(round(shape.r * pose.scale), FAR), pose.at(shape.x, shape.y), color, shape.opacity
            )
        else:
            self._trace([pose.at(*point) for point in _outline(shape, pose.scale)], shape, color)

    def _shine(self, radius: int, centre: Vector2, color: tuple[int, int, int], opacity: float) -> None:
        square = (-radius, -radius, 2 * radius + 1, 2 * radius + 1)
        if square[2] ** 2 <= MAX_KEPT_PIXELS:
            self._stamp(_kept_glow(radius, square, color), centre, opacity)
        elif centre.length() < FAR and (seen := Rect(square).move(centre).clip(self.surface.get_rect())):
            self._stamp(_glow(radius, tuple(seen.move(-centre)), color), Vector2(seen.center), opacity)

    def _stamp(self, picture: Surface, centre: Vector2, opacity: float) -> None:
        if centre.length() < FAR:
            picture.set_alpha(round(255 * opacity))
            self.surface.blit(picture, picture.get_rect(center=centre))

    def _trace(self, points: list[Vector2], shape: Shape, color: tuple[int, int, int]) -> None:
        """pygame draws without blending, so a shape is drawn on a clear sheet, which is then laid on."""
        width = shape.width * self.pixel
        if max(map(Vector2.length, points)) > FAR:
            points = _clipped(points)
        if not points:
            return
        xs, ys = [point.x for point in points], [point.y for point in points]
        left, top = max(0, int(min(xs) - width - 1)), max(0, int(min(ys) - width - 1))
        right = min(self.surface.width, int(max(xs) + width + 2))
        bottom = min(self.surface.height, int(max(ys) + width + 2))
        if right <= left or bottom <= top:
            return
        sheet = Surface((right - left, bottom - top), pygame.SRCALPHA)
        points = [point - (left, top) for point in points]
        if shape.fill and len(points) > 2:
            pygame.draw.polygon(sheet, (*color, round(255 * shape.opacity * shape.fill)), points)
        if width:
            strokes = _dashes(points, DASH * self.pixel) if shape.dashed else pairwise(points)
            for start, end in strokes:
                if start != end:
                    side = (end - start).rotate(90).normalize() * max(width - 1, 0) / 2
                    corners = (start + side, end + side, end - side, start - side)
                    pygame.draw.polygon(sheet, (*color, round(255 * shape.opacity)), corners)
        self.surface.blit(sheet, (left, top))


@lru_cache(maxsize=256)
def rgb(color: str) -> tuple[int, int, int] | None:
    """None for a name that is not a colour."""
    if color.startswith("#") and len(color) == 4:
        color = "#" + "".join(2 * digit for digit in color[1:])
    try:
        red, green, blue, _ = pygame.Color(color)
    except ValueError:
        return None
    return red, green, blue


def lettering(text: str, size: int, color: tuple[int, int, int]) -> Surface:
    small = 8 * size**2 * (len(text) + 2) <= MAX_KEPT_PIXELS  # eight times as many are kept as of glows
    return (_kept_lettering if small else _lettering)(text, size, color)


def _lettering(text: str, size: int, color: tuple[int, int, int]) -> Surface:
    printable = "".join(letter for letter in text if letter.isprintable())
    return _font(size).render(f" {printable} ", True, color)  # pygame refuses text that has no width


@lru_cache(maxsize=32)
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, max(2, round(1.45 * size)))  # pygame shrinks its default font


def _glow(radius: int, part: tuple[int, ...], color: tuple[int, int, int]) -> Surface:
    """`part` is a rectangle, measured from the glow's centre."""
    left, top, width, height = part
    out = np.hypot(*np.ogrid[left : left + width, top : top + height], dtype=np.float32) / max(radius, 1)
    picture = Surface(out.shape, pygame.SRCALPHA)
    picture.fill(color)
    pygame.surfarray.pixels_alpha(picture)[:] = 255 * np.clip(1 - out, 0, 1) ** 2
    return picture


_kept_glow, _kept_lettering = lru_cache(maxsize=64)(_glow), lru_cache(maxsize=512)(_lettering)


def _outline(shape: Line | Circle | Polygon, scale: float) -> Sequence[tuple[float, float]]:
    if isinstance(shape, Line):
        return (shape.x1, shape.y1), (shape.x2, shape.y2)
    if isinstance(shape, Circle):
        corners = min(120, 8 + round(4 * math.sqrt(abs(shape.r) * scale)))
        angles = [math.tau * corner / corners for corner in range(corners + 1)]
        return [(shape.x + shape.r * math.cos(a), shape.y + shape.r * math.sin(a)) for a in angles]
    return (*shape.points, shape.points[0])


def _dashes(points: list[Vector2], dash: float) -> list[tuple[Vector2, Vector2]]:
    along = np.cumsum([0, *(start.distance_to(end) for start, end in pairwise(points))])
    cuts = np.arange(0, along[-1], max(dash, along[-1] / (2 * MAX_DASHES)))
    xs, ys = (np.interp(cuts, along, [point[axis] for point in points]).tolist() for axis in range(2))
    ends = [Vector2(x, y) for x, y in zip(xs, ys, strict=True)]
    return list(zip(ends[::2], ends[1::2], strict=False))


def _clipped(points: list[Vector2]) -> list[Vector2]:
    """An outline with all that lies farther than `FAR` along either axis laid on that limit."""
    for axis, sign in product((0, 1), (1, -1)):
        kept = [point for point in points[:1] if sign * point[axis] <= FAR]
        for start, end in pairwise(points):
            before, after = sign * start[axis] - FAR, sign * end[axis] - FAR
            if before * after < 0:
                kept.append(start.lerp(end, before / (before - after)))
            if after <= 0:
                kept.append(end)
        points = kept
    return points
