"""The class that a Sumo entrant subclasses."""

from typing import Any, NamedTuple

from astorids_gym.core.agent import Agent


class Senses(NamedTuple):
    """The 16 observations by name. "Ahead" and "left" are along this robot's own axes.

    Lengths are in ring radii, speeds in units of 2 m/s, and the turn rate in units of 4 rad/s.
    """

    rival_ahead: float
    rival_left: float
    rival_speed_ahead: float  # its velocity less this robot's
    rival_speed_left: float
    rival_facing_ahead: float  # the cosine and sine of its heading less this robot's
    rival_facing_left: float
    speed_ahead: float
    speed_left: float
    turn_rate: float
    centre_ahead: float
    centre_left: float
    from_centre: float
    rival_from_centre: float
    thrust: float  # what the motors give now, which lags the command
    turn: float
    time_left: float  # from 1 to 0


class Player(Agent):
    """Write `get_action(state)`, returning `{"thrust": ..., "turn": ...}`, each from -1 to 1.

    `state` is `{"step": ..., "observation": [16 numbers]}`. A positive turn is to the left.
    """

    def senses(self, state: dict[str, Any]) -> Senses:
        return Senses(*state["observation"])
