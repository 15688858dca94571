"""How a game shows itself: one `Scene` for a match, and one frame of numbers for each step.

The web page and the pygame renderer paint any scene, and know no game. A frame is a flat float32 array:

    the first side's counters, the second side's counters,
    then for each layer, for each of its slots, a body: the six numbers of a pose and the layer's fields.

A pose is (sprite, id, x, y, angle, moment). `sprite` and `moment` count from 1 in the scene's lists, and 0
means an empty slot and nothing happening. A body keeps its `id` from frame to frame, even if it changes
slot, so that it can be drawn between frames. `angle` turns the sprite's +x axis toward +y, in radians.

Scenes travel inside replay files, so the limits on these types are also the checks on an untrusted file.
"""

from collections.abc import Sequence
from typing import Annotated, Protocol

from msgspec import Meta, Struct

from astorids_gym.core.game import Array, Events, Settings, State
from astorids_gym.core.shapes import Color, Coordinate, Label, Length, Points, Shape

POSE = ("sprite", "id", "x", "y", "angle", "moment")
SPRITE, ID, X, Y, ANGLE, MOMENT = range(len(POSE))

SideIndex = Annotated[int, Meta(ge=0, le=1)]
Decimals = Annotated[int, Meta(ge=0, le=6)]
Positive = Annotated[float, Meta(ge=1e-6, le=1e7)]


class Field(Struct, frozen=True):
    """A number that people can read. A replay keeps it to so many decimals."""

    name: Label
    decimals: Decimals = 0
    flag: bool = False  # shown as yes or no


Fields = Annotated[tuple[Field, ...], Meta(max_length=64)]


class Part(Struct, frozen=True):
    """A shape in a body's own coordinates. In a text, "{slot}" stands for the body's place in its layer."""

    shape: Shape
    when: Label | None = None  # shown only while this field is above 0
    upright: bool = False  # does not turn with the body
    gauge: Label | None = None  # a line that is drawn only as far as this field's share of `full`
    full: Positive = 1.0


class Sprite(Struct, frozen=True):
    parts: Annotated[tuple[Part, ...], Meta(max_length=64)]
    radius: Length
    side: SideIndex | None = None
    trail: bool = False


class Layer(Struct, frozen=True):
    """Bodies of one kind. Later layers are painted over earlier ones."""

    name: Label
    slots: Annotated[int, Meta(ge=0, le=20_000)]
    fields: Fields = ()
    seated: bool = False  # its slots are the first side's seats and then the second's; one layer is


class Moment(Struct, frozen=True):
    """Something that happens to a body. It bursts on screen, and with a symbol it is on the timeline."""

    label: Label  # follows the body's name: "ship 3" "rammed"
    symbol: Label = ""
    burst: Length = 0.0  # how far the sparks fly
    side: SideIndex | None = None  # whose row of the timeline; by default, the body's side


class Side(Struct, frozen=True):
    name: Label
    color: Color
    emblem: Points  # an outline within ±1, which tells the sides apart without colour


class Key(Struct, frozen=True):
    """While one of these keys is down, `action` is added to that of a person's seat, within ±1."""

    label: Label
    codes: Annotated[tuple[Label, ...], Meta(min_length=1, max_length=8)]  # as in `KeyboardEvent.code`
    action: Annotated[tuple[Coordinate, ...], Meta(max_length=64)]


class Scene(Struct, frozen=True, kw_only=True):
    origin: tuple[Coordinate, Coordinate] = (0.0, 0.0)  # the least x and y in the picture
    size: tuple[Positive, Positive]
    y_up: bool = False
    wraps: bool = False
    decimals: Decimals  # of x and y
    step_seconds: Annotated[float, Meta(ge=1e-4, le=1e3)]
    max_steps: Annotated[int, Meta(ge=0)]
    sides: tuple[Side, Side]
    background: Color
    backdrop: Annotated[tuple[Shape, ...], Meta(max_length=1000)]
    sprites: Annotated[tuple[Sprite, ...], Meta(max_length=256)]
    layers: Annotated[tuple[Layer, ...], Meta(max_length=16)]
    moments: Annotated[tuple[Moment, ...], Meta(max_length=32)]
    counters: Annotated[tuple[Field, ...], Meta(min_length=1, max_length=8)]  # the first is the score
    commands: Fields  # the values of one seat's action
    keys: Annotated[tuple[Key, ...], Meta(max_length=16)]

    def __post_init__(self) -> None:
        if [layer.slots % 2 for layer in self.layers if layer.seated] != [0]:
            raise ValueError("one layer must be seated, with as many slots for each side")

    @property
    def seats(self) -> int:
        """Of both sides together."""
        return next(layer.slots for layer in self.layers if layer.seated)

    @property
    def frame_size(self) -> int:
        bodies = sum(layer.slots * (len(POSE) + len(layer.fields)) for layer in self.layers)
        return 2 * len(self.counters) + bodies

    def split(self, frames: Array) -> tuple[Array, list[Array]]:
        """Views of one or more frames: counters (..., 2, counters), and each layer (..., slots, numbers)."""
        batch, end = frames.shape[:-1], 2 * len(self.counters)
        counters, layers = frames[..., :end].reshape(*batch, 2, len(self.counters)), []
        for layer in self.layers:
            numbers = len(POSE) + len(layer.fields)
            start, end = end, end + layer.slots * numbers
            layers.append(frames[..., start:end].reshape(*batch, layer.slots, numbers))
        return counters, layers


class Artist(Protocol):
    def scene(self, settings: Settings) -> Scene: ...

    def draw(self, state: State, events: Events | None, index: int, frame: Array) -> None:
        """Fill the zeroed `frame` from one match of a batch, given the events of the step that led to it.

        It changes nothing else, and is called on every step of a recorded match, so it must be cheap.
        """


class SlowMotion(Protocol):
    """An artist may have this as its `slow_motion`, if a step is several substeps of physics."""

    substeps: int

    def between(self, state: State, events: Events) -> Sequence[State]:
        """The states after each substep but the last, of the step that led to `state`."""
