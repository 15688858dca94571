"""Faults of the machine. Each league must end with the very results of one that had no fault."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import cycle, islice

import psutil

from .proxy import EngineProxy
from .trial import PLAY, wait_until

TURN_BASED = ["--turn-based", "--workers", 2, "--set", "battle_seconds=10"]
HOST_FAULT, STOPPED, KILLED = 3, 130, -signal.SIGKILL
ROLES = {"worker": "spawn_main", "agent": "agents.process"}  # as their command lines show
# The hardest agent to clear up after: it has a child in another session.
WITH_HELPER = "subprocess.Popen(['sleep', '3600'], start_new_session=True)"
STALL_SECONDS = 70  # longer than an agent may be silent


def kill_python_league(trial, random, count):
    trial.words = [trial.python_entry("parent", top=WITH_HELPER), "bots", "random", *TURN_BASED]
    _kill(trial, random, islice(cycle(["coordinator", "worker", "group"]), count))


def kill_container_league(trial, random, count):
    trial.words = [trial.container_entry("boxed"), "bots", *TURN_BASED]
    _kill(trial, random, islice(cycle(["coordinator", "worker", "group"]), count))


def kill_agents(trial, random, count):
    """As the system does to an innocent agent when something else takes the memory."""
    trial.words = [trial.python_entry("plain"), "bots", *TURN_BASED]
    _kill(trial, random, ["agent"] * count)


def _kill(trial, random, victims):
    start_up_seconds = 3.0
    for victim in victims:
        started, league = time.monotonic(), trial.start()
        if victim != "agent" and random.random() < 0.3:
            time.sleep(random.uniform(0, start_up_seconds))
        else:
            trial.await_results(league, 3)
            start_up_seconds = time.monotonic() - started
            time.sleep(random.uniform(0, 1))
        trial.faults += 1
        if victim in ROLES:
            while league.poll() is None and not _kill_one(league, ROLES[victim], random):
                time.sleep(0.01)
            _stop_if_it_goes_on(trial, league)
        else:
            (os.killpg if victim == "group" else os.kill)(league.pid, signal.SIGKILL)
            trial.await_exit(league, KILLED)
        trial.audit()
    trial.finish()


def _kill_one(league, role, random):
    with suppress(psutil.NoSuchProcess, IndexError):
        family = psutil.Process(league.pid).children(recursive=True)
        random.choice([each for each in family if role in " ".join(each.cmdline())]).kill()
        return True
    return False


def _stop_if_it_goes_on(trial, league):
    """A league may carry on after a fault of the host, or end and say so."""
    trial.await_results(league, 6)
    with suppress(subprocess.TimeoutExpired):
        league.wait(1)
    league.terminate()
    trial.await_exit(league, HOST_FAULT, STOPPED)


@contextmanager
def _small_disk(path):
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


def fill_disk(trial, random, count):
    """Under the results, the leaderboard, the replays, or the notes that an agent keeps, each in turn."""
    with _small_disk(trial.folder / "disk") as disk:
        notes = "if state['tick'] == 0:\n    with open(os.environ['NOTES'], 'a') as notes:\n"
        writer = trial.python_entry("writer", f"{notes}        notes.write('x' * 5000)\n{PLAY}")
        trial.words = [writer, "bots", "random", *TURN_BASED]
        elsewhere = trial.results
        for place in islice(cycle(["results", "notes", "replays", "leaderboard", "results"]), count):
            trial.environment["NOTES"] = str(disk / "notes") if place == "notes" else os.devnull
            if place == "results":
                (disk / "results.jsonl").write_bytes(elsewhere.read_bytes() if elsewhere.exists() else b"")
                trial.results = disk / "results.jsonl"
            room = 0 if place == "leaderboard" or random.random() < 0.2 else random.randrange(50_000)
            free = os.statvfs(disk)
            (disk / "ballast").write_bytes(bytes(free.f_bavail * free.f_frsize - room))
            words = {"replays": ["--replays", disk], "leaderboard": ["--leaderboard", disk / "board.md"]}
            trial.faults += 1
            league = trial.start(*words.get(place, []), *["--time-limit", "8s"] * (place == "leaderboard"))
            trial.await_exit(league, HOST_FAULT, seconds=90)
            if "no space left" not in trial.log.read_text().lower():
                trial.find("Bad exits", f"the full disk under the {place} is not named")
            trial.audit()
            elsewhere.write_bytes(trial.results.read_bytes())
            trial.results = elsewhere
            for file in disk.iterdir():
                file.unlink()
    trial.environment["NOTES"] = os.devnull
    trial.finish()


def cut_docker(trial, random, count):
    """The engine is absent at the start, goes during a build, and then goes, blinks or stalls in play."""
    proxy = EngineProxy(trial.folder / "docker.sock")
    trial.environment["DOCKER_HOST"] = proxy.address
    boxed = trial.container_entry("boxed", "time.sleep(0.002)", f"RUN sleep 5 # {trial.folder.name}")
    trial.words = [boxed, "bots", "random", *TURN_BASED]
    for fault in islice(["absent", "build", "stall", *["gone", "blink", "blink"] * count], count):
        trial.faults += 1
        league = trial.start()
        if fault == "absent":
            trial.await_exit(league, HOST_FAULT)
            proxy.open()
        elif fault == "build":
            wait_until(lambda: any("build" in each.info["cmdline"] for each in trial.processes()), 60)
            time.sleep(2)
            proxy.drop_connections()
            trial.await_exit(league, HOST_FAULT, seconds=60)
        else:
            trial.await_results(league, 3)
            time.sleep(random.uniform(0, 2))
            _disturb(trial, league, proxy, fault)
        trial.audit()
    trial.finish()
    proxy.close()


def _disturb(trial, league, proxy, fault):
    if fault == "gone":
        proxy.close()
        trial.await_exit(league, HOST_FAULT)
        return proxy.open()
    if fault == "stall":
        proxy.flowing.clear()
        time.sleep(STALL_SECONDS)
        proxy.flowing.set()
    else:
        proxy.drop_connections()
    return _stop_if_it_goes_on(trial, league)
