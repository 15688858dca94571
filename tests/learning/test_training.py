"""PPO, its opponent pool and its run folder."""

import json
import time
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pytest

from astorids_gym.competition import run_match
from astorids_gym.core.errors import UsageError
from astorids_gym.training.options import Options
from astorids_gym.training.pool import Pool
from astorids_gym.training.run_folder import RunFolder

BATCH = 2 * 8 * 5 * 16
TINY = {
    "arenas": 2,
    "matches": 8,
    "rollout": 16,
    "minibatches": 4,
    "snapshot_every": 2 * BATCH,
    "evaluation_matches": 2,
}
TINY_FLAGS = [word for name, value in TINY.items() for word in ("--tune", f"{name}={value}")]


@pytest.fixture
def train(needs):
    needs(find_spec("jax") and find_spec("optax"), "the train extra")
    from astorids_gym.training.ppo import train

    return train


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_a_truncated_match_keeps_its_future_and_a_terminated_one_does_not(train):
    from astorids_gym.training.learner import Rollout, advantages

    def by_time(*rows):
        return np.array(rows).T

    goes_on, ends = [False] * 3, [False, True, False]
    ones = np.ones((3, 3))
    rollout = Rollout(
        None,
        None,
        None,
        2 * ones,
        ones,
        10 * ones,
        by_time(goes_on, goes_on, ends),
        by_time(goes_on, ends, ends),
    )
    # Each step's error is 1 + 0.5 * 10 - 2 = 4, or 1 - 2 with no future, and passes back at 0.5 * 0.5.
    expected = by_time([4 + 5 / 4, 5, 4], [5, 4, 4], [4 - 1 / 4, -1, 4])
    assert np.asarray(advantages(rollout, gamma=0.5, gae_lambda=0.5)) == pytest.approx(expected)


def test_snapshots_are_drawn_by_how_often_they_win():
    pool, random = Pool.of(["bots"]), np.random.default_rng(0)
    for name, score in {"beaten": 1.0, "level": 0.5, "better": 0.0}.items():
        pool.add_snapshot(name)
        pool.report(name, score, trust=1)
    drawn = Counter(pool.draw(random, snapshot_share=0.75) for _ in range(8000))
    weights = {"beaten": 0.02, "level": 0.27, "better": 1.02}
    shares = {"bots": 0.25} | {name: 0.75 * weight / 1.31 for name, weight in weights.items()}
    assert {name: count / 8000 for name, count in drawn.items()} == pytest.approx(shares, abs=0.015)


@pytest.mark.parametrize(
    "kind", [{"hidden": (64,)}, {"hidden": (16,), "continuous": True, "network": "attention"}], ids=str
)
def test_training_learns_to_earn_more(train, tmp_path, kind):
    """Five ships start in a heap, and are fined for shooting one another and for nothing else."""
    unpaid = dict.fromkeys(["kill", "death", "hit", "hit_taken", "crash", "zone", "win"], 0)
    cramped = {"width": 150, "height": 150, "ship_hp": 1000, "spawn_invuln": 0, "asteroids": False}
    options = Options(
        **TINY | kind,
        samples=60 * BATCH,
        learning_rate=0.01,
        opponents=("idle",),
        rewards=unpaid | {"friendly_fire": -1},
        overrides=cramped | {"battle_seconds": 3},
    )
    fines = [-row["reward"] for row in train(options, tmp_path)]
    assert np.mean(fines[-10:]) < np.mean(fines[:3]) / 3


def test_a_killed_run_resumes_and_leaves_a_model_that_plays(train, astorids, tmp_path):
    folder = tmp_path / "runs" / "ppo"
    command = ["train", "ppo", *TINY_FLAGS, "--tune", f"evaluate_every={4 * BATCH}", "--tune", "hidden=16"]
    command += ["--set", "battle_seconds=2"]
    process = astorids.start(*command, "--samples", "1B")
    while not (folder / "curve.png").exists() or (folder / "metrics.jsonl").read_text().count("\n") < 5:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    process.kill()
    process.wait()
    with (folder / "metrics.jsonl").open("r+") as file:
        before = [json.loads(next(file)) for _ in range(4)]
        updates = 4 + len(file.readlines()) + 2
        file.write('{"samples": 12')

    assert "best.npz" in astorids(*command, "--samples", updates * BATCH)
    assert [row["samples"] for row in metrics(folder)] == [BATCH * (1 + at) for at in range(updates)]
    assert metrics(folder)[:4] == before
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((folder / "snapshots").glob("*.npz"))) >= updates // 2
    assert run_match(str(folder / "best.npz"), "bots", overrides={"battle_seconds": 1}).steps == 30


def test_a_folder_is_kept_from_a_second_or_different_run(tmp_path):
    folder = RunFolder(tmp_path)
    with folder.claim(Options(), may_change=["samples"]):
        folder.save({}, [])
        with pytest.raises(UsageError, match="Another run"), RunFolder(tmp_path).claim(Options(), []):
            pass
    with (
        pytest.raises(UsageError, match="seed was 0 and is now 1"),
        folder.claim(Options(seed=1), ["samples"]),
    ):
        pass
    (tmp_path / "checkpoint.npz").write_bytes(b"junk")
    with pytest.raises(UsageError, match=r"checkpoint\.npz is damaged"):
        folder.resume(dict)


def test_a_resumed_run_goes_on_in_the_same_mlflow_run(mlflow_store, tmp_path):
    from astorids_gym.training.tracking import tracked

    for samples, rate in [(10, 0.25), (20, 0.75)]:
        rows = [{"samples": samples, "win_rates": {"bots:ace": rate}}]
        assert list(tracked(iter(rows), Options(seed=77), tmp_path)) == rows
    (run,) = (run for run in mlflow_store.runs() if run.data.params.get("seed") == "77")
    assert run.data.metrics == {"samples": 20, "win_rate/bots_ace": 0.75}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold_out": ("bots:hamer",)}, "Did you mean bots:hammer"),
        ({"opponents": ("bots",), "hold_out": ("bots",)}, "nobody to play"),
        ({"opponents": ("nowhere.npz",)}, "nowhere.npz"),
        ({"rewards": {"zone": "lots"}}, "zone cannot be 'lots'"),
        ({"minibatches": 10**6}, "cannot make"),
    ],
)
def test_bad_options_are_named_before_anything_is_written(train, tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        next(train(Options(**options), tmp_path / "run"))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--samples", "many"], "500k or 20M"), (["--tune", "epoch=2"], "Did you mean epochs")],
)
def test_the_command_refuses_bad_flags(astorids, words, message):
    assert message in astorids.refuses("train", "ppo", *words)
