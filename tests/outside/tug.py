"""A whole game in one file, outside the package: a tug of war in which pulling hard tires a side out."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import DRAW, Status
from astorids_gym.core.scene import Field, Key, Layer, Part, Scene, Side, Sprite
from astorids_gym.core.shapes import Circle

SIDES = ("west", "east")


class Settings(msgspec.Struct, frozen=True):
    steps: int = 20
    decision_ms: float = 20.0


class Rope(NamedTuple):
    steps_left: np.ndarray  # (n,)
    strength: np.ndarray  # (n, 2)
    pulled: np.ndarray  # (n, 2)


class Sight(msgspec.Struct):
    strength: float


class Pull(msgspec.Struct):
    effort: float


@dataclass(frozen=True)
class Steady:
    effort: float
    version: str = "1"

    def start(self, view):
        return None

    def act(self, memory, view):
        return memory, np.full((len(view), 1, 1), self.effort)


class Messages:
    same_for_both_sides = False

    @property
    def types(self):
        return {"params": Settings, "state": Sight, "action": Pull}

    def write_params(self, settings):
        return msgspec.structs.asdict(settings)

    def read_params(self, params):
        return msgspec.convert(params, Settings)

    def write_view(self, view):
        return Sight(float(view[0]))

    def read_view(self, message, settings, side):
        try:
            return np.array([msgspec.convert(message, Sight).strength])
        except msgspec.ValidationError as error:
            raise UsageError(f"This is not a view of a tug of war: {error}.") from None

    def write_action(self, action, side):
        return {"effort": float(action[0, 0])}

    def read_action(self, message, side, action):
        try:
            action[0, 0] = min(1, max(0, msgspec.convert(message, Pull).effort))
        except msgspec.ValidationError as error:
            return [str(error)]
        return []

    def rare_views(self, message, side):
        return {"Worn out": {"strength": 0.0}}


class Artist:
    def scene(self, settings):
        return Scene(
            size=(20, 4),
            origin=(-10, -2),
            decimals=2,
            step_seconds=0.2,
            max_steps=settings.steps,
            sides=(
                Side("west", "gold", ((1, 0), (-1, 1), (-1, -1))),
                Side("east", "plum", ((1, 1), (-1, 1), (-1, -1), (1, -1))),
            ),
            background="black",
            backdrop=(),
            sprites=tuple(Sprite((Part(Circle(0, 0, 0.5, fill=1)),), 0.5, side) for side in range(2)),
            layers=(Layer("puller", 2, seated=True),),
            moments=(),
            counters=(Field("pulled", 2),),
            commands=(Field("effort", 2),),
            keys=(Key("pull", ("Space",), (1,)),),
        )

    def draw(self, state, events, index, frame):
        west, east = state.pulled[index]
        frame[:] = [west, east, 1, 0, east - west - 2, 0, 0, 0, 2, 1, east - west + 2, 0, 0, 0]


class Tug:
    name = "tug"
    sides = SIDES
    rules_version = 1
    settings_type = Settings
    drawn = ("steps",)
    baselines = ("bots:patient",)
    messages = Messages()
    artist = Artist()

    def __init__(self):
        self.bots = {"bots:patient": Steady(0.4), "bots:eager": Steady(1.0), "idle": Steady(0.0)}
        self.players = {}

    def settings(self, seed, fixed, overrides):
        return Settings(**{"steps": 20 if fixed else 15 + seed % 10, **overrides})

    def action_shape(self, settings):
        return 1, 1

    def start(self, settings, seeds):
        strength = np.array([np.random.default_rng(seed).uniform(0.95, 1, 2) for seed in seeds])
        return Rope(np.array([each.steps for each in settings]), strength, np.zeros_like(strength))

    def step(self, state, actions):
        playing = ~self.over(state)
        effort = actions[:, :, 0, 0].clip(0, 1) * playing[:, None]
        tired = state.strength * (1 - 0.4 * effort**2)
        return Rope(state.steps_left - playing, tired, state.pulled + effort * state.strength), None

    def over(self, state):
        return state.steps_left <= 0

    def status(self, state):
        winner = np.where(state.pulled[:, 0] == state.pulled[:, 1], DRAW, state.pulled.argmax(axis=1))
        return Status(np.zeros(len(winner), bool), self.over(state), winner, state.pulled)

    def view(self, state, side):
        return state.strength[:, side]

    def summary(self, state):
        return {}

    def compile(self):
        pass
