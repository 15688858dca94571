"""Shards, forecasts, spreadsheets, and a page that stays small."""

import csv
import itertools
import json
import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from astorids_gym.cli import app
from astorids_gym.competition import run_match
from astorids_gym.competition.agents.entry import EntryFailure
from astorids_gym.competition.agents.specs import make_entry
from astorids_gym.competition.league.backlog import Backlog
from astorids_gym.competition.league.forecast import forecast
from astorids_gym.competition.league.leaderboard import leaderboard_page, standings
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.merging import news_in
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.results import Discard
from astorids_gym.competition.league.schedule import Bout, Shard, count_missing, missing_bouts
from astorids_gym.competition.league.spreadsheet import standings_csv
from astorids_gym.core.errors import UsageError

QUICK = ("--turn-based", "--set", "battle_seconds=2", "--workers", 1, "--games-per-pair", 20)


@pytest.fixture(scope="module")
def template():
    return run_match("idle", "idle", realtime=True, overrides={"battle_seconds": 1, "decision_ms": 1000})


@pytest.fixture
def made_up(template, tmp_path):
    """A league of idle bots under these names, and a maker of its results."""

    def league(names, rounds=1, file="r.jsonl", **specs):
        entries = [make_entry(specs.get(name, "idle"), template.game, name) for name in names]
        return League(template.terms, entries, tmp_path / file, rounds)

    def result(blue, red, round=0, **fields):
        return replace(template, names={"blue": blue, "red": red}, round=round, **fields)

    return league, result


@given(of=st.integers(1, 7), rounds=st.integers(1, 40), played=st.sets(st.integers(0, 45)))
def test_shards_are_disjoint_cover_everything_and_agree_whenever_they_start(made_up, of, rounds, played):
    make, result = made_up
    early, late = make("abc", rounds), make("dcba", rounds)
    for round in played:
        late.ledger.add(result("b", "a", round))

    def bouts(league, shard, seed):
        found = list(missing_bouts(league.ledger, league.pairs, rounds, seed, shard))
        counts = Counter(tuple(sorted(names)) for bout in found for names in bout.seatings)
        assert counts == count_missing(league.ledger, league.pairs, rounds, shard)
        return [(bout.round, *sorted(bout.names)) for bout in found if "d" not in bout.names]

    shards = [Shard(number, of) for number in range(1, of + 1)]
    parts = [bouts(early, shard, seed=1) for shard in shards]
    assert sorted(itertools.chain(*parts)) == bouts(early, Shard(), seed=1)
    assert parts == [bouts(late, shard, seed=2) for shard in shards]


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "1/0", "a/b", "1/257", "-1/2", ""])
def test_a_wrong_shard(text):
    with pytest.raises(UsageError, match="I from 1 to N"):
        Shard.parse(text)


def test_merged_shards_equal_the_whole_league(astorids, tmp_path):
    league = ("league", "bots", "random", *QUICK)
    astorids(*league, "--results", "whole.jsonl", "--csv", "whole.csv")
    for number in (1, 2):
        assert "Played 10 " in astorids(*league, "--shard", f"{number}/2", "--results", f"{number}.jsonl")
    files = ("--merge", "1.jsonl", "--merge", "2.jsonl", "--merge", "1.jsonl", "--results", "all.jsonl")
    assert "Played 0 " in astorids(*league, *files, "--csv", "all.csv")
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 20

    def sheet(name):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return [row | {"decision_ms": None} for row in csv.DictReader(file)]

    assert sheet("all.csv") == sheet("whole.csv") and sheet("all.csv")[0]["matches"] == "20"


def test_a_merge_revives_no_discarded_result_and_splits_no_seed(made_up):
    make, result = made_up
    ours, theirs = make("abcd"), make("abcd", file="other.jsonl")
    for record in [result("a", "b"), result("c", "d"), result("b", "c"), Discard(discard="d")]:
        theirs.record(record)
    theirs.record(result("b", "d", seed=1))
    ours.record(Discard(discard="a"))
    ours.record(result("d", "b", seed=2))
    assert [each.names for each in news_in([theirs.file.path], ours, Progress())] == [result("b", "c").names]


