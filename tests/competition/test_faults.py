"""Faults of the machine cost no entry anything, and leave nothing behind. benchmarks/faults.py tries more."""

import errno
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path

import docker
import psutil
import pytest

from astorids_gym.competition import Player, run_match
from astorids_gym.competition.agents.containers import engine, tunnel
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.match import runner
from astorids_gym.competition.match.runner import Observer
from astorids_gym.core.errors import HostFault
from benchmarks.faulting.proxy import EngineProxy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and /dev/full")
PATIENT = {"realtime": True, "overrides": {"battle_seconds": 0.2, "decision_ms": 60_000}}
SHORT = {"battle_seconds": 0.2}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_in(folder):
    return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(folder)]


def test_kill_9_leaves_no_container_no_stuck_agent_and_none_of_its_children(
    containers, astorids, agent_file, tiny_entry, tmp_path
):
    stuck = agent_file("""
        import ctypes, subprocess
        subprocess.Popen(["/bin/sleep", "99"], start_new_session=True)
        subprocess.Popen(["/bin/sleep", "99"], env={})
        open("playing", "w")
        ctypes.PyDLL(None).sleep(99)  # keeps the interpreter's lock
    """)
    match = astorids.start("match", stuck, f"docker:{tiny_entry()}", "--realtime", start_new_session=True)
    eventually((tmp_path / "playing").exists)
    assert len(containers()) == 2
    os.killpg(match.pid, signal.SIGKILL)
    eventually(lambda: not containers() and not processes_in(tmp_path))


def test_an_agent_that_is_killed_once_plays_again_and_its_children_go_too(agent_file, tmp_path):
    agent = agent_file(f"""
        import subprocess
        if not os.path.exists(killed := {str(tmp_path / "killed")!r}):
            subprocess.Popen(["sleep", "99"], start_new_session=True, cwd=os.path.dirname(killed))
            open(killed, "w")
            os.kill(os.getpid(), 9)
        return {{"ships": []}}
    """)
    result = run_match(agent, "idle", **PATIENT)
    assert (result.steps, result.stats["blue"].trouble) == (6, "")
    eventually(lambda: not processes_in(tmp_path))


def test_an_agent_that_is_killed_every_time_forfeits(agent_file):
    assert (
        "signal 9"
        in run_match(agent_file("os.kill(os.getpid(), 9)"), "idle", **PATIENT).stats["blue"].forfeit
    )


def test_a_full_disk_under_an_agent_is_not_its_loss(agent_file):
    with pytest.raises(HostFault, match="full disk"):
        run_match(agent_file('open("/dev/full", "wb", 0).write(b"notes")'), "idle", **PATIENT)


def test_a_full_disk_is_not_bad_input(astorids):
    assert "No space left" in astorids.refuses("match", "idle", "idle", "--json", "/dev/full", code=3)


def test_running_out_of_sockets_is_not_an_agents_loss(serve, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    monkeypatch.setattr(socket, "create_connection", refuse)
    with pytest.raises(HostFault, match="Too many open files"):
        run_match(serve(Player), "idle")


@pytest.fixture
def proxy(containers, tmp_path_factory, monkeypatch):
    """Stands between this process and Docker."""
    proxy = EngineProxy(Path(tmp_path_factory.mktemp("proxy"), "s"))
    proxy.open()
    monkeypatch.setenv("DOCKER_HOST", proxy.address)
    client = docker.from_env()
    monkeypatch.setattr(engine, "_client", lambda: client)
    yield proxy
    proxy.close()


class Saboteur(Observer):
    """Does the next of its deeds after the second step of each match."""

    def __init__(self, *deeds):
        self.deeds = list(deeds)

    def step(self, match, events):
        if match.steps == 2 and self.deeds:
            self.deeds.pop(0)()


def test_a_match_that_docker_cuts_is_played_again(proxy, tiny_entry):
    saboteur = Saboteur(proxy.drop_connections)
    result = run_match(f"docker:{tiny_entry()}", "idle", overrides=SHORT, observers=[saboteur])
    assert (result.steps, result.stats["blue"].trouble, saboteur.deeds) == (6, "", [])


def test_a_stall_is_no_forfeit_and_containers_go_when_docker_is_back(
    proxy, containers, tiny_entry, monkeypatch
):
    def stall():
        proxy.flowing.clear()
        threading.Timer(2.5, proxy.flowing.set).start()

    monkeypatch.setattr(tunnel, "STALL_SECONDS", 1.5)
    monkeypatch.setattr(runner, "TURN_SECONDS", 2)
    with pytest.raises(HostFault, match="Docker is not working"):
        run_match(f"docker:{tiny_entry()}", "idle", overrides=SHORT, observers=[Saboteur(stall, proxy.close)])
    proxy.open()
    eventually(lambda: not containers())


def test_a_build_that_docker_cuts_is_not_the_entrys_failure(proxy, tiny_entry):
    def cut_in_the_last_step():
        eventually(
            lambda: ["sleep", "98"] in (each.info["cmdline"] for each in psutil.process_iter(["cmdline"]))
        )
        proxy.drop_connections()

    threading.Thread(target=cut_in_the_last_step).start()
    with pytest.raises(HostFault, match="broke while building"):
        parse_entry(f"docker:{tiny_entry(dockerfile='RUN sleep 98')}", "astorids").build()


def test_an_agent_that_dies_after_a_match_that_it_never_answered_is_told_why(agent_file):
    result = run_match(agent_file("time.sleep(1); os._exit(7)"), "idle", realtime=True, overrides=SHORT)
    assert result.stats["blue"].forfeit is None
    assert "had not answered step 0" in result.stats["blue"].hang
    assert "exited with code 7" in result.stats["blue"].hang
