"""A batch of bouts in memory."""

from typing import NamedTuple

from astorids_gym.core.game import Array
from astorids_gym.core.records import record_type

THRUST, TURN = range(2)

ROBOT = record_type(
    [
        *((name, "d") for name in ("x", "y", "vx", "vy")),
        *((name, "d") for name in ("cos", "sin")),  # of the heading
        *((name, "d") for name in ("thrust", "turn")),  # what the motors give, which lags the command
        ("distance", "d"),  # from the centre, at the end of the last step
        ("farthest", "d"),  # the most that its distance has been
        ("mass", "d"),
        ("response", "d"),  # the share of the way to its command that a motor moves in a substep
        ("turn_rate", "d"),  # at full turn, on this floor
        ("grip", "d"),  # the most that the tyres can accelerate it
        ("noise", "d"),
        ("delay", "q"),
        ("stream", "Q"),
        ("secret", "Q"),
    ]
)
REFEREE = record_type([("step", "q"), ("over", "?"), ("ground", "d"), ("stream", "Q")])


class Bouts(NamedTuple):
    referees: Array  # (n,)
    robots: Array  # (n, 2)
    history: Array  # (n, 2, MAX_DELAY + 1, 16): true observations on their way to a robot with a delay
    sensed: Array  # (n, 2, 16): what each robot is told now


class View(NamedTuple):
    step: Array  # (n,)
    observation: Array  # (n, 16), after the delay and the noise
    side: int


class Events(NamedTuple):
    """Blue's ground is how much nearer the centre it is than orange, in ring radii. It counts from 0."""

    ground_gained: Array  # (n,) by blue in this step
    strayed: Array  # (n, 2) how far each robot went beyond its farthest from the centre, in ring radii
    impact: Array  # (n,) the hardest push between the robots in this step, in newtons
