"""The forward model as an entrant uses it."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

from astorids_gym import Config, Simulation
from astorids_gym.competition import make_agent, ship_command
from astorids_gym.core.registry import load_game

CONFIG = Config.competitive()


@pytest.fixture
def state():
    """A battle well under way."""
    sim, agents = Simulation(CONFIG, 1), {side: make_agent("bots") for side in ("blue", "red")}
    for side, agent in agents.items():
        agent.prepare_to_play_as(side, CONFIG.params())
    while sim.time < 8 or not sim.bullets:
        sim.step({side: agent.get_action(sim.state()) for side, agent in agents.items()})
    return sim.state()


def test_a_state_comes_back_as_it_went_in(state):
    sim = Simulation.from_state(state, CONFIG.params() | {"a_later_setting": 1})
    assert sim.state() == state
    assert list(state) == "tick time score points lives reinforcements ships bullets asteroids".split()  # noqa: SIM905
    assert (state["ships"][7]["team"], sim.ships[7].team, sim.ships[7].x) == (
        "red",
        1,
        state["ships"][7]["x"],
    )


def test_copies_and_equal_seeds_have_the_same_future(state):
    def future(sim):
        for _ in range(600):
            sim.step({})
        return sim.state()

    original = Simulation.from_state(state, CONFIG)
    twin = original.copy()
    assert future(original) == future(twin) == future(Simulation.from_state(state, CONFIG))
    assert original.state() != future(Simulation.from_state(state, CONFIG, seed=1))


def test_bodies_are_read_only_and_say_so(state):
    with pytest.raises(AttributeError, match="read-only"):
        Simulation.from_state(state, CONFIG).ships[0].x = 0.0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda state: state["ships"].pop(), "ships 0 to 9"),
        (lambda state: state["bullets"][0].update(owner=10), "no such ship"),
        (lambda state: state["asteroids"][0].update(size=4), "size"),
        (lambda state: state["ships"][0].pop("x"), "`x`"),
    ],
)
def test_a_state_that_does_not_fit_is_refused(state, spoil, cause):
    spoil(state)
    with pytest.raises(ValueError, match=cause):
        Simulation.from_state(state, CONFIG)


@pytest.mark.parametrize("changes", [{"team_size": 0}, {"dt": 0.0}, {"spawns": "x"}, {"bullet_life": 1e5}])
def test_impossible_settings_are_refused(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        Simulation(Config(**changes))


def test_a_state_and_settings_may_hold_numpy_numbers(state):
    state["ships"][0] |= {"x": np.float32(8), "hp": np.int64(2), "y": np.float64(9)}
    sim = Simulation.from_state(state, Config.competitive(width=np.float64(1280), team_size=np.int64(5)))
    assert (sim.ships[0].x, sim.ships[0].y, sim.ships[0].hp) == (8, 9, 2)


def test_geometry_crosses_the_edges(state):
    sim = Simulation.from_state(state, CONFIG)
    assert sim.offset((1270, 10), {"x": 20, "y": 690}) == (30, -40)
    assert sim.distance((1270, 10), (20, 690)) == 50
    assert sim.lead((1200, 0), {"x": 100, "y": 0, "vx": 0, "vy": 240}) == pytest.approx(math.asin(240 / 480))
    assert sim.lead((0, 0), {"x": 0, "y": 100, "vx": 0, "vy": 500}) == pytest.approx(math.pi / 2)


@pytest.mark.parametrize("opponent", ["idle", "bots", "bots:pincer"])
def test_a_rollout_is_the_sum_of_its_steps(state, opponent):
    plans = np.random.default_rng(0).uniform(-1, 1, (3, 90, 5, 3))
    start = Simulation.from_state(state, CONFIG)
    outcomes = start.rollout("red", plans, opponent=opponent)
    assert start.state() == state
    for plan, outcome in zip(plans, outcomes, strict=True):
        sim, enemy, steps = start.copy(), make_agent(opponent), []
        enemy.prepare_to_play_as("blue", CONFIG.params())
        for row in plan:
            ours = [
                ship_command(i, turn, thrust > 0, fire > 0) for i, (turn, thrust, fire) in enumerate(row, 5)
            ]
            steps.append(sim.step({"red": {"ships": ours}, "blue": enemy.get_action(sim.state())}))
        assert outcome.shots.sum() > 0
        for name in ("shots", "hits_taken", "deaths", "zone_points"):
            assert getattr(outcome, name) == pytest.approx(sum(getattr(step, name) for step in steps))


def test_plans_of_the_wrong_shape_are_refused(state):
    with pytest.raises(ValueError, match=r"\(n, steps, 5, 3\)"):
        Simulation.from_state(state, CONFIG).rollout("red", np.zeros((4, 5, 3)))


@pytest.mark.parametrize(
    ("commands", "first_ship", "rejected"),
    [
        ([], [0, 0, 0], 0),
        ([{"id": 5, "turn": -7, "thrust": 1, "fire": 0, "extra": "x"}], [-1, 1, 0], 0),
        ([{"id": 5.0, "turn": np.float32(0.5), "fire": np.True_}], [0.5, 0, 1], 0),
        ([{"id": np.int64(5), "turn": 10**400}], [1, 0, 0], 0),
        ([{"id": 5, "turn": 0.25}, {"id": 5, "turn": 1}], [0.25, 0, 0], 1),
        ([{"id": 5, "turn": math.nan}, {"id": 5, "turn": 1}], [1, 0, 0], 1),
        ([{"id": 5, "turn": bad} for bad in (math.inf, None, "1", True, [])], [0, 0, 0], 5),
        ([{"id": 5, "fire": bad} for bad in ("true", 2, None, [], 0.5)], [0, 0, 0], 5),
        ([{"id": bad, "fire": True} for bad in (0, 10, -1, 5.9, "5", None, [5])], [0, 0, 0], 7),
        ([5, None, [], "id", {"turn": 1}], [0, 0, 0], 5),
        ([{"id": 5, "fire": True}] * 1001, [0, 0, 0], 1),
        ({"id": 5}, [0, 0, 0], 1),
    ],
)
def test_commands_are_checked_one_by_one(commands, first_ship, rejected):
    action = np.zeros((5, 3))
    assert len(load_game().messages.read_action({"ships": commands}, 1, action)) == rejected
    assert action.tolist() == [first_ship] + [[0, 0, 0]] * 4


def test_the_same_match_is_played_with_the_compiler_off(astorids):
    def table(**env):
        output = astorids("match", "bots", "random", "--set", "battle_seconds=6", env=env)
        return [line.split()[:6] for line in output.splitlines() if line.startswith(("blue", "red"))]

    assert table(NUMBA_DISABLE_JIT="1") == table()


def test_the_cache_notices_a_change_in_another_file(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from astorids_gym.core.jit import kernel\nfrom inner import value\n"
        "@kernel\ndef outer():\n    return value()\nprint(outer(), len(outer.stats.cache_hits))"
    )

    def run(value):
        inner = f"from astorids_gym.core.jit import compiled\n@compiled\ndef value():\n    return {value}"
        (tmp_path / "inner.py").write_text(inner)
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, tmp_path / "outer.py"], text=True, env=env).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
