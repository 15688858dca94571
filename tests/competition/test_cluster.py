"""A league on a real Dask scheduler and two worker processes, on loopback."""

import importlib.util
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from astorids_gym.competition.league.cluster.crew import Crew, Member, Stage
from astorids_gym.core.errors import UsageError

one_cluster = pytest.mark.xdist_group("cluster")
SHORT = ("--set", "battle_seconds=2")
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def results_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def outcomes(path):
    """All that is in a file's results, but for their timing."""
    timeless = (result | {"stats": 0, "wall_seconds": 0} for result in results_in(path))
    return sorted(json.dumps(result, sort_keys=True) for result in timeless)


class Dask:
    def __init__(self, folder):
        self.folder, self.address, self.workers = folder, free_address(), []
        port = self.address.rpartition(":")[2]
        self.scheduler = self.start("scheduler", "--port", port, "--dashboard-address", "127.0.0.1:0")

    def start(self, *words, env=None):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        env = os.environ | {"TMPDIR": str(self.folder)} | (env or {})
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(command, cwd=self.folder, env=env, stderr=log, start_new_session=True)

    def staff(self, count, env=None):
        """Each is a nanny and the daemonic process that it spawns."""
        from distributed import Client

        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) > count:
            self.kill(self.workers.pop())
        words = ("worker", self.address, "--nthreads", "1", "--dashboard-address", "127.0.0.1:0")
        self.workers += [self.start(*words, env=env) for _ in range(count - len(self.workers))]
        with Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == count)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def extra(needs):
    needs(importlib.util.find_spec("distributed"), "the cluster extra")


@pytest.fixture(scope="module")
def dask(extra, tmp_path_factory):
    if sys.platform == "win32":
        pytest.skip("needs POSIX signals")
    cluster = Dask(tmp_path_factory.mktemp("elsewhere"))
    yield cluster
    for process in [*cluster.workers, cluster.scheduler]:
        cluster.kill(process)


@one_cluster
def test_timed_matches_keep_to_the_cores_and_ctrl_c_resumes(dask, astorids, agent_file, tmp_path):
    log = tmp_path / "steps"
    agent = agent_file(
        f"open({str(log)!r}, 'a').write(f'{{os.getppid()}}\\n'); time.sleep(0.01); return {{}}"
    )
    league = ("league", agent, "idle", "--set", "battle_seconds=1", "--games-per-pair", 12)
    league += ("--results", "r.jsonl", "--cluster", dask.address)
    dask.staff(2)
    first = astorids.start(*league)
    wait_until(lambda: results_in(tmp_path / "r.jsonl"))
    first.send_signal(signal.SIGINT)
    assert "Traceback" not in first.communicate(timeout=60)[0] and first.returncode == 130
    assert len(set(log.read_text().split())) <= max(1, os.cpu_count() // 3)
    wait_until(lambda: not list(dask.folder.glob("*/*/astorids-*")))

    saved = results_in(tmp_path / "r.jsonl")
    astorids(*league)
    results = results_in(tmp_path / "r.jsonl")
    assert results[: len(saved)] == saved and len(saved) < len(results) == 12
    assert len({(result["round"], result["names"]["blue"]) for result in results}) == 12


@one_cluster
def test_workers_get_each_kind_of_entry_and_losing_one_changes_no_result(
    dask, astorids, agent_file, repository, tmp_path
):
    home, playing, go = tmp_path / "home", tmp_path / "playing", tmp_path / "go"
    hold = f"""
        if "home" not in os.listdir({str(tmp_path)!r}):
            open(os.path.join({str(playing)!r}, str(os.getppid())), "w").close()
            while not os.path.exists({str(go)!r}):
                time.sleep(0.01)
        return {{"ships": [ship_command(self.ship_ids[0], turn=TURN, fire=True)]}}
        """
    agent_file(hold, "home/mine/agent.py", top="from tuning import TURN")
    (home / "mine" / "tuning.py").write_text("TURN = float(open('mine/data/turn.txt').read())")
    (home / "mine" / "data").mkdir()
    (home / "mine" / "data" / "turn.txt").write_text("0.5")
    agent_file(name="home/others/broken.py", top="import no_such_module")
    shutil.copy(repository / "competition" / "models" / "attention.npz", home / "model.npz")
    league = ("league", "mine/agent.py", "model.npz", "bots", "--turn-based", *SHORT, "--games-per-pair", 8)
    astorids(*league, "--results", tmp_path / "local.jsonl", "--workers", 1, cwd=home)

    dask.staff(2)
    playing.mkdir()
    files = ("--results", tmp_path / "r.jsonl", "--replays", tmp_path / "replays")
    files += ("--leaderboard", tmp_path / "board.md")
    run = astorids.start(*league, "others.broken:Mine", *files, "--cluster", dask.address, cwd=home)
    wait_until(lambda: any("turn.txt" in names for *_, names in os.walk(dask.folder)))
    home.rename(tmp_path / "out-of-reach")
    wait_until(lambda: len(list(playing.iterdir())) == 2)
    assert "Another league" in astorids.refuses("league", "--cluster", dask.address)
    dask.kill(dask.workers[0])
    go.touch()

    output = run.communicate(timeout=120)[0]
    assert run.returncode == 0 and "Lost the worker" in output, output
    assert "Set aside: others.broken:Mine" in output and "no_such_module" in output
    assert outcomes(tmp_path / "r.jsonl") == outcomes(tmp_path / "local.jsonl")
    assert len(list((tmp_path / "replays").iterdir())) == 24


def test_a_worker_builds_a_folder_and_a_commit(dask, docker_client, astorids, tiny_entry, tmp_path):
    folder = tiny_entry()
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for words in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "An agent")):
        subprocess.run(["git", *words], cwd=folder, check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True).strip()
    dask.staff(1)
    specs = ("folder=docker:tiny", f"commit=git:{folder.as_uri()}@{commit}")
    astorids(
        "league", *specs, *SHORT, "--games-per-pair", 2, "--results", "r.jsonl", "--cluster", dask.address
    )
    sides = [stats for result in results_in(tmp_path / "r.jsonl") for stats in result["stats"].values()]
    assert len(sides) == 4 and all(stats["actions"] and not stats["forfeit"] for stats in sides)

    def owners():
        return [each["Labels"].get("astorids.owner", "") for each in docker_client.api.containers(all=True)]

    wait_until(lambda: not any(owner.startswith(str(dask.folder)) for owner in owners()))


