import json
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

from astorids_gym.core.model import Model
from astorids_gym.training.options import Options

SMALL = {"arenas": "4", "matches": "16", "rollout": "32", "minibatches": "4", "evaluation_matches": "2"}
BLOCK = 4 * 16 * 3 * 32 * 3  # robots' samples in three generations, which hold three matches of 30 steps


@pytest.fixture
def train(needs):
    needs(find_spec("optax"), "the train extra")
    from astorids_gym.training.ppo import train

    return train


def test_the_default_networks_have_the_published_size(train, soccer):
    import jax

    from astorids_gym.envs.arena import Task
    from astorids_gym.training.ppo import make_learner

    learner = make_learner(Task.of(soccer, {}, True, None, True, {}), Options.tuned({}, game="soccer"))
    assert (
        sum(array.size for array in jax.tree.leaves(learner.begin(np.random.default_rng(0)).parameters))
        == 14_797
    )


def test_the_command_learns_to_push_the_ball_and_reports_compile_and_run_time_apart(
    train, astorids, tmp_path
):
    tuning = SMALL | {"learning_rate": "0.002"}
    flags = [word for name, value in tuning.items() for word in ("--tune", f"{name}={value}")]
    output = astorids(
        "train",
        "ppo",
        "--game",
        "soccer",
        "--samples",
        "400k",
        "--set",
        "max_steps=30",
        "--reward",
        "ball=3",
        *flags,
    )
    assert "Compiled in" in output and "The compiled program ran for" in output and "--game soccer" in output
    rewards = [
        json.loads(line)["reward"] for line in (tmp_path / "runs/ppo/metrics.jsonl").read_text().splitlines()
    ]
    assert np.mean(rewards[-5:]) > 0.03 > 10 * np.mean(rewards[:2])


def test_self_play_resumes_exactly_as_an_unbroken_run_goes_on(train, soccer, tmp_path):
    tuning = SMALL | {"self_play": "0.5", "snapshot_every": BLOCK, "evaluate_every": 3 * BLOCK, "repeat": 1}
    options = Options.tuned(
        tuning,
        game="soccer",
        per_seat=True,
        samples=5 * BLOCK,
        opponents=["champion"],
        overrides={"max_steps": 30, "placement": "random"},
    )
    unbroken = list(train(options, tmp_path / "unbroken"))
    stopped = train(options, tmp_path / "broken")
    list(islice(stopped, 4))
    stopped.close()
    resumed = list(train(options, tmp_path / "broken"))
    assert [row["samples"] for row in resumed] == [4 * BLOCK, 5 * BLOCK]
    assert resumed[-1]["reward"] == unbroken[-1]["reward"]
    first, second = (
        Model.load(tmp_path / run / "latest.npz", soccer).policy(soccer) for run in ("unbroken", "broken")
    )
    assert first.version == second.version
    pool = json.loads(bytes(np.load(tmp_path / "broken" / "checkpoint.npz")["ledger"]))["pool"]
    assert pool["bots"]["champion"] < 0.49 and set(pool["snapshots"].values()) != {0.5}
