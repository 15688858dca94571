"""The rules of docs/sumo.md, against figures worked out from them by other means."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.core.game import DRAW
from astorids_gym.core.registry import load_game
from astorids_gym.games.sumo import batch
from astorids_gym.games.sumo.config import Config

GAME = load_game("sumo")
BLUE, ORANGE = (-0.4, 0, 0, 0, 0), (0.4, 0, math.pi, 0, 0)
SEEDS = st.integers(0, 2**53)


def bout(blue=BLUE, orange=ORANGE, **physics):
    return batch.start([Config(**physics)], [0], [[blue, orange]])


def play(bouts, blue=(0, 0), orange=(0, 0)):
    return GAME.step(bouts, np.array([[[blue], [orange]]], float))[1]


def seen(bouts, side=0):
    return GAME.view(bouts, side).observation[0].copy()


@pytest.mark.parametrize(
    ("start", "action", "expected"),
    [
        ({}, (1, 0), {"x": -0.394027, "vx": 0.235308, "thrust": 0.632121}),
        (
            {},
            (1, 1),
            {"x": -0.394032, "y": 0.000193, "θ": 0.085797, "vx": 0.234935, "vy": 0.011759, "ω": 2.528482},
        ),
        (
            {"friction": 0.2},
            (1, 1),
            {"x": -0.397061, "y": 0.000031, "θ": 0.045758, "vx": 0.097876, "vy": 0.001761, "ω": 1.348524},
        ),
        ({"blue": (-0.4, 0, 0, 0, 1)}, (0, 0), {"y": 0.036624, "vy": 0.554442}),
        (
            {"blue": (-0.11, 0, 0, 1, 0), "orange": (0.11, 0, math.pi, -1, 0)},
            (0, 0),
            {"x": -0.101521, "vx": -0.554122},
        ),
    ],
)
def test_worked_examples(start, action, expected):
    bouts = bout(**start)
    play(bouts, action)
    robot = bouts.robots[0, 0]
    derived = {"θ": math.atan2(robot.sin, robot.cos), "ω": 4 * seen(bouts)[8]}
    found = {name: derived[name] if name in derived else robot[name] for name in expected}
    assert found == pytest.approx(expected, abs=6e-7)


def test_worked_observation():
    bouts = bout()
    play(bouts, (1, 1))
    expected = [0.791095, -0.068234, -0.117539, 0.004208, -0.996322, 0.085692, 0.117539, -0.004208]
    expected += [0.632121, 0.392566, -0.033957, 0.394032, 0.4, 0.632121, 0.632121, 0.995833]
    assert seen(bouts) == pytest.approx(expected, abs=6e-7)


def scramble_of(seed):
    """Two robots near enough to collide, and ten steps of actions."""
    chance = np.random.default_rng(seed)
    places = chance.uniform(-1, 1, (2, 5)) * (0.25, 0.25, math.pi, 1, 1)
    return places, chance.uniform(-1.2, 1.2, (10, 2, 2))


@given(SEEDS)
def test_swapping_the_robots_swaps_their_observations(seed):
    places, actions = scramble_of(seed)
    plain = bout(*places, blue_mass=1.7, orange_lag=0.2)
    swapped = bout(*places[::-1], orange_mass=1.7, blue_lag=0.2)
    for blue, orange in actions:
        play(plain, blue, orange)
        play(swapped, orange, blue)
        for side in range(2):
            assert seen(plain, side) == pytest.approx(seen(swapped, 1 - side), abs=1e-12)


@given(SEEDS, st.floats(-math.pi, math.pi))
def test_turning_the_arena_changes_no_observation(seed, angle):
    places, actions = scramble_of(seed)
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    plain = bout(*places)
    turned = bout(*np.column_stack([places[:, :2] @ turn, places[:, 2] + angle, places[:, 3:] @ turn]))
    for action in actions:
        play(plain, *action)
        play(turned, *action)
        assert seen(plain) == pytest.approx(seen(turned), abs=1e-9)


@given(st.floats(0.7, 2), st.floats(0.7, 2.2), st.floats(0.15, 1), st.floats(0.101, 0.13))
def test_an_unpowered_collision_rebounds_and_gains_no_energy(speed, mass, friction, x):
    bouts = bout((-x, 0, 0, speed, 0), (x, 0, math.pi, -speed, 0), orange_mass=mass, friction=friction)
    robots = bouts.robots[0]

    def energy():
        squeeze = max(0, 0.2 - np.ptp(robots["x"]))
        return (robots["mass"] * robots["vx"] ** 2).sum() / 2 + 3000 * squeeze**2 / 2

    for _ in range(6):
        before = energy()
        play(bouts)
        assert energy() <= 1.01 * before
    assert robots[0].vx < robots[1].vx


def test_a_heading_stays_exact_through_a_whole_bout_of_spinning():
    bouts, turn, heading = bout(), 0, 0
    for _ in range(240):
        play(bouts, (0, 1))
        for _ in range(5):
            turn += (1 - math.exp(-0.2)) * (1 - turn)
            heading += 0.04 * turn
    robot = bouts.robots[0, 0]
    assert (robot.cos, robot.sin) == pytest.approx((math.cos(heading), math.sin(heading)), abs=1e-11)


@pytest.mark.parametrize(("wild", "tame"), [((7, -math.inf), (1, -1)), ((math.nan, math.nan), (0, 0))])
def test_actions_are_clipped(wild, tame):
    first, second = bout(), bout()
    play(first, wild)
    play(second, tame)
    assert (seen(first) == seen(second)).all()


def test_robots_on_one_spot_stay_finite():
    bouts = bout(BLUE, BLUE)
    play(bouts, (1, 1))
    assert np.isfinite(bouts.sensed).all()


@pytest.mark.parametrize(
    ("blue_x", "orange_x", "winner"), [(-0.99, 0.4, 1), (-0.4, 0.99, 0), (-0.99, 0.99, DRAW)]
)
@pytest.mark.parametrize("step", [0, 239])
def test_a_ring_out_ends_the_bout_even_on_the_last_step(blue_x, orange_x, winner, step):
    bouts = bout((blue_x, 0, 0, -1, 0), (orange_x, 0, 0, 1, 0))
    bouts.referees["step"] = step
    play(bouts)
    status = GAME.status(bouts)
    assert (status.terminated[0], status.truncated[0], status.winner[0]) == (True, False, winner)


def test_a_finished_bout_keeps_its_end_while_the_batch_plays_to_a_tie():
    bouts = batch.start([Config()] * 2, [0, 1], [[(-0.99, 0, 0, -1, 0), ORANGE], [BLUE, ORANGE]])
    GAME.step(bouts, np.zeros((2, 2, 1, 2)))
    ended = bouts.robots[0].tolist()
    while not GAME.over(bouts).all():
        GAME.step(bouts, np.zeros((2, 2, 1, 2)))
    assert bouts.robots[0].tolist() == ended
    assert bouts.referees["step"].tolist() == [1, 240]
    assert (GAME.status(bouts).truncated.tolist(), GAME.status(bouts).winner.tolist()) == ([0, 1], [1, DRAW])


def test_starts_are_opposite_and_at_rest():
    robots = GAME.start([Config()] * 2000, range(2000)).robots
    places = robots["x"] + 1j * robots["y"]
    assert (abs(places).min(), abs(places).max()) == pytest.approx((0.3, 0.5), abs=1e-3)
    assert 0.55 < abs(np.angle(-places[:, 0] / places[:, 1])).max() <= 0.6
    assert abs(places[:, 0].mean()) < 0.03 and abs((robots["cos"] + 1j * robots["sin"]).mean()) < 0.05
    assert not robots["vx"].any() and not robots["thrust"].any()


@pytest.mark.parametrize("delay", [1, 2, 7])
def test_a_delay_gives_an_older_observation_or_the_first(delay):
    prompt, late, truths = bout(), bout(blue_delay=delay), []
    for step in range(20):
        truths.append(seen(prompt))
        assert (seen(late) == truths[max(0, step - delay)]).all()
        assert (seen(late, 1) == seen(prompt, 1)).all()
        play(prompt, (0.3, 1))
        play(late, (0.3, 1))


def test_noise_is_gaussian_fresh_and_only_in_the_senses():
    clean, noisy, errors = bout(), bout(blue_noise=0.15), []
    for _ in range(240):
        play(clean, (0.2, 1))
        play(noisy, (0.2, 1))
        assert (seen(noisy) == seen(noisy)).all() and (seen(noisy, 1) == seen(clean, 1)).all()
        errors.append((seen(noisy) - seen(clean)) / 0.15)
    errors = np.array(errors)
    assert [(errors**power).mean() for power in (1, 2)] == pytest.approx([0, 1], abs=0.07)
    assert (errors**4).mean() == pytest.approx(3, abs=0.5)
    assert abs((errors[1:] * errors[:-1]).mean()) < 0.06
    assert abs(np.corrcoef(errors.T) - np.eye(16)).max() < 0.3
