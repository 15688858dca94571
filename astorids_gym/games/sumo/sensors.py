"""What a robot is told: 16 values from its own seat, late and noisy."""

import math

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled
from astorids_gym.core.records import Record
from astorids_gym.core.stream import GOLDEN, scramble
from astorids_gym.games.sumo.constants import (
    MAX_DELAY,
    MAX_STEPS,
    OBSERVATION_SIZE,
    RING_RADIUS,
    SPEED_SCALE,
    TOP_TURN_RATE,
)
from astorids_gym.games.sumo.rules import in_body_frame


@compiled
def true_observation(me: Record, rival: Record, step: int) -> tuple[float, ...]:
    """In the order of `player.Senses`."""
    return (
        *in_body_frame(me, (rival.x - me.x) / RING_RADIUS, (rival.y - me.y) / RING_RADIUS),
        *in_body_frame(me, (rival.vx - me.vx) / SPEED_SCALE, (rival.vy - me.vy) / SPEED_SCALE),
        *in_body_frame(me, rival.cos, rival.sin),
        *in_body_frame(me, me.vx / SPEED_SCALE, me.vy / SPEED_SCALE),
        me.turn * me.turn_rate / TOP_TURN_RATE,
        *in_body_frame(me, -me.x / RING_RADIUS, -me.y / RING_RADIUS),
        me.distance / RING_RADIUS,
        rival.distance / RING_RADIUS,
        me.thrust,
        me.turn,
        1 - step / MAX_STEPS,
    )


@compiled
def sense(me: Record, rival: Record, step: int, history: Array, sensed: Array) -> None:
    truth = true_observation(me, rival, step)
    for index in range(OBSERVATION_SIZE):
        sensed[index] = truth[index]
    if me.delay:
        now, then = step % (MAX_DELAY + 1), max(0, step - me.delay) % (MAX_DELAY + 1)
        for index in range(OBSERVATION_SIZE):
            history[now, index] = sensed[index]
            sensed[index] = history[then, index]
    if me.noise:
        for index in range(0, OBSERVATION_SIZE, 2):
            first, second = two_normals(me)
            sensed[index] += me.noise * first
            sensed[index + 1] += me.noise * second


@compiled
def two_normals(robot: Record) -> tuple[float, float]:
    """Marsaglia's polar method.

    An agent knows the true time left, and so sees some of its own noise. One scramble could be undone to
    give the stream, and with it the true state, so a second one mixes in a secret.
    """
    while True:
        robot.stream += GOLDEN
        bits = scramble(scramble(robot.stream) ^ robot.secret)
        x = float(bits >> np.uint64(32)) * 2.0**-31 - 1
        y = float(bits & np.uint64(0xFFFFFFFF)) * 2.0**-31 - 1
        square = x * x + y * y
        if 0 < square < 1:
            scale = math.sqrt(-2 * math.log(square) / square)
            return x * scale, y * scale
