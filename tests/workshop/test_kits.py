import os
import shutil
import subprocess
import sys

import pytest

from astorids_gym.competition import run_match

DEBIAN_MODULES = {"NODE_PATH": "/usr/share/nodejs"}  # where node-ws is


def javascript(folder, needs, repository):
    probe = ["node", "-e", "require('ws')"]
    needs(
        shutil.which("node") and subprocess.run(probe, env=os.environ | DEBIAN_MODULES).returncode == 0,
        "node-ws",
    )
    return ["node", folder / "agent.js"]


def rust(folder, needs, repository):
    needs(shutil.which("cargo"), "cargo")
    target = repository / "entry" / "rust" / "target"  # kept, so that the dependencies compile once
    subprocess.run(["cargo", "build", "--quiet", "--target-dir", target], cwd=folder, check=True)
    return [target / "debug" / "agent"]


@pytest.mark.parametrize("build", [javascript, rust])
def test_a_native_kit_passes_the_check_and_beats_random(astorids, build, needs, repository, tmp_path):
    astorids("new", "mine", "--lang", build.__name__)
    assert (tmp_path / "mine" / "Dockerfile").is_file()
    command = [*build(tmp_path / "mine", needs, repository), "127.0.0.1:0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | DEBIAN_MODULES
    ) as server:
        try:
            address = server.stdout.readline().split()[-1]
            astorids("check", address, "--set", "battle_seconds=10", "--set", "decision_ms=2000")
            for seed, side in enumerate(["blue", "red"]):
                assert run_match(*[address, "random"][:: 1 - 2 * seed], seed).winner == side
        finally:
            server.kill()


def test_an_installed_wheel_writes_the_same_kits(astorids, needs, tmp_path):
    """The wheel is built from a kit's own copy of the platform, as its README tells a user to."""
    needs(shutil.which("uv"), "uv")
    astorids("new", "first")
    install = ["uv", "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target", "site"]
    subprocess.run([*install, "first/astorids-gym"], cwd=tmp_path, check=True)
    shutil.rmtree(tmp_path / "site" / "astorids_gym" / "repository" / "entry" / "javascript")
    astorids("new", "second", env={"PYTHONPATH": str(tmp_path / "site")})

    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    first, second = files(tmp_path / "first"), files(tmp_path / "second")
    assert second == {path: data for path, data in first.items() if "javascript" not in path.parts}


def test_a_kit_for_another_game_passes_that_games_check(astorids, tmp_path):
    astorids("new", "mine", "--game", "sumo")
    assert '"--game", "sumo"' in (tmp_path / "mine" / "Dockerfile").read_text()
    output = astorids("check", "mine/my_agent.py", "--game", "sumo", "--set", "decision_ms=2000")
    assert "pass  At the very centre" in output
    assert "no rust kit" in astorids.refuses("new", "other", "--game", "sumo", "--lang", "rust")


def test_nothing_is_overwritten(astorids, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "README.md" in astorids.refuses("new", ".", "--lang", "Rust")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


def test_an_unknown_language_is_refused(astorids, tmp_path):
    assert "python, rust, javascript" in astorids.refuses("new", "mine", "--lang", "cobol")
    assert not (tmp_path / "mine").exists()
