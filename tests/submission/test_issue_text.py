import json
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.competition.submission.issue import BadEntry, Submission, parse_issue

CASES = [json.loads(line) for line in Path(__file__).with_name("issue-bodies.jsonl").read_text().splitlines()]
HASH = "0123456789abcdef" * 2 + "01234567"
URL = f"https://github.com/o/r/commit/{HASH}"
LINES = f"id: x\nrepo_url: {URL}"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_bodies_are_read_as_recorded(case):
    if "error" in case["expect"]:
        with pytest.raises(BadEntry, match=case["expect"]["error"]):
            parse_issue(case["body"])
    else:
        assert msgspec.to_builtins(parse_issue(case["body"])) == case["expect"]


@pytest.mark.parametrize(
    "body",
    [
        f"\ufeffHello!\nID: x\n\nRepo_URL:\xa0{URL} <!-- mine -->\nThanks",
        f"> ```yaml\n> id: x\n> repo_url: {URL}\n> ```",
        f'```json\n{{"id": "x", "repo_url": "{URL}"}}\n```',
        f"    id: x\n    repo_url:\t<{URL}>",
        f"```\n{LINES}\n```\nand again\n```\n{LINES}\n```",
        f"```yaml\n{LINES}\n```\ncommit: fixed the aim\n```js\n{{id: 3, turn: [}}\n```",
        f"## Id\n`x`\n## repo_url\ngit@github.com:o/r.git\n## Commit\n```\n{HASH}\n```",
        f"id: x\nrepo_url: www.github.com/o/r/tree/{HASH}\n---",
    ],
)
def test_other_ways_to_write_the_same_entry(body):
    assert parse_issue(body) == Submission("x", "o", "r", HASH)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "no entry found"),
        (f"<!--\n{LINES}\n-->", "no entry found"),
        (f"```\nid:x\nrepo_url:{URL}\n```", "not valid YAML"),
        (f"```\nid: {'[' * 1500}\nrepo_url: {URL}\n```", "not valid YAML"),
        (f"id: [x]\nrepo_url: {URL}", "not plain text"),
        (f"id: \u212a\nrepo_url: {URL}", "forbidden characters"),
        (LINES.replace("github.com", "github.com.example.org"), "not a GitHub URL"),
        (LINES.replace("github.com", "github.com@example.org"), "not a GitHub URL"),
        (LINES.replace("/o/r/", "/o/../"), "not a GitHub repository"),
        (LINES.replace("/o/r/", "/-o/r/"), "not a GitHub repository"),
        (LINES.replace("commit", "blob"), "not a link to a commit"),
        (LINES + " " * 70_000, "too long"),
    ],
    ids=range(12),
)
def test_other_mistakes(body, cause):
    with pytest.raises(BadEntry, match=cause):
        parse_issue(body)


@given(
    st.lists(st.sampled_from([*LINES.split(), *"\n\n\n`~#:[{&*!|'<>\0\ud800", "```", "- ", " "]), max_size=30)
)
def test_any_text_gives_a_safe_entry_or_a_message(pieces):
    with suppress(BadEntry):
        entry = parse_issue(f"```\n{LINES}{''.join(pieces)}")
        assert entry.spec == f"git:https://github.com/o/r@{HASH}"


def test_the_form_left_as_it_is_names_its_placeholder(repository):
    form = yaml.safe_load((repository / ".github/ISSUE_TEMPLATE/entry.yml").read_text())
    field = form["body"][-1]["attributes"]
    assert (form["name"], form["labels"]) == ("Competition entry", ["entry"])
    with pytest.raises(BadEntry, match="<your-id>"):
        parse_issue(f"### {field['label']}\n\n```{field['render']}\n{field['value']}```")


def test_parse_only_prints_json(astorids, tmp_path):
    (tmp_path / "issue.md").write_text(LINES, encoding="utf-8-sig", newline="\r\n")
    printed = astorids("submission", "--issue-file", "issue.md", "--parse-only")
    assert json.loads(printed) == {"id": "x", "owner": "o", "repo": "r", "commit": HASH}
    assert "no entry" in astorids.refuses("submission", "--issue-body-env", "BODY", env={"BODY": "hello"})
