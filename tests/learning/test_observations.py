"""What an Astorids ship sees, does and is paid."""

import math
from itertools import islice

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym import Config, Simulation
from astorids_gym.core.duel import play_out
from astorids_gym.core.registry import load_game
from astorids_gym.games.astorids.learning.controls import FIRE_WHEN_LINED_UP, HOLD, HOME, TRACK_FIRST
from astorids_gym.games.astorids.learning.rewards import Rewards

GAME = load_game("astorids")
LEARNING = GAME.learning


def mid_battle(config, seed, steps):
    battles = GAME.start([config], [seed])
    for _ in islice(play_out(GAME, battles, [GAME.bots["bots"]] * 2), steps):
        pass
    return battles


def state_of(battles):
    return msgspec.to_builtins(GAME.messages.write_view(GAME.view(battles, 0)))


def sides_exchanged(state, config):
    """The same battle turned half round, with blue's ships as red's."""
    size = config.team_size
    for body in state["ships"] + state["bullets"] + state["asteroids"]:
        body.update(x=config.width - body["x"], y=config.height - body["y"], vx=-body["vx"], vy=-body["vy"])
    for ship in state["ships"]:
        ship.update(id=(ship["id"] + size) % (2 * size), angle=ship["angle"] + math.pi)
    for bullet in state["bullets"]:
        bullet["owner"] = (bullet["owner"] + size) % (2 * size)
    for name in ("score", "points", "lives", "reinforcements"):
        state[name] = {"blue": state[name]["red"], "red": state[name]["blue"]}
    return state | {"ships": state["ships"][size:] + state["ships"][:size]}


@given(st.integers(0, 10**6), st.integers(30, 600))
def test_both_sides_see_the_same_position_alike(seed, steps):
    config = Config.drawn(seed)
    battles = mid_battle(config, seed, steps)
    as_red = GAME.messages.read_view(sides_exchanged(state_of(battles), config), config, 1)
    assert LEARNING.observe(as_red) == pytest.approx(LEARNING.observe(GAME.view(battles, 0)), abs=1e-4)


@given(st.integers(0, 10**6), st.integers(0, 600), st.integers(1, 9), st.floats(1, 5000), st.booleans())
def test_observations_are_bounded_and_survive_json(seed, steps, team_size, speed, classic):
    changes = {"team_size": team_size, "max_speed": speed, "thrust": speed}
    config = Config.classic(**changes) if classic else Config.drawn(seed, **changes)
    battles = mid_battle(config, seed, steps)
    seen = LEARNING.observe(GAME.view(battles, 1))
    assert seen.shape == (1, team_size, LEARNING.observation_size)
    assert (np.abs(seen) <= 5).all()
    assert (seen == LEARNING.observe(GAME.messages.read_view(state_of(battles), config, 1))).all()


@pytest.mark.parametrize(
    "change",
    [
        {"flight": True},
        {"zone_radius": 101},
        {"bullet_life": 0.71},
        {"team_lives": 16},
        {"asteroid_count": 2},
    ],
    ids=str,
)
def test_each_drawn_setting_can_be_seen(change):
    def first_sight(**changes):
        config = Config.competitive(asteroids=False, **changes)
        return LEARNING.observe(GAME.view(GAME.start([config], [0]), 0))

    assert (first_sight(**change) != first_sight()).any()


@pytest.mark.parametrize("flight", [False, True])
def test_tracking_and_firing_kills_a_drifting_enemy(flight):
    config = Config.competitive(team_size=1, asteroids=False, flight=flight, drag=0, spawn_invuln=0)
    state = Simulation(config).state()
    state["ships"][0].update(x=100, y=100, angle=2.0)
    state["ships"][1].update(x=1200, y=650, vx=0, vy=30, angle=math.pi / 2)
    view = GAME.messages.read_view(state, config, 0)
    for _ in range(120):
        actions = np.zeros((1, 2, 1, 3))
        actions[:, 0] = LEARNING.controls(view, np.array([[[TRACK_FIRST, 0, FIRE_WHEN_LINED_UP]]]))
        GAME.step(view.battles, actions)
    assert state_of(view.battles)["score"] == {"blue": 1, "red": 0}


@pytest.mark.parametrize("flight", [False, True])
def test_homing_takes_the_zone(flight):
    battles = GAME.start([Config.competitive(team_size=1, asteroids=False, flight=flight)], [0])
    actions = np.zeros((1, 2, 1, 3))
    for _ in range(300):
        actions[:, 1] = LEARNING.controls(GAME.view(battles, 1), np.array([[[HOME, 1, HOLD]]]))
        GAME.step(battles, actions)
    assert state_of(battles)["points"]["red"] > 3


@pytest.mark.parametrize(
    ("weight", "event"),
    [
        ("kill", "kills"),
        ("death", "deaths"),
        ("hit", "hits_dealt"),
        ("hit_taken", "hits_taken"),
        ("friendly_fire", "team_hits"),
        ("crash", "crashes"),
    ],
)
def test_a_weight_pays_for_its_event_and_shares_it(weight, event):
    weights = Rewards(
        **dict.fromkeys(Rewards.__struct_fields__, 0) | {weight: 2, "zone": 3, "team_share": 0.25}
    )
    paid, counts, zone_lead = 0, 0, 0
    for _, events in play_out(GAME, GAME.start([Config.dogfight()] * 4, range(4)), [GAME.bots["bots"]] * 2):
        paid += LEARNING.reward(events, 1, weights).astype(float)
        counts += getattr(events, event)[:, 5:]
        zone_lead += events.zone_points[:, 1:] - events.zone_points[:, :1]
    assert counts.any()
    expected = 2 * (0.75 * counts + 0.25 * counts.mean(axis=1, keepdims=True)) + 3 * zone_lead
    assert paid == pytest.approx(expected, abs=1e-3)
