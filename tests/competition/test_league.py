"""`astorids league`, as an organiser runs it."""

import json
import os
import signal
import sys
import time

import pytest

from astorids_gym.competition.agents.specs import parse_entry

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
FILES = ("--results", "r.jsonl", "--leaderboard", "board.md")
QUICK = (*FILES, "--turn-based", "--set", "battle_seconds=8", "--workers", 1)
LONG = ("bots", "random", "idle", *FILES, "--games-per-pair", 100, "--workers", 2)


@pytest.fixture
def results(tmp_path):
    return lambda: [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]


@pytest.fixture
def board(tmp_path):
    return lambda: (tmp_path / "board.md").read_text(encoding="utf-8")


def identities(results):
    return [(*result["names"].values(), result["round"]) for result in results]


def wait_for_lines(path, count):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_bytes().count(b"\n") >= count):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_only_missing_matches_are_played(astorids, results, board):
    assert "Played 4 matches" in astorids("league", "bots", "random", *QUICK)
    first, page = results(), board()
    assert first[0]["seed"] == first[1]["seed"] != first[2]["seed"] == first[3]["seed"]
    assert first[0]["names"]["blue"] == first[1]["names"]["red"]
    assert {"winner", "score", "kills", "points", "eliminated", "steps", "realtime", "wall_seconds"} < set(
        first[0]
    )
    assert "| 1 | bots | " in page and "Head to head" in page

    output = astorids("league", "random", "bots", *QUICK, "--seed", 9)
    assert "Reusing 4 stored matches" in output and "Played 0" in output
    assert board() == page

    astorids("league", "bots", "idle", "random", *QUICK)
    assert results()[:4] == first
    assert [("idle" in result["names"].values()) for result in results()[4:]] == [True] * 8


def test_workers_and_list_order_change_no_result(astorids, board, tmp_path):
    astorids("league", "bots", "bots:zone", "random", *QUICK)
    alone = board()
    (tmp_path / "r.jsonl").unlink()
    astorids("league", "random", "bots:zone", "bots", *QUICK, "--workers", 2)
    assert board() == alone


def test_a_changed_agent_or_a_rerun_replays_only_its_own_matches(astorids, agent_file, results, board):
    league = ("league", "bots", "idle", f"mine={agent_file()}", *QUICK, "--games-per-pair", 2)
    astorids(*league)
    agent_file('return {"ships": [ship_command(self.ship_ids[0], fire=True)]}')
    assert "Played 4" in astorids(*league)
    assert "Played 4" in astorids(*league, "--rerun", "idle")
    assert len(results()) == 6 + 4 + 1 + 4
    assert "3 entries, 6 matches" in board()


def test_other_terms_are_another_league(astorids, board):
    astorids("league", "bots", "idle", *QUICK)
    assert "Played 4" in astorids("league", "bots", "idle", *QUICK, "--fixed")
    assert "2 entries, 4 matches" in board()
    assert "Played 0" in astorids("league", "bots", "idle", *QUICK, "--set", "Battle_Seconds=8.0")


def test_a_half_written_line_is_moved_aside_and_its_match_keeps_its_seed(astorids, results, tmp_path):
    astorids("league", "bots", "idle", *QUICK)
    whole, path = results(), tmp_path / "r.jsonl"
    path.write_bytes(path.read_bytes()[:-200])
    output = astorids("league", "bots", "idle", *QUICK, "--seed", 5)
    assert "half written" in output and "Played 1 " in output
    assert [result["seed"] for result in results()] == [result["seed"] for result in whole]
    assert (tmp_path / "r.jsonl.torn").read_text().startswith('{"format":1')


