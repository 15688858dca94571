"""Fetching one commit, and `astorids submission`."""

import subprocess

import pytest

from astorids_gym.competition import make_agent
from astorids_gym.competition.agents.containers import checkout, images
from astorids_gym.competition.agents.entry import EntryFailure


@pytest.fixture
def build(containers, hub, monkeypatch):
    for name, value in hub.env.items():
        monkeypatch.setenv(name, value)
    return lambda link: make_agent("git:" + link.replace("/commit/", "@")).build()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda link: link.replace("/agent/", "/absent/"), "does not exist, or is private"),
        (lambda link: link[:-40] + "c" * 40, "has no commit"),
    ],
)
def test_a_commit_that_cannot_be_had(build, hub, tiny_entry, spoil, cause):
    with pytest.raises(EntryFailure, match=cause):
        build(spoil(hub.host(tiny_entry())))


def submodule(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "init", "-q", folder / "library"], check=True)
    subprocess.run(
        ["git", *identity, "commit", "-qm", "x", "--allow-empty"], cwd=folder / "library", check=True
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda folder: (folder / "Dockerfile").rename(folder / "Dockerfile.txt"),
            "no file named Dockerfile",
        ),
        (lambda folder: (folder / ".dockerignore").symlink_to("act.py"), "symbolic link"),
        (submodule, "library is a submodule"),
        (
            lambda folder: (folder / "w.npz").write_text("version https://git-lfs.github.com/spec/v1"),
            "w.npz is a Git LFS",
        ),
        (lambda folder: (folder / "big").write_bytes(bytes(2 * 10**6)), "over the limit of 1 MB"),
        (lambda folder: [(folder / f"file{number}").touch() for number in range(20)], "more than 20 files"),
    ],
)
def test_a_commit_that_is_refused_before_its_build(build, hub, tiny_entry, monkeypatch, spoil, cause):
    monkeypatch.setattr(checkout, "MAX_BYTES", 10**6)
    monkeypatch.setattr(checkout, "MAX_FILES", 20)
    folder = tiny_entry()
    spoil(folder)
    with pytest.raises(EntryFailure, match=cause):
        build(hub.host(folder))


def test_an_image_past_the_limit(build, hub, tiny_entry, monkeypatch):
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", 10**6)
    with pytest.raises(EntryFailure, match="the image is"):
        build(hub.host(tiny_entry("# too big")))


@pytest.mark.parametrize(
    "spec", ["git:https://a.invalid/b@main", f"git:https://me:pw@a.invalid/b@{'a' * 40}"]
)
def test_a_spec_with_a_branch_or_a_password_is_refused(spec):
    with pytest.raises(ValueError, match="git") as error:
        make_agent(spec)
    assert "pw" not in str(error.value)


def test_submission_writes_a_report_and_no_git_folder_reaches_the_build(
    containers, hub, astorids, tiny_entry, tmp_path
):
    link = hub.host(tiny_entry(dockerfile="COPY . /context\nRUN test ! -e /context/.git"))
    (tmp_path / "issue.md").write_text(f"id: _x\nrepo_url: {link}")
    words = (
        "submission",
        "--issue-file",
        "issue.md",
        "--games",
        2,
        "--set",
        "battle_seconds=1",
        "--out",
        "r.md",
    )
    astorids(*words, "--results", "r.jsonl", env=hub.env)
    report = (tmp_path / "r.md").read_text(encoding="utf-8")
    assert all(text in report for text in (link[-40:], "| bots:pincer |", "Late", "Rejected"))
    assert "Reusing" in astorids(*words, "--results", "r.jsonl", env=hub.env)