def test_a_dry_run_changes_and_builds_nothing(astorids, agent_file, tiny_entry, template, tmp_path):
    agent, folder = agent_file(top="open('loaded', 'w')"), tiny_entry()
    stored = replace(template, names={"blue": "a", "red": "b"}, overrides={}, wall_seconds=59.4)
    (tmp_path / "r.jsonl").write_text(json.dumps(stored.to_dict()) + '\n{"form')
    league = ("league", "a=idle", "b=idle", agent, f"docker:{folder}", "--results", "r.jsonl", "--dry-run")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before, options = files(), ("--games-per-pair", 100, "--workers", 2, "--csv", "out/s.csv")
    output = astorids(*league, *options, "--rerun", "a", env={"PATH": ""})
    assert "600 matches are left" in output and "about 4.13 hours" in output
    assert files() == before


def test_the_forecast_goes_at_the_stored_pace_and_takes_a_new_agent_to_be_slow(made_up):
    make, result = made_up
    league = make("abc", rounds=60, c="ws://127.0.0.1:1")
    league.ledger.add(result("a", "b", wall_seconds=12))
    ahead = forecast(league, workers=2)
    assert ahead.left.total() == 359
    assert ahead.hours == pytest.approx((119 * 12 + 240 * 30) / 2 / 3600)


def test_a_spreadsheet_gets_names_as_text_and_figures_as_numbers(made_up):
    make, result = made_up
    risky = [
        "=1+1",
        "+1",
        "-x",
        "@SUM(1)",
        "007",
        "1e5",
        "3-4",
        "Mar-1",
        "sept2",
        "TRUE",
        "\uff1d1",
        "'a",
        "#N/A",
    ]
    plain = ["bots:ace", "Ünï 船", 'a,"b";=c', "marvin", "v2"]
    league = make(risky + plain)
    league.ledger.add(result("v2", "007", winner="red", score={"blue": 1.0, "red": 3.5}))
    text = standings_csv(standings(league))
    assert text.startswith('\ufeff"agent",')
    rows = {row["agent"]: row for row in csv.DictReader(text[1:].splitlines(), quoting=csv.QUOTE_NONNUMERIC)}
    assert rows.keys() == {f"'{name}" for name in risky} | set(plain)
    assert rows["v2"].items() > {"rank": 2, "losses": 1, "margin": -2.5, "provisional": 1}.items()
    assert rows["'007"]["mu"] == pytest.approx(29.3958) and rows["marvin"]["win_rate"] == ""


@pytest.mark.parametrize(("entries", "name", "all_shown"), [(100, "entry-", True), (400, "🚀" * 190, False)])
def test_the_leaderboard_stays_small_enough_to_render(made_up, entries, name, all_shown):
    league = made_up[0]([f"{name}{number}" for number in range(entries)])
    league.set_aside = {each: EntryFailure(each, "build", "🔥" * 400, "🔥" * 4000) for each in league.entries}
    page = leaderboard_page(league, standings(league), "Large")
    assert len(page.encode()) < 500_000 and max(line.count("|") for line in page.splitlines()) < 64
    assert ("entries do not fit" not in page) == all_shown and "among the best 60" in page


def test_a_backlog_keeps_servers_to_one_match_and_finishes_a_seed_after_its_deadline(monkeypatch):
    bouts = [Bout(0, 0, (pair, pair[::-1])) for pair in itertools.combinations("abcd", 2)]
    backlog = Backlog(bouts, time.monotonic() + 100, {"a": "server", "b": "server"})
    assert [backlog.take(), backlog.take(), backlog.take()] == [bouts[0], bouts[-1], None]
    monkeypatch.setattr(time, "monotonic", lambda: float("inf"))
    backlog.settle(bouts[-1], played=0)
    backlog.settle(bouts[0], played=1)
    backlog.settle(backlog.take(), played=0)  # its worker was lost
    assert backlog.take().seatings == (("b", "a"),) and not backlog


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--shard", "1/2", "--rerun", "idle"], "without --shard"),
        (["--merge", "absent.jsonl"], "absent.jsonl"),
        (["--csv", "x", "--results", "x"], "CSV would overwrite"),
    ],
)
def test_options_that_would_lose_results(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=cause):
        app(["league", "bots", "idle", *words])
