"""The workflows' own commands, in their order, against a stand-in for GitHub."""

import json
import re

import pytest
import yaml
from markdown_it import MarkdownIt

from astorids_gym.competition import run_match
from astorids_gym.competition.league.results import ResultsFile
from astorids_gym.competition.league.segments import ROLL_BYTES
from astorids_gym.competition.submission.contest import Contest

URL = f"https://github.com/entrant/agent/commit/{'a' * 40}"
OTHER_URL = URL.replace("a" * 40, "b" * 40)
SECOND = (2, "second-account")
HOSTILE = "@everyone #1 ``` | <img src=x> ##[error]x\\n::stop-commands::x"
RESULTS = "competition/league_results.jsonl"


def prose(markdown):
    """What is left of a comment outside its code."""
    inlines = [token for token in MarkdownIt().parse(markdown) if token.type == "inline"]
    return " ".join(
        child.content for token in inlines for child in token.children if child.type != "code_inline"
    )


def test_the_whole_path_from_issue_to_leaderboard(containers, hub, tiny_entry):
    first = hub.host(tiny_entry())
    assert hub.receive(hub.event(1, "x-", first, "opened")) is None
    assert "when a maintainer adds" in hub.last_comment(1)
    report = hub.admit(*hub.evaluate(hub.event(1, "x-", first)))
    assert all(text in report for text in (first[-40:], "| idle |", "has joined", "replays.invalid"))
    assert hub.entries()["x-"]["author"] == 1
    assert hub.calls == [
        ("DELETE", "issues/1/labels/evaluate"),
        ("POST", "actions/workflows/league.yml/dispatches"),
    ]
    hub.league()
    old_results = hub.read(RESULTS)
    assert ["house" in json.loads(line)["names"].values() for line in old_results.splitlines()] == [True] * 2

    second = hub.host(tiny_entry("tick = state['tick']"))
    assert "has joined" in hub.admit(*hub.evaluate(hub.event(2, "x-", second, at="2030-01-02T00:00:00Z")))
    entries = hub.entries()

    unbuildable = hub.host(
        tiny_entry(dockerfile=f'RUN printf "{HOSTILE.replace("`", "")}" && false', name="u"), "u"
    )
    ticket, temp = hub.evaluate(hub.event(3, "broken", unbuildable, author=SECOND))
    assert not re.search(r"(?m)##\[|^\s*::", hub.log)
    report = hub.admit(ticket, temp)
    assert all(text in report for text in ("did not build", "@everyone", f"evaluate git:{unbuildable[:28]}"))
    assert "@everyone" not in prose(report)

    crasher = hub.host(tiny_entry(f"if state['tick'] == 20: print('{HOSTILE}'); os._exit(9)", name="c"), "c")
    report = hub.admit(*hub.evaluate(hub.event(4, "_x", crasher, author=SECOND)))
    assert all(
        text in report for text in ("**Stage:** play", "exited with code 9", "@everyone", "not joined")
    )
    assert "@everyone" not in prose(report)
    assert hub.entries() == entries

    site = hub.league() / "site"
    assert hub.read(RESULTS).startswith(old_results) and second[-40:] in hub.read(RESULTS)
    assert "2 entries, 2 matches" in hub.read("leaderboard.md") and "| `x-` |" in hub.read("leaderboard.md")
    assert len(list(site.glob("replays/*.html"))) == 2

    # An entry that no longer builds keeps its results, and is flagged.
    (hub.root / "entrant" / "agent").rename(hub.root / "gone")
    hub.push({"competition/entries.json": json.dumps(entries | {"newcomer": "idle"})})
    hub.league()
    assert "3 entries, 4 matches" in hub.read("leaderboard.md")
    assert "set aside, failed to fetch: the repository does not exist" in hub.read("leaderboard.md")


