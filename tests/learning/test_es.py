import csv
import json
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

from astorids_gym.core.curriculum import Stage
from astorids_gym.core.duel import duel, scores, winners
from astorids_gym.core.errors import UsageError
from astorids_gym.core.model import Header, Model
from astorids_gym.core.network import Network
from astorids_gym.core.registry import load_game
from astorids_gym.envs.arena import Task
from astorids_gym.training.es import strategy, trials
from astorids_gym.training.es.crowd import Crowd, unflatten
from astorids_gym.training.es.options import QUICK, Options
from astorids_gym.training.es.train import train
from astorids_gym.training.es.trials import Scenario, Trials, play_trials

SUMO = load_game("sumo")
NETWORK = Network(16, (32, 32), 2, "tanh")
TINY = QUICK | {"generations": 4, "population": 6, "scenarios": 4, "exam_every": 2, "exam_matches": 2}


def vectors(count, scale=0.3):
    return np.random.default_rng(0).normal(0, scale, (count, 1666))


def test_a_crowd_acts_as_each_of_its_networks_would_alone():
    members, matches = vectors(3, scale=0.6), np.array([[0, 3], [1, 4], [5, 2]])
    seen = np.random.default_rng(1).normal(size=(6, 1, 16)).astype(np.float32)
    crowd, actions = Crowd(NETWORK, members, matches), np.zeros((6, 1, 2))
    crowd.drop(np.array([True, True, False, False, True, False]))
    crowd.act(seen, actions)
    for match, member in {3: 0, 5: 2, 2: 2}.items():
        alone = np.tanh(NETWORK.forward(np, unflatten(NETWORK, members[member]), seen[match]))
        assert actions[match] == pytest.approx(alone, abs=2e-3)
    assert not actions[[1, 4]].any()


def test_every_member_plays_the_same_scenarios_as_it_would_in_a_duel():
    *members, rival = vectors(5)
    task, seeds = Task.of(SUMO, {}, True, None, False, {}), range(24)
    opponents = ["bots:wanderer", rival, "bots:dodger"] * 8
    scenarios = list(map(Scenario, task.settings(seeds), seeds, opponents))
    with ThreadPoolExecutor(2) as threads:
        found = play_trials(task, NETWORK, np.array([*members, members[0]]), scenarios, threads)
    assert (found.steps[0] == found.steps[-1]).all()

    def policy(vector):
        return Model(Header("sumo", 1, NETWORK, True), unflatten(NETWORK, vector)).policy(SUMO)

    for at, opponent in enumerate([SUMO.bots["bots:wanderer"], policy(rival), SUMO.bots["bots:dodger"]]):
        own = seeds[at::3]
        duels = [scores(winners(SUMO, (policy(m), opponent), task.settings(own), own), 0) for m in members]
        assert (found.scores[:-1, at::3] == duels).mean() > 0.9  # a last digit can tip a long match


def test_what_a_match_is_worth():
    stage = Stage(name="a", generations=1, opponents=("b",), shaping=0.4, shaping_lasts=0.5, tie_penalty=0.25)
    played = Trials(np.array([1, 0, 0.5, 0.5]), np.array([60, 120, 240, 240]), np.array([9, 9, -0.5, 3]))
    assert strategy.match_values(played, stage, 0.25, 240) == pytest.approx([1.15, -1.1, -0.35, -0.05])
    assert strategy.match_values(played, stage, 0.9, 240) == pytest.approx([1, -1, -0.25, -0.25])


def test_the_gradient_comes_from_the_order_of_antithetic_pairs():
    noise = np.eye(2)
    assert strategy.population(np.ones(2), noise, 0.5).tolist() == [[1.5, 1], [0.5, 1], [1, 1.5], [1, 0.5]]
    for fitness in ([4, 1, 2, 3], [1e9, -7, 0, 0.1]):
        assert strategy.gradient(np.array(fitness), noise, 0.5) == pytest.approx([1 / 2, -1 / 6])


def test_it_learns_to_beat_the_charger(tmp_path):
    def score(name):
        policy = Model.load(tmp_path / name, SUMO).policy(SUMO)
        return duel(SUMO, policy, SUMO.bots["L1"], [SUMO.settings(0, True, {})] * 200, range(200)).mean()

    run = train(
        Options.of(SUMO, 0, {"population": 48, "scenarios": 8, "exam_every": 1, "exam_matches": 1}), tmp_path
    )
    next(run)
    untrained = score("latest.npz")
    *_, last = islice(run, 59)
    run.close()
    assert last["stage"] == "L2"
    assert untrained < 0.5 and score("latest.npz") > 0.65


