import json
import subprocess

import pytest

from astorids_gym.competition.agents.containers.images import tag_for
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.workshop.checkup import Checkup

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 123456\n"


@pytest.fixture
def findings(docker_client, tmp_path):
    """Checks an entry whose container runs some Python."""

    def check(program, step="", wait=60):
        command = json.dumps(["python", "-c", program])
        (tmp_path / "Dockerfile").write_text(f"FROM python:3.13-slim\n{step}\nCMD {command}\n")
        entry = parse_entry(f"docker:{tmp_path}", "astorids")
        return {
            found.point: found for found in Checkup(entry, Terms.of("astorids", True), 0, wait).findings()
        }

    yield check
    for image in docker_client.images.list(tag_for(str(tmp_path.resolve()))):
        image.remove(force=True)


@pytest.mark.parametrize(
    ("program", "fix"),
    [
        ("open('/cache.bin', 'w')", "Write only under /tmp"),
        ("raise OSError(-3, 'Temporary failure in name resolution')", "Download in a RUN step"),
        ("b'x' * 3 * 2**30", "memory limit"),
        (f"import pickle; pickle.loads({POINTER.encode()!r})", "Git LFS pointer"),
    ],
    ids=["write", "download", "memory", "weights"],
)
def test_the_usual_causes_of_a_failed_start_are_named(findings, program, fix):
    handshake = findings(program)["Handshake"]
    assert handshake.outcome == "fail"
    assert fix in handshake.fix


def test_the_wrong_port_is_named(findings):
    program = "import socket, time; server = socket.create_server(('127.0.0.1', 8765)); time.sleep(600)"
    handshake = findings(program, wait=4)["Handshake"]
    assert "it listens on port 8765" in handshake.detail
    assert handshake.fix == "Serve on port 8080."


def test_a_failed_build_shows_its_output_and_lfs_files_are_found(findings, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    (tmp_path / ".gitattributes").write_text("*.npz filter=lfs\n")
    (tmp_path / ".dockerignore").write_text("unused.npz\n")
    for name, text in {"fetched.npz": "weights", "unused.npz": "weights", "pointer.bin": POINTER}.items():
        (tmp_path / name).write_text(text)
    found = findings("", step="COPY missing.txt /")
    assert found["Files"].detail == "kept in Git LFS: fetched.npz, pointer.bin"
    assert "missing.txt" in found["Build"].log
    assert "Handshake" not in found