@pytest.fixture
def played(hub, tmp_path):
    """Takes an event as far as its last job, with made-up matches in place of a build."""
    template = run_match(
        "random", "idle", 5, realtime=True, overrides={"battle_seconds": 1, "decision_ms": 5000}
    )

    def handed_over(event, tamper=lambda line: None):
        ticket, temp = hub.receive(event), tmp_path / f"made-up-{hub.runs}"
        entry = json.loads(ticket)["submission"]
        (temp / "handover").mkdir(parents=True)
        (temp / "handover" / "outcome.json").write_text('{"fault": null}')
        with (temp / "handover" / "results.jsonl").open("w") as file:
            for ours, theirs in [("blue", "red"), ("red", "blue")]:
                line = template.to_dict()
                line["names"] |= {ours: entry["id"], theirs: "idle"}
                line["versions"] |= {ours: entry["commit"], theirs: template.versions["red"]}
                tamper(line)
                print(json.dumps(line), file=file)
        return ticket, temp

    return handed_over


def test_two_submissions_at_once_lose_nothing_and_the_first_author_keeps_an_id(hub, played):
    runs = [played(hub.event(1, "one", URL)), played(hub.event(2, "two", URL, author=SECOND))]
    runs.append(played(hub.event(3, "one", OTHER_URL, author=SECOND)))
    stale = [hub.clone() for _ in runs]

    # The branch moves between the second job's fetch and its push.
    hub.admit(*runs[0], checkout=stale[0])
    hook = stale[1] / ".git" / "hooks" / "pre-push"
    rival = hub.clone()
    hub.commit(rival)
    hook.write_text(
        f'#!/bin/sh\nrm "$0"\nunset GIT_DIR\ncd "{rival.as_posix()}" && git push -q origin main\n'
    )
    hook.chmod(0o755)
    hub.admit(*runs[1], checkout=stale[1])
    assert not hook.exists()

    assert "belongs to another author" in hub.admit(*runs[2], checkout=stale[2])
    assert list(hub.entries()) == ["_note", "house", "one", "two"]
    assert hub.entries()["one"]["spec"].endswith("a" * 40)


def test_an_older_submission_never_replaces_a_newer(hub, played):
    older = played(hub.event(1, "one", URL))
    hub.admit(*played(hub.event(2, "one", OTHER_URL, at="2030-01-01T00:00:01Z")))
    assert "newer submission" in hub.admit(*older)
    assert hub.entries()["one"]["spec"].endswith("b" * 40)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda line: line["versions"].update(blue="c" * 40),
        lambda line: line.update(round=1),
        lambda line: line["drawn"].update({"@everyone": True}),
        lambda line: line["deaths"]["blue"].update({"@everyone": 1}),
        lambda line: line["stats"]["blue"].update(late=-1),
    ],
)
def test_a_forged_handover_enters_nothing(hub, played, tamper):
    report = hub.admit(*played(hub.event(1, "one", URL), tamper), code=3)
    assert "fault of the host" in report and "@everyone" not in report
    assert "one" not in hub.entries()


def test_a_job_that_left_nothing_asks_for_a_rerun(hub, tmp_path):
    report = hub.admit(hub.receive(hub.event(1, "one", URL)), tmp_path / "empty", code=3)
    assert "fault of the host" in report and "label again" in report
    assert hub.calls == [("DELETE", "issues/1/labels/evaluate")]


@pytest.mark.parametrize(
    ("id", "url", "cause"),
    [
        ("house", URL, "reserved"),
        ("idle", URL, "reserved"),
        ("_note", URL, "reserved"),
        ("one", "https://github.com/entrant/agent/tree/main", "branch instead of commit"),
    ],
)
def test_a_wrong_entry_is_answered_at_once(hub, id, url, cause):
    assert hub.receive(hub.event(1, id, url, "opened")) is None
    assert cause in hub.last_comment(1)


def test_a_full_league_takes_no_new_id(hub):
    hub.push({"competition/entries.json": json.dumps({f"house-{number}": "idle" for number in range(1000)})})
    assert hub.receive(hub.event(1, "one", URL)) is None
    assert "league is full" in hub.last_comment(1)


def test_the_closing_time_applies_to_the_authors_edit_and_not_to_the_label(hub):
    hub.push({"competition/contest.yaml": "closes: 2030-01-01 13:00+01:00"})
    late = "2030-01-01T12:00:01Z"
    hub.receive(hub.event(1, "one", URL, "opened"))
    assert hub.receive(hub.event(1, "one", URL, at=late))
    hub.comments[1].append(
        {"user": {"login": "first-account"}, "body": hub.last_comment(1).replace("a" * 40, "b" * 40)}
    )
    assert hub.receive(hub.event(1, "one", OTHER_URL, at=late)) is None
    assert "closed at 2030-01-01 12:00 UTC" in hub.last_comment(1)


