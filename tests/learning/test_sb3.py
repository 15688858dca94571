"""Stable-Baselines3 models as agents, and the example that trains one."""

import runpy
import sys
from importlib.util import find_spec

import gymnasium
import pytest

from astorids_gym.competition import make_agent, run_match
from astorids_gym.core.errors import UsageError


@pytest.fixture(autouse=True)
def sb3(needs):
    needs(find_spec("stable_baselines3"), "the sb3 extra")


def assert_plays(spec):
    stats = run_match("bots", str(spec), overrides={"battle_seconds": 1}).stats["red"]
    assert (stats.actions, stats.errors, stats.rejected) == (30, 0, 0)


def test_the_example_logs_and_saves_a_model_that_plays(repository, tmp_path, monkeypatch, mlflow_store):
    out = tmp_path / "mine.zip"
    monkeypatch.setattr(sys, "argv", ["", "--samples", "1", "--out", str(out), "--mlflow", mlflow_store.uri])
    runpy.run_path(str(repository / "examples" / "train_sb3.py"))
    assert mlflow_store.runs()[0].data.metrics["time/total_timesteps"] == 64 * 5 * 64
    assert_plays(out)


@pytest.mark.parametrize(("algorithm", "continuous"), [("PPO", False), ("SAC", True)])
def test_a_model_of_the_whole_team_plays(tmp_path, algorithm, continuous):
    import stable_baselines3

    env = gymnasium.make("Astorids-v0", continuous=continuous)
    options = {"buffer_size": 10} if algorithm == "SAC" else {}
    getattr(stable_baselines3, algorithm)("MlpPolicy", env, **options).save(tmp_path / "team.zip")
    assert_plays(tmp_path / "team.zip")


def test_a_foreign_or_damaged_zip_is_refused_by_name(tmp_path):
    from stable_baselines3 import PPO

    path = tmp_path / "pole.zip"
    PPO("MlpPolicy", "CartPole-v1").save(path)
    with pytest.raises(UsageError, match=r"pole\.zip was trained on an unknown environment"):
        make_agent(str(path))
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(UsageError, match=r"pole\.zip is damaged"):
        make_agent(str(path))
