"""The rules applied to a batch of bouts, called from Python."""

import hashlib
from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from astorids_gym.core.game import DRAW, Array, Status
from astorids_gym.core.jit import kernel
from astorids_gym.games.sumo import constants, rules
from astorids_gym.games.sumo.config import DRAWN, Config
from astorids_gym.games.sumo.constants import MAX_DELAY, OBSERVATION_SIZE, RING_RADIUS
from astorids_gym.games.sumo.records import REFEREE, ROBOT, Bouts, Events
from astorids_gym.games.sumo.sensors import sense

_physics = attrgetter(*DRAWN)


def start(configs: Sequence[Config], seeds: Sequence[int], places: ArrayLike | None = None) -> Bouts:
    """New bouts. `places`, of shape (n, 2, 5), fixes each robot's x, y, heading, vx and vy."""
    count = len(seeds)
    referees, robots = np.zeros(count, REFEREE), np.zeros((count, 2), ROBOT)
    for name, values in builds(configs).items():
        robots[name] = values

    # A hash keeps the streams apart: what an agent works out about one says nothing of the others.
    hashes = b"".join(hashlib.blake2b(b"%d" % seed, digest_size=40).digest() for seed in seeds)
    keys = np.frombuffer(hashes, "<u8").reshape(count, 5)
    referees["stream"], robots["stream"], robots["secret"] = keys[:, 0], keys[:, 1:3], keys[:, 3:]

    if places is not None:
        robots["x"], robots["y"], heading, robots["vx"], robots["vy"] = np.moveaxis(np.array(places), -1, 0)
        robots["cos"], robots["sin"] = np.cos(heading), np.sin(heading)
    history = np.zeros((count, 2, MAX_DELAY + 1, OBSERVATION_SIZE))
    bouts = Bouts(referees, robots, history, np.empty((count, 2, OBSERVATION_SIZE)))
    _begin(*bouts, places is None)
    return bouts


def builds(configs: Sequence[Config]) -> dict[str, Array]:
    """The fields of each robot that never change, of shape (n, 2)."""
    physics = np.array([_physics(config) for config in configs])
    friction = physics[:, [0, 0]]
    mass, lag, noise, delay = physics[:, 1:].reshape(-1, 2, 4).transpose(2, 0, 1)
    authority = np.interp(friction, (0, constants.FULL_TURN_FRICTION), (constants.LEAST_TURN_SHARE, 1))
    return {
        "mass": mass,
        "response": -np.expm1(-constants.SUBSTEP_SECONDS / lag),
        "turn_rate": constants.TOP_TURN_RATE * authority,
        "grip": constants.GRAVITY * friction,
        "noise": noise,
        "delay": delay,
    }


def step(bouts: Bouts, actions: Array) -> Events:
    """Play one control step in place. `actions` has shape (n, 2, 1, 2)."""
    count = len(bouts.referees)
    events = Events(np.zeros(count), np.zeros((count, 2)), np.zeros(count))
    _step(*bouts, actions.reshape(count, 2, 2), *events)
    return events


def status(bouts: Bouts) -> Status:
    """A side's total is 1 once its rival is out."""
    out = bouts.robots["distance"] > RING_RADIUS
    blue_out, orange_out = out.T
    ring_out, winner = blue_out | orange_out, np.where(blue_out == orange_out, DRAW, blue_out)
    return Status(ring_out, bouts.referees["over"] & ~ring_out, winner, out[:, ::-1].astype(float))


@kernel
def _begin(referees: Array, robots: Array, history: Array, sensed: Array, scattered: bool) -> None:
    for index, referee in enumerate(referees):
        if scattered:
            rules.scatter(referee, robots[index])
        rules.judge(referee, robots[index, 0], robots[index, 1])
        for side in range(2):
            rules.stray(robots[index, side])
            sense(robots[index, side], robots[index, 1 - side], 0, history[index, side], sensed[index, side])


@kernel
def _step(
    referees: Array,
    robots: Array,
    history: Array,
    sensed: Array,
    actions: Array,
    gains: Array,
    strayed: Array,
    impacts: Array,
) -> None:
    for index in range(len(referees)):
        referee, blue, orange = referees[index], robots[index, 0], robots[index, 1]
        if referee.over:
            continue
        impacts[index] = rules.play_step(referee, blue, orange, actions[index])
        strayed[index, 0], strayed[index, 1] = rules.stray(blue), rules.stray(orange)
        sense(blue, orange, referee.step, history[index, 0], sensed[index, 0])
        sense(orange, blue, referee.step, history[index, 1], sensed[index, 1])
        ground = (orange.distance - blue.distance) / RING_RADIUS
        gains[index], referee.ground = ground - referee.ground, ground
