"""Sumo as entrants meet it: its settings, its messages, its bots and the commands."""

import json
import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from msgspec.structs import replace

from astorids_gym.competition import make_agent, run_match
from astorids_gym.core.duel import duel
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import load_policy
from astorids_gym.games.sumo import Player
from astorids_gym.games.sumo.config import Config

GAME = load_game("sumo")


class Spy(Player):
    def __init__(self, action=None):
        self.action, self.states = action or {}, []

    def get_action(self, state):
        self.states.append(state)
        return self.action

    def process_game_over(self, final_state):
        self.states.append(final_state)


def test_drawn_physics_follow_their_distributions():
    drawn = [GAME.settings(seed, False, {}) for seed in range(4000)]
    varied = [config for config in drawn if config != Config(condition="random")]
    assert len(varied) / len(drawn) == pytest.approx(0.75, abs=0.03)

    def quantiles(name):
        return np.quantile([getattr(config, name) for config in varied], [0, 0.5, 1])

    assert quantiles("friction") == pytest.approx([0.15, math.sqrt(0.15), 1], rel=0.06)
    for side in GAME.sides:
        assert quantiles(f"{side}_mass") == pytest.approx([0.7, 1.45, 2.2], rel=0.06)
        assert quantiles(f"{side}_lag") == pytest.approx([0.02, math.sqrt(0.007), 0.35], rel=0.08)
        assert quantiles(f"{side}_noise") == pytest.approx([0, 0.2 / 6, 0.2], abs=0.01)
        assert quantiles(f"{side}_delay").tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("condition", "physics"),
    [
        ("normal", {}),
        ("icy", {"friction": 0.2}),
        ("heavy", {"orange_mass": 2}),
        ("laggy", {"blue_lag": 0.3, "blue_delay": 2}),
        ("noisy", {"blue_noise": 0.15, "blue_delay": 1}),
    ],
)
def test_a_condition_replaces_the_draw_and_leaves_the_rest_nominal(condition, physics):
    assert GAME.settings(1, False, {"condition": condition}) == Config(condition=condition, **physics)


def test_fixed_is_nominal_and_an_override_changes_one_value():
    assert GAME.settings(1, True, {}) == Config()
    assert GAME.settings(1, False, {"blue_mass": 3}) == replace(GAME.settings(1, False, {}), blue_mass=3)


def test_an_agent_is_told_nothing_of_the_physics_or_the_true_state():
    spies = [Spy(), Spy(), Spy()]
    for spy, overrides in zip(spies, [{}, {"condition": "heavy"}, {"condition": "noisy"}], strict=True):
        run_match(spy, "idle", 1, game="sumo", fixed=True, overrides=overrides)
        assert {tuple(state) for state in spy.states} == {("step", "observation")}
    plain, heavy, noisy = spies
    assert plain.params == heavy.params == noisy.params
    assert not plain.params.keys() & {"condition", "seed", *GAME.drawn}
    assert plain.states == heavy.states
    assert plain.senses(plain.states[-1]).time_left == 0 != noisy.senses(noisy.states[-1]).time_left


@pytest.mark.parametrize(
    ("message", "values", "rejection"),
    [
        ({"thrust": 0.5, "turn": -0.25}, [0.5, -0.25], None),
        ({"thrust": 10**400, "turn": np.float32(-3)}, [1, -1], None),
        ({"turn": 1, "debug": []}, [0, 1], None),
        ({}, [0, 0], None),
        ({"thrust": "1", "turn": 1}, [0, 1], "thrust must be a finite number"),
        ({"thrust": 1, "turn": math.nan}, [1, 0], "turn must be a finite number"),
        ({"thrust": True}, [0, 0], "thrust must be a finite number"),
        ({"ships": []}, [0, 0], '"thrust" and "turn"'),
        ([1, 0], [0, 0], '"thrust" and "turn"'),
    ],
)
def test_reading_an_action(message, values, rejection):
    action = np.zeros((1, 2))
    rejections = GAME.messages.read_action(message, 0, action)
    assert action[0].tolist() == values
    assert [rejection in text for text in rejections] == ([True] if rejection else [])


