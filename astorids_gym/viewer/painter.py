"""Paints any scene with pygame, as `web/painter.js` does on a canvas. It needs no display."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product, takewhile

import numpy as np
import pygame
from msgspec.structs import replace

from astorids_gym.core.game import Array
from astorids_gym.core.scene import ANGLE, ID, MOMENT, POSE, SPRITE, Layer, Part, Scene, X, Y
from astorids_gym.core.shapes import FULL_SIZE, Circle, Glow, Line, Polygon, Shape, Text
from astorids_gym.viewer.brush import NEUTRAL, Brush, Pose, lettering, rgb

SMOOTHING = 2  # painted this much too large, and then shrunk
BANNER = 64  # its height, in a picture of full size
FADE_SECONDS = 0.6  # of trails and bursts
MAX_MEMORY = 60  # frames that one picture shows
MAX_SHAPES = 25_000  # of bodies and bursts in a picture: a hundred times those of a usual one
SPARKS = 12
JUMP = 1 / 6  # of the picture in one step: the body was placed there, and did not travel


class Painter:
    def __init__(self, scene: Scene, names: Sequence[str] = (), size: int = 960) -> None:
        """`size` is the longer edge of the field in pixels. A banner with the score goes above it."""
        self.scene, self.names = scene, names or [side.name for side in scene.sides]
        self.memory = min(MAX_MEMORY, math.ceil(FADE_SECONDS / scene.step_seconds))
        scale, pixel = size / max(scene.size), SMOOTHING * size / FULL_SIZE
        width, height = (_even(scale * edge) for edge in scene.size)
        banner = _even(BANNER * size / FULL_SIZE)
        self.size = width, height + banner
        self._scale = SMOOTHING * scale
        self._surface = pygame.Surface([SMOOTHING * edge for edge in self.size], depth=32)
        field = self._surface.get_rect(top=SMOOTHING * banner).clip(self._surface.get_rect())
        self._banner, self._brush = Brush(self._surface, pixel), Brush(self._surface.subsurface(field), pixel)
        self._surface.fill("#121a2c")
        self._brush.surface.fill(rgb(scene.background) or "black")
        self._draw(scene.backdrop, 0, 0, math.inf, None)
        self._backdrop = self._surface.copy()

    def paint(self, frames: Array, step: int, drawings: Iterable[tuple[int, Shape]] = ()) -> Array:
        """The last of `frames` as RGB rows. Those before it give the trails and bursts."""
        self._surface.blit(self._backdrop)
        counters, layers = self.scene.split(frames[-self.memory :])
        self._brush.shapes_drawn = 0
        for layer, bodies in zip(self.scene.layers, layers, strict=True):
            for slot in takewhile(self._has_room, np.flatnonzero(bodies[-1, :, SPRITE]).tolist()):
                self._paint_body(layer, slot, bodies[::-1, slot].tolist())
        for bodies in layers:
            bursting = np.argwhere(bodies[::-1, :, MOMENT] * bodies[::-1, :, SPRITE])[:MAX_SHAPES].tolist()
            for age, slot in takewhile(self._has_room, bursting):
                self._paint_burst(bodies[-1 - age, slot].tolist(), age / self.memory, step - age + slot)
        for side, drawing in drawings:
            self._draw([drawing], 0, 0, math.inf, side)
        self._paint_banner(counters[-1].tolist(), step * self.scene.step_seconds)
        picture = pygame.transform.smoothscale(self._surface, self.size)
        pixels = bytearray(pygame.image.tobytes(picture, "RGB"))
        return np.frombuffer(pixels, np.uint8).reshape(*self.size[::-1], 3)

    def _has_room(self, _: object) -> bool:
        return self._brush.shapes_drawn < MAX_SHAPES

    def _copies(self, x: float, y: float, reach: float) -> Iterator[Pose]:
        """A place on the surface, and those across the edges that are within reach of the picture."""
        (left, least_y), (width, height) = self.scene.origin, self.scene.size
        for across, down in product((0, -1, 1) if self.scene.wraps else (0,), repeat=2):
            dx, dy = x - left + across * width, y - least_y + down * height
            if -reach <= dx <= width + reach and -reach <= dy <= height + reach:
                from_top, flip = (height - dy, -1) if self.scene.y_up else (dy, 1)
                yield Pose(dx * self._scale, from_top * self._scale, self._scale, 0.0, flip)

    def _color(self, side: int | None) -> str:
        return NEUTRAL if side is None else self.scene.sides[side].color

    def _draw(self, shapes: Sequence[Shape], x: float, y: float, reach: float, side: int | None) -> None:
        for pose, shape in product(self._copies(x, y, reach), shapes):
            self._brush.draw(shape, pose, self._color(side))

    def _paint_body(self, layer: Layer, slot: int, past: list[list[float]]) -> None:
        """`past` is the slot's numbers in each frame, newest first."""
        body = past[0]
        sprite = self.scene.sprites[int(body[SPRITE]) - 1]
        if sprite.trail:
            self._draw(list(self._trail(past)), body[X], body[Y], JUMP * max(self.scene.size), sprite.side)
        fields = dict(zip((field.name for field in layer.fields), body[len(POSE) :], strict=True))
        for pose in self._copies(body[X], body[Y], sprite.radius + 40 * max(self.scene.size) / FULL_SIZE):
            for part in sprite.parts:
                if not part.when or fields.get(part.when, 0) > 0:
                    upright = part.upright or isinstance(part.shape, Text)
                    turned = pose if upright else pose._replace(angle=body[ANGLE])
                    self._brush.draw(_filled_in(part, slot, fields), turned, self._color(sprite.side))

    def _trail(self, past: list[list[float]]) -> Iterator[Line]:
        (width, height), x, y = self.scene.size, 0.0, 0.0
        for age, (later, earlier) in enumerate(pairwise(past), 1):
            dx, dy = earlier[X] - later[X], earlier[Y] - later[Y]
            if self.scene.wraps:
                dx, dy = math.remainder(dx, width), math.remainder(dy, height)
            same = (earlier[SPRITE], earlier[ID]) == (later[SPRITE], later[ID])
            if not same or math.hypot(dx, dy) > JUMP * max(width, height):
                return
            youth = 1 - age / self.memory
            yield Line(x, y, x + dx, y + dy, opacity=0.4 * youth, width=1 + 2 * youth)
            x, y = x + dx, y + dy

    def _paint_burst(self, body: list[float], age: float, seed: int) -> None:
        moment = self.scene.moments[int(body[MOMENT]) - 1]
        out, left = moment.burst * (1 - (1 - age) ** 3), 1 - age
        shapes: list[Shape] = [
            Glow(0, 0, moment.burst, opacity=left**2),
            Circle(0, 0, 0.7 * out, opacity=0.7 * left**2),
        ]
        for spark in range(SPARKS):
            far, angle = out * (0.5 + 7 * spark % SPARKS / SPARKS / 2), seed + 2.4 * spark
            x, y, tail = far * math.cos(angle), far * math.sin(angle), 0.6 + 0.4 * age
            shapes.append(
                Line(tail * x, tail * y, x, y, width=2, opacity=left, color=NEUTRAL if spark % 2 else None)
            )
        side = self.scene.sprites[int(body[SPRITE]) - 1].side if moment.side is None else moment.side
        self._draw(shapes, body[X], body[Y], moment.burst, side)

    def _paint_banner(self, counters: list[list[float]], seconds: float) -> None:
        brush = self._banner
        centre = Pose(self._surface.width / 2, BANNER * brush.pixel / 2, brush.pixel)
        brush.draw(Text(0, 0, f"{int(seconds) // 60}:{int(seconds) % 60:02}", 22), centre)
        for index, (side, outward) in enumerate(zip(self.scene.sides, (-1, 1), strict=True)):
            score, *others = zip(self.scene.counters, counters[index], strict=True)
            brush.draw(Text(90 * outward, 1, f"{score[1]:.{score[0].decimals}f}", 36), centre, side.color)
            emblem = Pose(centre.at(162 * outward, 0).x, centre.y, 15 * brush.pixel, -math.pi / 2)
            brush.draw(Polygon(side.emblem, fill=0.22 if index else 1), emblem, side.color)
            details = "    ".join(f"{field.name} {value:.{field.decimals}f}" for field, value in others)
            for text, y, size, color in (
                (self.names[index][:32], -10, 20, NEUTRAL),
                (details, 14, 15, "#93a1bd"),
            ):
                half = lettering(text, round(size * brush.pixel), (0, 0, 0)).width / brush.pixel / 2
                brush.draw(Text(outward * (188 + half), y, text, size), centre, color)


def _filled_in(part: Part, slot: int, fields: dict[str, float]) -> Shape:
    """A part's shape, with what it shows of its body."""
    shape = part.shape
    if isinstance(shape, Text):
        return replace(shape, text=shape.text.replace("{slot}", str(slot)))
    if isinstance(shape, Line) and part.gauge:
        share = min(1.0, max(0.0, fields.get(part.gauge, 0) / part.full))
        return replace(
            shape, x2=shape.x1 + share * (shape.x2 - shape.x1), y2=shape.y1 + share * (shape.y2 - shape.y1)
        )
    return shape


def _even(pixels: float) -> int:
    """Video formats need even sizes."""
    return 2 * max(1, round(pixels / 2))
