"""Soccer as an entrant meets it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from astorids_gym.competition import make_agent, run_match
from astorids_gym.core.duel import duel, play_out
from astorids_gym.envs.policies import load_policy


def score_of(game, spec, rival):
    seeds = range(1000, 1256)
    settings = [game.settings(0, True, {})] * len(seeds)
    return duel(game, load_policy(game, spec), load_policy(game, rival), settings, seeds).mean()


@pytest.mark.parametrize(
    ("spec", "rival", "least"),
    [
        ("bots:chaser", "random", 0.6),
        ("bots", "bots:chaser", 0.7),
        ("bots", "stationary", 0.95),
        ("champion", "bots", 0.8),
    ],
)
def test_the_built_in_teams_rank_as_they_should(soccer, spec, rival, least):
    assert score_of(soccer, spec, rival) >= least


@pytest.mark.parametrize(
    ("spec", "version", "goals"),
    [
        ("bots", "1", [329, 218]),
        ("bots:chaser", "1", [264, 301]),
        ("random", "1", [272, 303]),
        ("stationary", "1", [269, 309]),
    ],
)
def test_a_bot_plays_as_recorded_for_its_version(soccer, spec, version, goals):
    """If its play changes, raise its version, so that leagues play its matches again."""
    state = soccer.start([soccer.settings(0, True, {"placement": "random"})] * 128, range(128))
    *_, (state, _) = play_out(soccer, state, [soccer.bots[spec], soccer.bots["bots:chaser"]])
    assert (soccer.bots[spec].version, soccer.status(state).totals.sum(axis=0).tolist()) == (version, goals)


def test_the_forward_model_foresees_the_referees_next_state_exactly(soccer):
    from astorids_gym.games.soccer import Player

    class Seer(Player):
        foreseen, checked = None, 0

        def get_action(self, state):
            if self.foreseen and self.foreseen["score"] == state["score"]:
                assert state == self.foreseen
                Seer.checked += 1
            if state["step"] == 0:
                self.own, self.rival = make_agent("bots", "soccer"), make_agent("bots:chaser", "soccer")
                self.own.prepare_to_play_as("yellow", self.params)
                self.rival.prepare_to_play_as("blue", self.params)
            action, sim = self.own.get_action(state), self.simulation(state)
            goal = sim.step({"yellow": action, "blue": self.rival.get_action(state)})
            self.foreseen = None if goal else sim.state()
            return action

    result = run_match("bots:chaser", Seer, 1, game="soccer")
    assert result.stats["yellow"].errors == 0 and Seer.checked >= 299 - sum(result.score.values())


@pytest.mark.parametrize("side", ["blue", "yellow"])
def test_a_rollout_is_its_plans_played_one_step_at_a_time(soccer, side):
    from astorids_gym.games.soccer import Config, Simulation

    sim, rival_side = Simulation(seed=2), "blue" if side == "yellow" else "yellow"
    before, rival = sim.state(), make_agent("bots", "soccer")
    rival.prepare_to_play_as(rival_side, soccer.messages.write_params(Config()))
    plans = np.random.default_rng(0).uniform(-0.5, 0.5, (70, 1, 6)).repeat(37, axis=1).astype(np.float32)
    outcomes = sim.rollout(side, plans)
    assert sim.state() == before and set(outcomes.goal) >= {0, -1}
    for at in (0, 69, outcomes.goal.argmin()):
        played, goal = sim.copy(), 0
        for wheels in plans[at]:
            if not goal:
                goal = played.step({side: {"wheels": wheels}, rival_side: rival.get_action(played.state())})
        assert (outcomes.goal[at], outcomes.steps[at]) == (
            goal if side == "blue" else -goal,
            played.state()["step"],
        )
        assert outcomes.ball[at].tolist() == [played.ball.x, played.ball.y, played.ball.vx, played.ball.vy]
        assert outcomes.robots[at].tolist() == [[robot.x, robot.y, robot.heading] for robot in played.robots]


def test_a_forward_model_ends_with_the_clock(position):
    sim = position({"x": 0.7, "vx": 1}, max_steps=1)
    assert (sim.over, sim.winner) == (False, None)
    assert (sim.step({}), sim.step({}), sim.over, sim.winner) == (1, 0, True, "blue")


@pytest.mark.parametrize(
    ("message", "wheels", "reason"),
    [
        ({"wheels": [0.5, -2, 3, 0, 1, -1]}, [0.5, -1, 1, 0, 1, -1], None),
        ({"wheels": np.full(6, 0.25, np.float32)}, [0.25] * 6, None),
        ({"debug": []}, [0] * 6, None),
        ({"wheels": [1, "fast", 1, 1, 1, 1]}, [1, 0, 1, 1, 1, 1], "wheel 1 must be a finite number"),
        ({"wheels": [[1, 1]] * 3}, [0] * 6, "one list of 6 numbers"),
        ({"wheels": np.array(1.0)}, [0] * 6, "one list of 6 numbers"),
        ({"wheel": [1] * 6}, [0] * 6, 'an object with "wheels"'),
    ],
)
def test_actions_are_limited_or_rejected_with_a_reason(soccer, message, wheels, reason):
    action = np.zeros((3, 2))
    rejections = soccer.messages.read_action(message, 0, action)
    assert action.ravel().tolist() == wheels
    assert [reason in rejection for rejection in rejections] == [True] * bool(reason)


def test_a_new_entry_passes_its_check_and_joins_a_league(astorids, tmp_path):
    astorids("new", "mine", "--game", "soccer")
    assert '"/platform[soccer]"' in (tmp_path / "mine" / "Dockerfile").read_text()
    assert "pass  The ball exactly" in astorids(
        "check", "mine/my_agent.py", "--game", "soccer", "--set", "decision_ms=2000"
    )
    entries = "mine=mine/my_agent.py", "stationary", "--game", "soccer", "--turn-based", "--workers", 1
    astorids("league", *entries, "--games-per-pair", 2, "--results", "results.jsonl")
    results = [json.loads(line) for line in (tmp_path / "results.jsonl").read_text().splitlines()]
    assert [(result["winner"], result["names"][result["winner"]]) for result in results] in (
        [("blue", "mine"), ("yellow", "mine")],
        [("yellow", "mine"), ("blue", "mine")],
    )


def run_python(code, **env):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | env)


def test_without_jax_the_other_games_play_and_soccer_names_the_install_command():
    code = """
