"""Entries in the real sandbox."""

import json
import os
import signal
import socket
import sys
import time
from pathlib import Path

import psutil
import pytest

from astorids_gym.competition import run_match
from astorids_gym.competition.agents.containers import images
from astorids_gym.competition.agents.containers.sandbox import Sandbox
from astorids_gym.competition.agents.entry import EntryFailure
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.core.errors import HostFault

SHORT = {"battle_seconds": 1}
LEAGUE = ("--results", "r.jsonl", "--games-per-pair", 2, "--turn-based", "--set", "battle_seconds=1")


def test_the_repositorys_own_image_plays_like_the_agent_itself(containers, repository):
    boxed = run_match(f"docker:{repository}", "bots", 2, overrides={"battle_seconds": 10})
    here = run_match(str(repository / "entry" / "my_agent.py"), "bots", 2, overrides={"battle_seconds": 10})
    assert boxed.stats["blue"].trouble == ""
    assert (boxed.score, boxed.summary) == (here.score, here.summary)


def test_an_entry_is_shut_in(containers, tiny_entry):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        folder = tiny_entry(
            f"""
            def can(attempt):
                try:
                    attempt()
                    return True
                except OSError:
                    return False
            status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines())
            raise Exception(json.dumps([
                [name for _, name in socket.if_nameindex()],
                can(lambda: socket.create_connection(("127.0.0.1", {listener.getsockname()[1]}), 2)),
                [can(lambda: open(path, "w")) for path in ("/x", os.path.expanduser("~/x"))],
                can(lambda: open("/data/x", "wb").write(bytes(2**25))),
                int(status["CapEff"], 16), status["NoNewPrivs"], socket.gethostbyname(socket.gethostname()),
            ]))
            """,
            dockerfile="VOLUME /data",
        )
        seen = run_match(f"docker:{folder}", "idle", overrides=SHORT).stats["blue"].first_error
        assert json.loads(seen) == [["lo"], False, [False, True], False, 0, "1", "127.0.0.1"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_running_out_of_memory_is_named(containers, tiny_entry):
    folder = tiny_entry("print('growing'); hoard = [b'x' * 2**27 for _ in range(20)]")
    stats = run_match("idle", f"docker:{folder}", overrides=SHORT).stats["red"]
    assert "out of memory" in stats.forfeit
    assert stats.log == "growing"


def test_a_crashed_container_is_restarted_and_broken_ones_are_set_aside(
    containers, astorids, tiny_entry, tmp_path
):
    entries = {
        "crasher": tiny_entry("if side == 'blue': os._exit(4)", name="crasher"),
        "unbuildable": tiny_entry(dockerfile="RUN echo no compiler && false", name="unbuildable"),
        "quitter": tiny_entry(dockerfile='CMD ["sh", "-c", "echo no config; exit 5"]', name="quitter"),
        "typo": tiny_entry(dockerfile='CMD ["pyhton"]', name="typo"),
    }
    output = astorids("league", "idle", *(f"{name}=docker:{path}" for name, path in entries.items()), *LEAGUE)
    assert all(text in output for text in ("no compiler", "exited with code 5", "no config", "pyhton"))
    results = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    assert [result["steps"] for result in results] == [0, 30]
    assert "exited with code 4" in results[0]["stats"]["blue"]["forfeit"]


def test_a_build_cannot_pass_its_failure_off_as_a_full_disk(docker_client, tiny_entry, monkeypatch):
    spec = f"docker:{tiny_entry(dockerfile='RUN echo No space left on device && false')}"
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", 10**18)  # more than this disk has free
    with pytest.raises(HostFault, match="disk filled up"):
        run_match(spec, "idle")
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", 1)
    if Path(docker_client.info()["DockerRootDir"]).exists():
        with pytest.raises(EntryFailure, match="docker build exited"):
            run_match(spec, "idle")


def test_a_server_that_never_listens_and_a_build_that_never_ends(containers, tiny_entry, monkeypatch):
    monkeypatch.setattr(Sandbox, "start_seconds", 2)
    with pytest.raises(EntryFailure, match="port 8080 within 2 s"):
        run_match(f"docker:{tiny_entry(dockerfile='CMD sleep 99')}", "idle")
    monkeypatch.setattr(images, "BUILD_SECONDS", 3)
    with pytest.raises(EntryFailure, match="the build took over"):
        run_match(f"docker:{tiny_entry(dockerfile='RUN sleep 99', name='endless')}", "idle")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_container_can_be_served_from_its_sandbox(containers, astorids, tiny_entry):
    server = astorids.start("serve", f"docker:{tiny_entry()}", "--port", 0)
    result = run_match(server.stdout.readline().split()[-1], "idle", overrides=SHORT)
    assert (result.stats["blue"].actions, result.stats["blue"].trouble) == (30, "")
    server.terminate()
    assert server.wait(60) == 130


def test_an_image_plays_by_name(containers, docker_client, tiny_entry):
    entry = parse_entry(f"docker:{tiny_entry()}", "astorids")
    entry.build()
    tag = docker_client.images.get(entry.image).tags[0]
    result = run_match(f"image:{tag}", "idle", overrides=SHORT)
    assert (result.steps, result.versions["blue"]) == (30, entry.image)
    with pytest.raises(ValueError, match="Unknown Docker image"):
        run_match(f"image:{tag}x", "idle")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_nothing_outlasts_ctrl_c_and_what_a_power_cut_leaves_goes_with_the_next_run(
    containers, astorids, tiny_entry
):
    sleeper = f"docker:{tiny_entry('time.sleep(50)')}"
    for kill, left in [(signal.SIGINT, 0), (signal.SIGKILL, 2)]:
        league = astorids.start("league", sleeper, "idle", *LEAGUE, start_new_session=True)
        while len(containers()) < 2:
            assert league.poll() is None
            time.sleep(0.1)
        if left:
            for process in reversed(psutil.Process(league.pid).children(recursive=True)):
                process.kill()  # each janitor goes before the process that it would clear up after
        os.killpg(league.pid, kill)
        assert "Traceback" not in league.communicate(timeout=60)[0]
        assert len(containers()) == left
    astorids("match", f"docker:{tiny_entry()}", "idle", "--set", "battle_seconds=1")


def test_docker_being_down_is_nobodys_loss(astorids, tiny_entry, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        env = {"DOCKER_HOST": f"tcp://127.0.0.1:{unused.getsockname()[1]}"}
        output = astorids.refuses("league", f"docker:{tiny_entry()}", "idle", *LEAGUE, env=env, code=3)
    assert "Docker is not working" in output
    assert (tmp_path / "r.jsonl").read_text() == ""


def test_a_folders_version_follows_its_build_context(tiny_entry):
    folder = tiny_entry()
    (folder / ".dockerignore").write_text("# results\r\nruns\r\n")

    def version_after(name):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("x")
        return parse_entry(f"docker:{folder}", "astorids").version

    assert version_after("runs/a") == version_after("runs/b") == version_after("__pycache__/c")
    assert version_after("runs/a") != version_after("weights")
