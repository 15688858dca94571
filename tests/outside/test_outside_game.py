"""A game from another package needs one entry point, and no change here."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def installed(tmp_path):
    """The environment of a user who has installed a package that holds `tug.py`."""
    info = tmp_path / "packages" / "tug-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tug\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[astorids_gym.games]\ntug = tug:Tug\n")
    shutil.copy(Path(__file__).with_name("tug.py"), info.parent)
    return {"PYTHONPATH": str(info.parent)}


def test_it_plays_a_league_with_a_python_agent_and_replays(astorids, installed, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from astorids_gym.core.agent import Agent\n"
        "class Mine(Agent):\n"
        "    def get_action(self, state):\n"
        "        return {'effort': 0.7}\n"
    )
    specs = ("idle", "bots:eager", "mine.py", "bots:patient")
    options = ("--game", "tug", "--turn-based", "--workers", 1, "--replays", "replays")
    astorids("league", *specs, *options, env=installed)

    league = tmp_path / "runs" / "league"
    results = [json.loads(line) for line in (league / "results.jsonl").read_text().splitlines()]
    wins = [sum(result["names"][result["winner"]] == spec for result in results) for spec in specs]
    assert wins == [0, 4, 8, 12]
    board = (league / "leaderboard.md").read_text()
    assert sorted(specs, key=board.index) == list(reversed(specs))
    assert len(list((tmp_path / "replays").rglob("*.replay"))) == 24


def test_without_a_learning_contract_it_cannot_be_trained(astorids, installed):
    assert "no observations" in astorids.refuses("train", "es", "--game", "tug", env=installed)
