import json
import random
import signal
import sys
import time
from collections import Counter

import pytest
from msgspec.structs import replace

from astorids_gym.competition import run_match
from astorids_gym.competition.workshop.comparison import Comparison
from astorids_gym.competition.workshop.sequential import SequentialTest


def verdicts(draw_pair, runs=1000):
    """How often each verdict is reached, with pairs' scores drawn from a seeded stream."""
    stream, found = random.Random(1), Counter()
    for _ in range(runs):
        test = SequentialTest()
        while test.verdict == "undecided":
            test.add(draw_pair(stream))
        found[test.verdict] += 1 / runs
    return found


def independent(win_rate):
    return lambda stream: ((stream.random() < win_rate) + (stream.random() < win_rate)) / 2


@pytest.mark.parametrize(
    "draw_pair",
    [independent(0.5), lambda stream: stream.choice([0, 1]), lambda stream: stream.randrange(5) / 4],
    ids=["independent", "the seed decides both matches", "with draws"],
)
def test_equal_agents_are_seldom_told_apart(draw_pair):
    assert verdicts(draw_pair)["same"] >= 0.95


@pytest.mark.parametrize(("win_rate", "verdict"), [(0.65, "better"), (0.35, "worse")])
def test_a_real_difference_is_found(win_rate, verdict):
    assert verdicts(independent(win_rate))[verdict] >= 0.97


def test_the_order_in_which_results_arrive_changes_nothing():
    played, stream = run_match("idle", "idle", overrides={"battle_seconds": 0.1}), random.Random(2)
    seatings = [{"blue": "new", "red": "old"}, {"blue": "old", "red": "new"}]
    results = [replace(played, names=names, round=round) for round in range(300) for names in seatings]
    for result in results:
        result.winner = result.side_of("new" if stream.random() < 0.65 else "old")
    losses_first = sorted(results, key=lambda result: result.names[result.winner] == "new")
    reports = []
    for arrivals in (results, losses_first):
        comparison = Comparison(0.1)
        for result in arrivals:
            comparison.add(result)
        reports.append(comparison.to_dict())
    assert reports[0] == reports[1]
    assert reports[0]["verdict"] == "better"
    assert reports[0]["matches"] < len(results)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["bots", "idle"], {"verdict": "better", "matches": 22, "win_rate": 1}),
        (["bots", "bots"], {"verdict": "same", "matches": 60, "win_rate": 0.5}),
        (["idle", "bots", "--max-games", 4], {"verdict": "undecided", "matches": 4, "win_rate": 0}),
    ],
)
def test_the_command_stops_as_soon_as_it_can(astorids, tmp_path, words, expected):
    output = astorids("compare", *words, "--workers", 1, "--json", "out.json")
    assert json.loads((tmp_path / "out.json").read_text()).items() >= expected.items()
    assert f"Verdict: {expected['verdict']}." in output


@pytest.mark.skipif(sys.platform == "win32", reason="needs Ctrl-C as a signal")
def test_a_stopped_comparison_goes_on_where_it_was(astorids, agent_file, tmp_path):
    slow = agent_file("time.sleep(0.02)\nreturn {'ships': []}")
    words = ["compare", slow, "idle", "--set", "battle_seconds=0.1", "--workers", 1]
    process = astorids.start(*words)
    while not any(file.read_text().count("\n") for file in tmp_path.glob("runs/compare/*.jsonl")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    output = astorids(*words)
    assert "Reusing" in output
    assert "in 60 matches" in output


def test_an_odd_limit_is_refused(astorids):
    assert "even number" in astorids.refuses("compare", "bots", "idle", "--max-games", 7)