import sys
sys.modules["jax"] = None
from astorids_gym.cli import main
from astorids_gym.competition import run_match
run_match("bots", "champion", overrides={"battle_seconds": 1})
run_match("bots", "L2", game="sumo")
sys.argv[1:] = "match bots bots --game soccer".split()
main()
"""
    ended = run_python(code)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr and '[soccer]"' in ended.stderr


def test_programs_are_kept_between_runs_and_another_processor_plays_the_same_bits(tmp_path):
    from astorids_gym.games.soccer import Simulation

    code = """
from astorids_gym.games.soccer import Simulation
print(Simulation(seed=1).rollout("blue", [[[1, 0.9] * 3] * 16], "bots:chaser").robots.tolist())
"""
    # Without its fused multiply-add, and with JAX's default floats twice as wide.
    env = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "XLA_FLAGS": "--xla_cpu_max_isa=AVX"}
    env |= {"JAX_LOG_COMPILES": "1", "JAX_ENABLE_X64": "1"}
    first, second = run_python(code, **env), run_python(code, **env)
    here = Simulation(seed=1).rollout("blue", [[[1, 0.9] * 3] * 16], "bots:chaser").robots.tolist()
    assert first.stdout == second.stdout == f"{here}\n", first.stderr[-2000:]
    assert "cache hit for 'jit__play'" in second.stderr and "cache hit" not in first.stderr