def outcome(folder):
    rows = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    models = [Model.load(folder / f"{name}.npz", SUMO) for name in ("L2", "L3", "L4", "latest")]
    return [model.policy(SUMO).version for model in models], [row["fitness"] for row in rows]


def test_one_seed_gives_one_result_whatever_the_threads_and_the_stops(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "BATCH_MATCHES", 8)
    options = Options.of(SUMO, 3, TINY | {"self_play": 0.7})
    assert len(list(train(options, tmp_path / "whole", threads=1))) == 12
    for generations, first in ((3, 1), (2, 3), (5, 5), (None, 9)):
        run = train(options, tmp_path / "stopped", threads=3)
        assert list(islice(run, generations))[0]["generation"] == first  # noqa: RUF015
        run.close()
    assert outcome(tmp_path / "stopped") == outcome(tmp_path / "whole")
    with pytest.raises(UsageError, match="seed was 3 and is now 4"):
        next(train(Options.of(SUMO, 4, TINY | {"self_play": 0.7}), tmp_path / "whole"))


def test_a_stage_is_taken_again_until_it_passes_or_runs_out_of_retakes(tmp_path):
    changes = {"generations": 1, "exam_matches": 20, "retakes": 2, "pass_mark": 0, "l3.pass_mark": 1}
    rows = train(Options.of(SUMO, 0, TINY | changes), tmp_path)
    assert [row["stage"] for row in rows] == ["L2", "L3", "L3", "L3", "L4"]


def test_a_game_without_a_curriculum_trains_too(tmp_path):
    game = load_game("astorids")
    *_, last = train(Options.of(game, 0, TINY | {"self_play": 0.5}, {"battle_seconds": 1}), tmp_path)
    assert list(last["win_rates"]) == list(game.learning.examiners)
    assert Model.load(tmp_path / "best.npz", game).header.repeat == game.learning.repeat


def test_options_are_read_as_typed():
    changes = {"sigma": "0.2", "l4.opponents": "l1, l3@ICY", "l2.rewards": "ground:2", "l2.fixed": "false"}
    l2, l3, l4 = Options.of(SUMO, 0, changes).stages
    assert (l3.sigma, l4.opponents, l2.rewards, l2.fixed, l3.fixed) == (
        0.2,
        ("L1", "L3@icy"),
        {"ground": 2},
        False,
        True,
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sigmaa": 1}, "Did you mean sigma"),
        ({"l9.sigma": 1}, "Unknown stage"),
        ({"population": "7"}, "multiple of 2"),
        ({"sigma": "nan"}, "sigma cannot be"),
        ({"l2.opponents": "l3"}, "Unknown opponent"),
        ({"l4.opponents": "l3@wet"}, "Unknown condition"),
        ({"rewards": "kills:1"}, "Unknown reward"),
    ],
)
def test_bad_options_are_refused(changes, cause):
    with pytest.raises(UsageError, match=cause):
        Options.of(SUMO, 0, changes)


def test_the_commands_train_without_jax_and_report(astorids, tmp_path, needs):
    needs(find_spec("matplotlib"), "the plots extra")
    (tmp_path / "jax.py").write_text("raise ImportError('evolution strategies must not need JAX')")
    output = astorids("train", "es", "--game", "sumo", "--quick", env={"PYTHONPATH": str(tmp_path)})
    advice = output.rpartition("astorids ")[2].split()
    assert "against Dodger" in astorids(*advice, "--matches", 4)

    report = tmp_path / "runs" / "report"
    cells = list(csv.DictReader((report / "counts.csv").read_text().splitlines()))
    assert len(cells) == 6 * 6 + 3 * 3 * 5
    assert {int(cell["wins"]) + int(cell["losses"]) + int(cell["ties"]) for cell in cells} == {4}
    assert next(c for c in cells if (c["player"], c["column"]) == ("L1", "L0"))["losses"] == "0"
    for name in ("round-robin", "robustness", "training"):
        assert (report / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert "Cannot read the model" in astorids.refuses("train", "report", "nowhere", "--game", "sumo")
