"""`astorids match` and `astorids evaluate`."""

import json
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest

SHORT = ("--set", "battle_seconds=1")


def test_the_starter_entry_plays_cleanly(astorids, repository, tmp_path):
    astorids("match", "entry.my_agent:MyAgent", "random", "--json", tmp_path / "m.json", cwd=repository)
    result = json.loads((tmp_path / "m.json").read_text())
    assert (result["winner"], result["format"], len(result["params"])) == ("blue", 1, 39)
    assert result["stats"]["blue"]["errors"] == result["stats"]["blue"]["rejected"] == 0


@pytest.mark.parametrize("command", ["match", "league"])
def test_an_agent_of_another_game_is_refused(astorids, repository, command):
    message = astorids.refuses(command, repository / "entry" / "sumo_agent.py", "bots")
    assert "a Player of sumo, not of astorids. Use --game sumo" in message


def test_the_version_and_whole_summaries_are_shown(astorids):
    assert astorids("--version") == f"astorids-gym {version('astorids-gym')}\n"
    assert "...\n" not in astorids("--help").partition("Commands:")[2]


@pytest.mark.parametrize("mode", [[], ["--realtime", "--set", "decision_ms=5000"]])
def test_prints_the_first_traceback_and_the_first_rejection_are_shown(astorids, agent_file, mode):
    agent = agent_file("""
        if state["tick"] == 0:
            print("hello [bold]")
            return {"ships": [ship_command(99)]}
        return 1 / 0
    """)
    output = astorids("match", agent, "idle", *SHORT, *mode)
    assert "hello [bold]" in output and "id 99 is not one of this team's ships" in output
    assert output.count("Traceback") == 1 and "return 1 / 0" in output


def test_strict_stops_at_the_first_slip_and_saves_its_state(astorids, agent_file, tmp_path):
    agent = agent_file('return {"ships": [] if state["tick"] < 20 else None}')
    assert "Stopped at step 10 by red" in astorids("match", "idle", agent, "--strict", code=1)
    (saved,) = (json.loads(path.read_text()) for path in (tmp_path / "runs" / "strict").iterdir())
    assert (saved["player"], saved["state"]["tick"], saved["action"]) == ("red", 20, {"ships": None})


def test_two_versions_of_an_agent_each_get_their_own_helper(astorids, agent_file, tmp_path):
    for folder in ("old", "new"):
        agent_file("print(helper.NAME); return {'ships': []}", f"{folder}/agent.py", top="import helper")
        (tmp_path / folder / "helper.py").write_text(f"NAME = 'I am {folder}'")
    output = astorids("match", "old/agent.py", "new/agent.py", *SHORT)
    assert output.count("I am old") == output.count("I am new") == 30


def test_an_agent_that_does_not_import_shows_its_own_traceback(astorids, agent_file):
    output = astorids("match", agent_file(top="weights = {}['missing']"), "idle", code=1)
    assert "weights = {}['missing']" in output and "astorids_gym" not in output


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["botz", "idle"], "Did you mean bots"),
        (["bots:pinser", "idle"], "Did you mean bots:pincer"),
        (["agnet.py", "idle"], "Did you mean agent.py"),
        (["agnet:Mine", "idle"], "Did you mean agent"),
        (["agent:os", "idle"], "not a subclass of Player"),
        (["docker:.", "idle"], "Dockerfile"),
        (["ws://", "idle"], "not a WebSocket address"),
        (["bots", "idle", "--set", "battle_second=5"], "Did you mean battle_seconds"),
        (["bots", "idle", "--set", "battle_seconds=nan"], "battle_seconds cannot be"),
        (["bots", "idle", "--set", "flight"], "KEY=VALUE"),
        (["bots", "idle", "--game", "asteroids"], "Did you mean astorids"),
        (["bots", "idle", "--seed", "-1"], "A seed is"),
        (["bots", "idle", "--json", "."], "is a folder"),
    ],
)
def test_bad_input_gets_one_message(astorids, agent_file, words, cause):
    agent_file()
    assert cause in astorids.refuses("match", *words)


def test_evaluate_explains_and_its_command_replays_a_loss(astorids, tmp_path):
    words = ("--opponents", "bots", "idle", "--games", 6, "--set", "battle_seconds=20", "--out", "report.md")
    output = astorids("evaluate", "random", *words)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "| bots | 0-0-6 | 0% (0–39%) |" in report
    assert all(part in report for part in ("| Overall |", "Flight on", "enemy bullet"))
    replay = astorids(*shlex.split(output.splitlines()[-1])[1:])
    assert "Winner" in replay and "(random)" not in replay
    assert not list(tmp_path.rglob("*.jsonl"))


def test_importing_the_package_and_its_command_loads_nothing_heavy():
    code = "import sys, astorids_gym.cli, astorids_gym.competition; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "gymnasium", "docker", "jax"} & set(loaded)