def test_only_the_evaluate_label_or_a_trusted_author_starts_an_evaluation(hub):
    assert hub.receive(hub.event(1, "one", URL) | {"label": {"name": "entry"}}) is None
    assert hub.receive(hub.event(2, "one", URL, "opened", author=(3, "trusted-account")))
    assert hub.receive(hub.event(2, "one", URL, "edited", author=(3, "trusted-account"))) is None
    assert hub.receive(hub.event(2, "one", OTHER_URL, "edited", author=(3, "trusted-account")))


def test_the_publisher_takes_only_scheduled_matches_and_each_once(hub, tmp_path):
    hub.push({"competition/entries.json": '{"a": "bots", "b": "idle"}'})
    hub.job("league.yml", "play", tmp_path / "run", SHARD="1/1")
    handed = tmp_path / "run" / "handover" / "results.jsonl"
    honest = handed.read_text()
    handed.write_text(
        honest + '{"format":1,"discard":"b"}\n' + honest.replace('"round":0', '"round":1') + '{"for'
    )
    assert hub.job("league.yml", "publish", tmp_path / "run") == {"changed": "true"}
    assert hub.job("league.yml", "publish", tmp_path / "run") == {"changed": "false"}
    assert hub.read(RESULTS) == honest.strip()


def test_a_large_league_is_shared_out_among_jobs_and_its_segments_are_committed(hub, tmp_path):
    def plan():
        return json.loads(hub.job("league.yml", "plan", tmp_path / "plan")["shards"])

    # Three pairs of agents that have never played, at up to 150 s a match, need three jobs.
    servers = {name: f"ws://127.0.0.1:1/{name}" for name in "abc"}
    nearly_full = (" " * 1023 + "\n") * (ROLL_BYTES // 1024 - 4)
    rules = "games_per_pair: 50\nsettings: {battle_seconds: 1, decision_ms: 5000}"
    hub.push({"competition/entries.json": json.dumps(servers), "competition/contest.yaml": rules})
    shards = plan()
    assert shards == ["1/3", "2/3", "3/3"]

    hub.push({"competition/entries.json": '{"a": "bots", "b": "idle"}', RESULTS: nearly_full})
    for shard in shards:
        hub.job("league.yml", "play", tmp_path / "run", SHARD=shard)
    (tmp_path / "run" / "handover" / "results.jsonl").write_text("one job's damage\n")
    assert hub.job("league.yml", "publish", tmp_path / "run") == {"changed": "true"}
    assert "2 entries, 50 matches" in hub.read("leaderboard.md")
    assert len(list((tmp_path / "run" / "site" / "replays").iterdir())) == 2
    stored = ResultsFile(hub.clone() / RESULTS)
    assert len(stored.paths()) == 2 and len(list(stored.read())) == 50
    assert plan() == ["1/1"] and "0 matches are left" in hub.log


def test_jobs_that_run_entrants_code_can_write_nothing(repository):
    for workflow, name in [("evaluate-entry.yml", "evaluate"), ("league.yml", "play")]:
        job = yaml.safe_load((repository / ".github" / "workflows" / workflow).read_text())["jobs"][name]
        assert job["permissions"] == {"contents": "read"}
        assert job["steps"][0]["with"]["persist-credentials"] is False
        assert not re.search("secrets|token", json.dumps(job), re.IGNORECASE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("games_per_pair: 3", "even number"),
        ("gams_per_pair: 2", "Did you mean games_per_pair"),
        ("closes: 2030-01-01", "a time and a zone"),
        ("settings: {flite: true}", "Did you mean flight"),
        ("closes: 2030-01-01T12:00Z\nCloses:", "closes is given twice"),
        ("baselines: [", "contest.yaml"),
    ],
)
def test_a_broken_contest_file(tmp_path, text, cause):
    (tmp_path / "contest.yaml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        Contest.load(tmp_path / "contest.yaml")


def test_this_repositorys_own_contest_opens(repository, monkeypatch):
    monkeypatch.chdir(repository)
    contest = Contest.load()
    assert contest.opponents() and len(contest.league().read().entries) >= 2