@pytest.mark.parametrize("message", [None, {"step": 0}, {"step": 0, "observation": [0] * 15}])
def test_a_bot_refuses_what_is_not_a_view(message):
    agent = make_agent("L1", "sumo")
    agent.prepare_to_play_as("orange", {})
    with pytest.raises(UsageError, match="not a Sumo state"):
        agent.get_action(message)


def observation(rival, facing=(-1, 0), centre=(0, 0.3)):
    return [*rival, 0, 0, *facing, 0, 0, 0, *centre, math.hypot(*centre), 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("spec", "seen", "thrust", "turn"),
    [
        ("L1", observation((1, 0.1)), math.cos(math.atan(0.1)), 3 * math.atan(0.1)),
        ("L1", observation((-1, -0.1), centre=(0.99, 0)), 0, -1),
        ("bots:dodger", observation((-0.3, 0), centre=(0.9, 0)), 1, 0),
        ("bots:dodger", observation((0.3, 0)), 0, 1),
        ("bots:dodger", observation((0.3, 0), centre=(0, -0.3)), 0, -1),
        ("bots:dodger", observation((0.3, 0), facing=(0, 1)), 1, 0),
        ("bots:dodger", observation((0.6, 0)), 1, 0),
    ],
)
def test_what_a_bot_does(spec, seen, thrust, turn):
    agent = make_agent(spec, "sumo")
    agent.prepare_to_play_as("blue", {})
    assert agent.get_action({"step": 0, "observation": seen}) == pytest.approx(
        {"thrust": thrust, "turn": turn}
    )


def test_the_wanderer_keeps_each_whim_for_ten_steps():
    agent = make_agent("L0", "sumo")
    agent.prepare_to_play_as("blue", {})
    turns = [
        agent.get_action({"step": step, "observation": observation((1, 0))})["turn"] for step in range(30)
    ]
    assert [len(set(turns[at : at + 10])) for at in (0, 10, 20)] == [1, 1, 1] and len(set(turns)) == 3


@pytest.mark.parametrize(
    ("spec", "rival", "score"), [("L1", "L0", 0.98), ("bots:dodger", "L0", 0.99), ("L1", "bots:dodger", 0.65)]
)
def test_the_bots_keep_their_order(spec, rival, score):
    found = duel(GAME, GAME.bots[spec], GAME.bots[rival], [Config()] * 1000, range(1000))
    assert found.mean() == pytest.approx(score, abs=0.04)


def test_the_example_entry_beats_the_wanderer_in_a_league(astorids, repository, tmp_path):
    entry = repository / "entry" / "sumo_agent.py"
    words = ("--game", "sumo", "--turn-based", "--games-per-pair", 6, "--workers", 1)
    astorids("league", f"mine={entry}", "L0", *words)
    results = [json.loads(line) for line in (tmp_path / "runs/league/results.jsonl").read_text().splitlines()]
    assert sum(result["names"].get(result["winner"]) == "mine" for result in results) >= 4
    assert not any(
        side["errors"] or side["rejected"] for result in results for side in result["stats"].values()
    )
    assert len({result["drawn"]["friction"] for result in results}) > 1


def test_a_bad_condition_is_refused(astorids):
    assert "slippery" in astorids.refuses(
        "match", "L0", "L1", "--game", "sumo", "--set", "condition=slippery"
    )


@pytest.mark.parametrize(("level", "rival"), [("L2", "L1"), ("l3", "L2"), ("L4", "bots:dodger")])
def test_each_trained_level_beats_one_below_it(level, rival):
    policies = load_policy(GAME, level), load_policy(GAME, rival)
    assert duel(GAME, *policies, [Config()] * 100, range(100)).mean() > 0.9


def test_a_level_plays_the_same_bout_behind_a_server(serve):
    address = serve(lambda: make_agent("L4", "sumo"))
    direct, served = (run_match("L3", spec, 2, game="sumo") for spec in ("L4", address))
    assert (served.steps, served.distance) == (direct.steps, direct.distance)


def test_the_environment_rewards_the_ground_gained_and_the_result():
    env = gymnasium.make("Sumo-v0", opponent="L1", fixed=True)
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=0)
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        seen, reward, terminated, truncated, _ = env.step(np.array([1, 0], np.float32))
        total += reward
    assert terminated and seen.shape == (16,) and seen[11] > 1
    assert total == pytest.approx(seen[12] - seen[11] - 1, abs=1e-5)
