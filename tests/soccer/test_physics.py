import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.core.duel import play_out

FLAT_OUT = {"left_wheel": 1.3, "right_wheel": 1.3}
RADIUS, HALF_SIDE = 0.02135, 0.0375


def drive(sim, left=0, right=0):
    return sim.step({"blue": {"wheels": [left, right, 0, 0, 0, 0]}})


def assert_has(body, **expected):
    assert {name: getattr(body, name) for name in expected} == pytest.approx(expected, abs=1e-4, rel=1e-4)


@pytest.mark.parametrize(
    ("start", "wheels", "expected"),
    [
        ({}, (1, 1), {"x": 0.02725, "vx": 0.654, "left_wheel": 0.654, "right_wheel": 0.654}),
        ({}, (-1, 1), {"heading": 1.0283, "spin": 24.679, "x": 0, "y": 0}),
        (
            {},
            (0.2, 0.4),
            {"x": 0.02034, "y": 0.00074, "heading": 0.17531, "vx": 0.38829, "vy": 0.03643, "spin": 4.9057},
        ),
        ({"x": 0.7, "y": 0.3} | FLAT_OUT, (1, 1), {"x": 0.7125, "vx": 0, "left_wheel": 1.3}),
        ({"x": 0.7, "y": 0} | FLAT_OUT, (1, 1), {"x": 0.7125, "vx": 0}),  # the goal mouth is solid
        ({"heading": 3}, (-1, 1), {"heading": 4.0283 - math.tau}),
        (FLAT_OUT, (50, 50), {"vx": 1.3}),
    ],
)
def test_a_robot_alone(position, start, wheels, expected):
    sim = position(None, start)
    drive(sim, *wheels)
    assert_has(sim.robots[0], **expected)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ((0, 0, 1, 0), {"x": 0.0653, "vx": 0.9673}),
        ((0, 0.6, 0, 1), {"y": 0.60283, "vy": -0.77057}),
        ((0.67, 0.57, 1, 1), {"x": 0.67383, "y": 0.57383, "vx": -0.77919, "vy": -0.77919}),
        ((0.7, 0.25, 1, 0), {"x": 0.70283, "vx": -0.77057}),
        ((0, 0, 0.01, 0), {"vx": 0}),
    ],
)
def test_the_ball_alone(position, start, expected):
    sim = position(dict(zip(("x", "y", "vx", "vy"), start, strict=True)))
    assert drive(sim) == 0
    assert_has(sim.ball, **expected)


@pytest.mark.parametrize(("way", "score"), [(1, (1, 0)), (-1, (0, 1))])
def test_a_goal_is_counted_once_and_followed_by_a_kickoff(position, way, score):
    sim = position({"x": 0.7 * way, "vx": way})
    assert (drive(sim), drive(sim), sim.score, sim.state()["step"]) == (way, 0, score, 2)
    assert_has(sim.ball, x=0, y=0, vx=0, vy=0)


def test_the_physics_leaves_a_scored_ball_at_the_back_of_the_pocket(soccer, position):
    from astorids_gym.games.soccer.bodies import Bodies
    from astorids_gym.games.soccer.physics import advance

    view = soccer.messages.read_view(position({"x": 0.7, "vx": 1}).state(), None, 0)
    bodies, goal, _ = advance(Bodies.of(view.table), np.zeros((6, 2, 1), np.float32))
    assert (goal.item(), bodies.ball.position.x.item()) == (1, pytest.approx(0.82865))


def test_a_robot_strikes_the_ball(position):
    sim = position({"x": 0.1, "y": 0}, FLAT_OUT)
    drive(sim, 1, 1)
    assert_has(sim.ball, x=0.16947, vx=2.02298)
    assert_has(sim.robots[0], x=0.08639, vx=1.3)


def test_a_robot_pushes_another(position):
    sim = position(None, FLAT_OUT, {"x": 0.1})
    drive(sim, 1, 1)
    assert_has(sim.robots[0], x=0.05583, vx=0.52)
    assert_has(sim.robots[1], x=0.13083, vx=0.78)


def test_a_ball_inside_a_robot_leaves_by_the_nearest_face_and_the_front_wins_a_tie(position):
    for start, end in (((0.01, -0.02), (0.01, -0.0589)), ((0, 0), (0.0589, 0))):
        sim = position({"x": start[0], "y": start[1]}, {})
        drive(sim)
        assert (sim.ball.x - sim.robots[0].x, sim.ball.y - sim.robots[0].y) == pytest.approx(end, abs=1e-4)


def test_two_robots_that_strike_at_once_give_the_ball_no_more_than_one(position):
    speeds = []
    for robots in ([FLAT_OUT], [FLAT_OUT | {"y": 0.0376}, FLAT_OUT | {"y": -0.0376}]):
        sim = position({"x": 0.14, "y": 0}, *robots)
        sim.step({"blue": {"wheels": [1, 1, 1, 1, 0, 0]}})
        speeds.append(sim.ball.vx)
    assert speeds[0] > 2 and speeds[1] == pytest.approx(speeds[0], abs=1e-3)


