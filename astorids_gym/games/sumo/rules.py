"""One bout's physics, start and end. `port.js` follows this file, and a test holds the two together."""

import math

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled
from astorids_gym.core.records import Record
from astorids_gym.core.stream import uniform
from astorids_gym.games.sumo.constants import (
    AIR_DRAG,
    CONTACT_DAMPING,
    CONTACT_STIFFNESS,
    MAX_STEPS,
    MOTOR_FORCE,
    RING_RADIUS,
    ROBOT_RADIUS,
    SHORTEST,
    SIDEWAYS_GRIP,
    START_FARTHEST,
    START_JITTER,
    START_NEAREST,
    SUBSTEP_SECONDS,
    SUBSTEPS,
    WHEEL_DRAG,
)
from astorids_gym.games.sumo.records import THRUST, TURN


@compiled
def scatter(referee: Record, robots: Array) -> None:
    """Place the robots on roughly opposite sides of the centre, facing anywhere."""
    axis = uniform(referee, 0.0, math.tau)
    for side, robot in enumerate(robots):
        bearing = axis + side * math.pi + uniform(referee, -START_JITTER, START_JITTER)
        distance, heading = uniform(referee, START_NEAREST, START_FARTHEST), uniform(referee, 0.0, math.tau)
        robot.x, robot.y = distance * math.cos(bearing), distance * math.sin(bearing)
        robot.cos, robot.sin = math.cos(heading), math.sin(heading)


@compiled
def play_step(referee: Record, blue: Record, orange: Record, actions: Array) -> float:
    """`actions` has shape (2, 2). Gives the hardest push between the robots."""
    blue_command = clip(actions[0, THRUST]), clip(actions[0, TURN])
    orange_command = clip(actions[1, THRUST]), clip(actions[1, TURN])
    impact = 0.0
    for _ in range(SUBSTEPS):
        push, nx, ny = contact(blue, orange)
        drive(blue, blue_command, -push * nx, -push * ny)
        drive(orange, orange_command, push * nx, push * ny)
        impact = max(impact, push)
    referee.step += 1
    judge(referee, blue, orange)
    return impact


@compiled
def contact(blue: Record, orange: Record) -> tuple[float, float, float]:
    """A damped spring that never pulls: its force, and the direction from blue to orange."""
    dx, dy = orange.x - blue.x, orange.y - blue.y
    if dx * dx + dy * dy >= (2 * ROBOT_RADIUS) ** 2:
        return 0.0, 0.0, 0.0
    gap = length(dx, dy)
    nx, ny = dx / max(gap, SHORTEST), dy / max(gap, SHORTEST)
    closing = (blue.vx - orange.vx) * nx + (blue.vy - orange.vy) * ny
    return max(0.0, CONTACT_STIFFNESS * (2 * ROBOT_RADIUS - gap) + CONTACT_DAMPING * closing), nx, ny


@compiled
def drive(robot: Record, command: tuple[float, float], push_x: float, push_y: float) -> None:
    """One substep of one robot. The tyres' grip limits its drive and its hold on the floor together."""
    robot.thrust += robot.response * (command[THRUST] - robot.thrust)
    robot.turn += robot.response * (command[TURN] - robot.turn)

    lightness = 1 / robot.mass
    speed, slide = in_body_frame(robot, robot.vx, robot.vy)
    ahead = MOTOR_FORCE * lightness * robot.thrust - WHEEL_DRAG * speed
    left = -SIDEWAYS_GRIP / SUBSTEP_SECONDS * slide
    traction = min(1.0, robot.grip / max(length(ahead, left), SHORTEST))
    ax = traction * (ahead * robot.cos - left * robot.sin) + (push_x * lightness - AIR_DRAG * robot.vx)
    ay = traction * (ahead * robot.sin + left * robot.cos) + (push_y * lightness - AIR_DRAG * robot.vy)

    robot.vx += ax * SUBSTEP_SECONDS
    robot.vy += ay * SUBSTEP_SECONDS
    robot.x += robot.vx * SUBSTEP_SECONDS
    robot.y += robot.vy * SUBSTEP_SECONDS
    swivel(robot, robot.turn * robot.turn_rate * SUBSTEP_SECONDS)


@compiled
def swivel(robot: Record, angle: float) -> None:
    """A substep turns 0.04 rad at most. There these series are exact to the last digit, and far quicker."""
    square = angle * angle
    cos = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720 - square * (1 / 40320))))
    sin = angle * (1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040))))
    robot.cos, robot.sin = robot.cos * cos - robot.sin * sin, robot.sin * cos + robot.cos * sin


@compiled
def judge(referee: Record, blue: Record, orange: Record) -> None:
    blue.distance, orange.distance = length(blue.x, blue.y), length(orange.x, orange.y)
    referee.over = max(blue.distance, orange.distance) > RING_RADIUS or referee.step >= MAX_STEPS


@compiled
def stray(robot: Record) -> float:
    """Note a new farthest distance from the centre, and give its growth in ring radii."""
    before, robot.farthest = robot.farthest, max(robot.farthest, robot.distance)
    return (robot.farthest - before) / RING_RADIUS


@compiled
def in_body_frame(robot: Record, x: float, y: float) -> tuple[float, float]:
    """A vector's parts along the robot's forward and left axes."""
    return x * robot.cos + y * robot.sin, y * robot.cos - x * robot.sin


@compiled
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def clip(value: float) -> float:
    return 0.0 if math.isnan(value) else min(1.0, max(-1.0, value))