def test_a_results_file_survives_an_editor(astorids, results, board, tmp_path):
    astorids("league", "bots", "idle", *QUICK)
    lines, page = (tmp_path / "r.jsonl").read_bytes().splitlines(), board()
    (tmp_path / "r.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join([*lines, lines[0]]))
    assert "Played 0" in astorids("league", "bots", "idle", *QUICK)
    assert board() == page


@pytest.mark.parametrize("damage", [b'{"format":1,"names":', b"[]", b'{"format":2}', b'{"format":1}'])
def test_a_damaged_line_is_named_and_nothing_is_touched(astorids, tmp_path, damage):
    content = b'{"format":1,"discard":"x"}\n' + damage + b'\n{"form'
    (tmp_path / "r.jsonl").write_bytes(content)
    assert "r.jsonl, line 2" in astorids.refuses("league", "bots", "idle", *QUICK)
    assert (tmp_path / "r.jsonl").read_bytes() == content


@posix_only
def test_killing_a_league_loses_and_doubles_nothing(astorids, results, tmp_path):
    for lines, kill, code in [(5, signal.SIGKILL, -9), (60, signal.SIGINT, 130), (120, signal.SIGTERM, 130)]:
        league = astorids.start("league", *LONG, start_new_session=True)
        wait_for_lines(tmp_path / "r.jsonl", lines)
        os.killpg(league.pid, kill)
        assert "Traceback" not in league.communicate(timeout=60)[0]
        assert league.returncode == code
    saved = results()
    astorids("league", *LONG)
    assert results()[: len(saved)] == saved
    assert len(results()) == len(set(identities(results()))) == 300


def test_a_second_league_on_the_same_file_is_refused(astorids, agent_file, tmp_path):
    agent = agent_file('open("playing", "a").write("\\n"); time.sleep(50)')
    first = astorids.start("league", agent, "idle", *QUICK)
    wait_for_lines(tmp_path / "playing", 1)
    assert "Another league" in astorids.refuses("league", "bots", "idle", *QUICK)
    first.kill()


def test_a_time_limit_stops_between_seeds(astorids, results, board):
    astorids("league", *LONG, "--games-per-pair", 10_000, "--time-limit", "6s")
    played = set(identities(results()))
    assert played == {(red, blue, round) for blue, red, round in played}
    assert "Provisional" in board()


def test_misbehaving_agents_alone_pay_and_the_league_goes_on(astorids, agent_file, results, board):
    entries = {
        "raiser": agent_file("raise KeyError('@someone | <b>')", "raiser.py"),
        "quitter": agent_file("print('```last words'); os._exit(3)", "quitter.py"),
        "broken": agent_file(name="broken.py", top="import no_such_module"),
    }
    output = astorids(
        "league", "idle", *(f"{n}={path}" for n, path in entries.items()), *QUICK, "--games-per-pair", 2
    )
    assert "Set aside: broken failed to start" in output and "no_such_module" in output
    assert len(results()) == 6
    for result in results():
        for side, name in result["names"].items():
            stats = result["stats"][side]
            assert bool(stats["forfeit"]) == (name == "quitter")
            assert not stats["errors"] or name == "raiser"
    assert "`first error: KeyError: '@someone ¦ <b>'`" in board()
    assert "````text\n```last words\n````" in board()
    assert "set aside, failed to start" in board()


def test_reusing_a_servers_results_names_rerun(astorids, serve, results):
    from astorids_gym.competition import make_agent

    league = ("league", "idle", f"remote={serve(lambda: make_agent('bots'))}?token=secret", *QUICK)
    astorids(*league)
    assert "--rerun remote" in astorids(*league)
    assert "secret" not in json.dumps(results())


def test_an_entries_file_with_comments_and_authors(astorids, board, tmp_path):
    entries = {"_note": "house entries", "a|b": "bots", "_x": {"spec": "idle", "author": 7}}
    (tmp_path / "e.json").write_text(json.dumps(entries, indent=1), encoding="utf-8-sig", newline="\r\n")
    astorids("league", "--entries-file", "e.json", *QUICK)
    assert "| `a¦b` |" in board() and "| `_x` |" in board()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": "bots",\n}', "line 2"),
        ('["bots"]', "one object"),
        ('{"a": "bots", "a": "idle"}', "two entries named 'a'"),
        ('{"a": 1, "b": "idle"}', "'a' must be a spec"),
        ('{"a": "bots:snipper", "b": "idle"}', "bots:sniper"),
    ],
)
def test_a_broken_entries_file(astorids, tmp_path, text, cause):
    (tmp_path / "e.json").write_text(text)
    assert cause in astorids.refuses("league", "--entries-file", "e.json")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["bots", "idle", "--games-per-pair", 3], "Try 2 or 4"),
        (["a=bots", "a=idle"], "Two entries are named 'a'"),
        (["bots"], "needs 2"),
        (["bots", "idle", "--rerun", "idel"], "Did you mean idle"),
        (["bots", "agent.py:Mien"], "Did you mean Mine"),
        (["bots", "idle", "--results", "x", "--leaderboard", "x"], "overwrite"),
        (["--entries-file", "absent.json"], "absent.json"),
    ],
)
def test_bad_arguments_stop_before_anything_plays(astorids, agent_file, tmp_path, words, cause):
    agent_file()
    assert cause in astorids.refuses("league", *words)
    assert not any(path.stat().st_size for path in tmp_path.rglob("*.jsonl"))


def test_a_python_agents_version_follows_the_local_modules_that_it_imports(agent_file, tmp_path):
    agent = agent_file(top="from tactics.aim import lead")
    (tmp_path / "tactics").mkdir()
    files = {
        "tactics/aim.py": "from . import tuning\nlead = 1\n",
        "tactics/tuning.py": "x = 1\n",
        "other.py": "",
    }

    def version(name, text):
        for each, content in (files | {name: text}).items():
            (tmp_path / each).write_bytes(content.encode())
        return parse_entry(agent, "astorids").version

    assert (
        version("other.py", "") == version("other.py", "x = 2") == version("tactics/tuning.py", "x = 1\r\n")
    )
    assert version("other.py", "") != version("tactics/tuning.py", "x = 2\n")