def corners(robot):
    angles = robot.heading + math.pi / 4 * np.array([1, 3, 5, 7])
    return np.array([robot.x, robot.y]) + HALF_SIDE * math.sqrt(2) * np.stack(
        [np.cos(angles), np.sin(angles)], axis=1
    )


def overlap(first, second):
    """From the squares' corners, independently of the physics."""
    angles = np.add.outer([first.heading, second.heading], [0, math.pi / 2]).ravel()
    a, b = (corners(robot) @ [np.cos(angles), np.sin(angles)] for robot in (first, second))
    return np.minimum(a.max(0) - b.min(0), b.max(0) - a.min(0)).min()


@given(x=st.floats(-0.11, 0.11), y=st.floats(-0.11, 0.11), a=st.floats(-3.14, 3.14), b=st.floats(-3.14, 3.14))
def test_robots_that_overlap_move_equally_and_just_far_enough_to_part(position, x, y, a, b):
    sim = position(None, {"heading": a}, {"x": x, "y": y, "heading": b})
    depth = max(overlap(*sim.robots[:2]), 0)
    drive(sim)
    first, second = sim.robots[:2]
    assert overlap(first, second) < 1e-6
    assert (first.x + second.x, first.y + second.y) == pytest.approx((x, y), abs=1e-6)
    assert math.hypot(first.x, first.y) == pytest.approx(depth / 2, abs=1e-6)


@pytest.mark.parametrize("placement", ["kickoff", "random"])
def test_in_ten_thousand_scrums_everything_stays_finite_inside_and_under_the_cap(soccer, placement):
    count = 5000
    state = soccer.start([soccer.settings(0, True, {"placement": placement})] * count, range(count))
    fastest = 0
    for state, _ in play_out(soccer, state, [soccer.bots["bots:chaser"]] * 2):  # noqa: B020
        ball, robots = state.bodies
        x, y, heading = map(np.asarray, (robots.position.x, robots.position.y, robots.heading))
        reach = HALF_SIDE * (abs(np.cos(heading)) + abs(np.sin(heading))) - 1e-5
        diagonal = HALF_SIDE * 2 * np.maximum(abs(np.cos(heading)), abs(np.sin(heading))) - 1e-5
        assert (
            (abs(x) + reach <= 0.75) & (abs(y) + reach <= 0.65) & (abs(x) + abs(y) + diagonal <= 1.33)
        ).all()
        x, y = abs(np.asarray(ball.position.x)), abs(np.asarray(ball.position.y))
        end = np.where(y <= 0.2, 0.85, 0.75)
        assert (
            (x + RADIUS < end + 1e-5) & (y + RADIUS < 0.65001) & (x + y + RADIUS * math.sqrt(2) < 1.33001)
        ).all()
        fastest = np.max([fastest, np.hypot(ball.velocity.x, ball.velocity.y).max()])
        assert np.isfinite([robots.velocity.x, robots.velocity.y, robots.spin]).all()
    assert 3 < fastest <= 5.00001


def test_a_kickoff_has_the_formation_and_faces_the_ball(soccer):
    ball, robots = soccer.start([soccer.settings(0, True, {})] * 500, range(500)).bodies
    places = np.stack([robots.position.x, robots.position.y], axis=1)
    spots = np.array([(-0.55, 0), (-0.3, 0.3), (-0.3, -0.3), (0.55, 0), (0.3, -0.3), (0.3, 0.3)])
    jitter = (places - spots[..., None]).reshape(12, -1)
    assert (jitter.min(1), jitter.max(1)) == (
        pytest.approx([-0.05] * 12, abs=2e-3),
        pytest.approx([0.05] * 12, abs=2e-3),
    )
    assert abs(np.corrcoef(jitter) - np.eye(12)).max() < 0.2
    facing = np.stack([np.cos(robots.heading), np.sin(robots.heading)], axis=1)
    assert facing == pytest.approx(-places / np.linalg.norm(places, axis=1, keepdims=True), abs=1e-5)
    assert not np.any([ball.position.x, ball.position.y])


def test_random_placement_fills_the_field_after_a_goal_too(position):
    from astorids_gym.games.soccer import Simulation

    scoring, places = position({"x": 0.7, "vx": 1}, placement="random"), []
    for seed in range(300):
        sim = Simulation.from_state(scoring.state(), scoring.config, seed)
        drive(sim)
        places.append([(body.x, body.y) for body in (sim.ball, *sim.robots)])
    assert np.max(places, axis=0) == pytest.approx(np.tile([0.66, 0.56], (7, 1)), abs=0.0151)
    assert np.min(places, axis=0) == pytest.approx(np.tile([-0.66, -0.56], (7, 1)), abs=0.0151)


def test_a_match_is_the_same_to_the_last_bit_in_a_batch_of_any_size(soccer):
    def final_places(count):
        state = soccer.start([soccer.settings(0, True, {})] * count, range(count, 0, -1))
        *_, (state, _) = play_out(soccer, state, [soccer.bots["bots"], soccer.bots["bots:chaser"]])
        return np.asarray(state.bodies.robots.position.x)[:, -1].tolist()

    assert final_places(1) == final_places(37) == final_places(500)