@one_cluster
def test_a_cluster_that_cannot_play_says_why(dask, astorids, repository, tmp_path):
    def refusal(address):
        return astorids.refuses("league", "bots", "idle", "--cluster", address, code=3, env=IMPATIENT)

    assert "Cannot reach a Dask scheduler" in refusal(free_address())

    other = tmp_path / "other" / "astorids_gym"
    shutil.copytree(repository / "astorids_gym", other, ignore=shutil.ignore_patterns("__pycache__"))
    (other / "new_rule.py").write_text("GRAVITY = 1")
    dask.staff(0)
    dask.staff(1, env={"PYTHONPATH": str(other.parent)})
    output = refusal(dask.address)
    assert "Left out the worker" in output and "Install the same commit" in output
    assert "no worker that can play" in output


@pytest.mark.parametrize(
    ("address", "settings", "cause"),
    [
        ("http://127.0.0.1:1", {}, "tcp://HOST:PORT"),
        ("127.0.0.1:70000", {}, "tcp://HOST:PORT"),
        ("tls://127.0.0.1:1", {}, "needs Dask's TLS settings"),
        ("tcp://127.0.0.1:1", {"require-encryption": True}, "must begin with tls://"),
        ("tls://127.0.0.1:1", {"tls.ca-file": "absent.pem", "tls.client.cert": "absent.pem"}, "do not work"),
    ],
)
def test_an_address_that_cannot_work(extra, address, settings, cause):
    from dask import config

    from astorids_gym.competition.league.cluster.connection import Connection

    with (
        config.set({f"distributed.comm.{key}": value for key, value in settings.items()}),
        pytest.raises(UsageError, match=cause),
    ):
        Connection(address)


def crew_of(*workers):
    """Each is a machine's name, its cores and the worker's threads."""
    crew = Crew(lambda cores: max(1, cores // 3))
    for number, (machine, cores, threads) in enumerate(workers):
        crew.members[number] = Member(number, threads, Stage.SPARE, machine, cores)
    return crew


def test_the_workers_of_a_machine_share_its_cores():
    crew = crew_of(("a", 16, 4), ("a", 16, 4), ("a", 16, 4), ("b", 2, 2))
    for _ in range(2):
        for member in list(crew.to_prepare()):
            member.stage = Stage.READY
    assert [member.address for member, _ in crew.free_tables()] == [0, 0, 0, 0, 1, 3]
    del crew.members[0]
    assert [(member.address, member.tables) for member in crew.to_prepare()] == [(2, 4)]


def test_a_machine_never_builds_and_plays_timed_matches_at_once():
    crew = crew_of(("a", 9, 2), ("a", 9, 1), ("b", 3, 1))
    first, elsewhere = crew.to_prepare()
    first.stage, elsewhere.stage, first.dealt = Stage.READY, Stage.READY, {0: ["a bout"]}
    assert not list(crew.to_prepare()) and list(crew.free_tables()) == [(elsewhere, 0)]
    first.dealt = {}
    (second,) = crew.to_prepare()
    assert list(crew.free_tables()) == [(elsewhere, 0)]
    second.stage = Stage.READY
    assert len(list(crew.free_tables())) == 4
