"""One league in a folder of its own: running it again and again, and auditing what it leaves."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

import docker
import psutil
from harness import ASTORIDS

TINY_SERVER = Path(__file__).parents[2] / "tests" / "tiny_server.py"
CLEARING_SECONDS = 30
MAX_SHOWN = 10  # findings of a kind
PLAY = "return {'ships': [ship_command(i, 0.3, thrust=True, fire=True) for i in self.ship_ids]}"
FINDINGS = ("Lost", "Doubled", "Wrong results", "Left behind", "Bad exits")


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


def identity(result):
    return (*result["names"].values(), result["round"])


def outcome(result):
    troubles = [(s["forfeit"], s["hang"], s["errors"], s["late"]) for s in result["stats"].values()]
    return result["seed"], result["winner"], result["score"], result["steps"], troubles


class Trial:
    """Its processes are known by their working folder, and its containers by the folder of their locks."""

    def __init__(self, name):
        self.name, self.folder = name, Path(tempfile.mkdtemp(prefix="faults-")).resolve()
        self.results, self.log = self.folder / "results.jsonl", self.folder / "output.txt"
        self.environment = {"TMPDIR": str(self.folder)}
        self.words, self.faults, self.findings = [], 0, Counter()
        self._seen, self._docker, self._started = set(), None, time.monotonic()

    def python_entry(self, name, act=PLAY, top=""):
        (self.folder / f"{name}.py").write_text(
            "import os, subprocess, sys, time\nfrom astorids_gym.competition import Player, ship_command\n"
            f"{top}\nclass Entry(Player):\n    def get_action(self, state):\n" + textwrap.indent(act, " " * 8)
        )
        return f"{name}={name}.py"

    def container_entry(self, name, act="", dockerfile=""):
        self._docker = self._docker or docker.from_env()
        (folder := self.folder / name).mkdir()
        shutil.copy(TINY_SERVER, folder / "server.py")
        (folder / "act.py").write_text(act)
        (folder / "Dockerfile").write_text(
            f'FROM python:3.13-slim\nCOPY server.py act.py /\nCMD ["python", "/server.py"]\n{dockerfile}'
        )
        return f"{name}=docker:{name}"

    def start(self, *words, games=10_000):
        words = ["league", *self.words, "--results", self.results, "--games-per-pair", games, *words]
        with self.log.open("w") as log:
            options = {"stdout": log, "stderr": log, "env": os.environ | self.environment}
            return subprocess.Popen(
                [*ASTORIDS, *map(str, words)], cwd=self.folder, start_new_session=True, **options
            )

    def lines(self, path=None):
        """Those that are whole."""
        path = path or self.results
        return path.read_bytes().split(b"\n")[:-1] if path.exists() else []

    def await_results(self, league, more=1):
        """Until the league has stored more results, or has ended."""
        wanted = len(self.lines()) + more
        if not wait_until(lambda: league.poll() is not None or len(self.lines()) >= wanted, 300):
            self.find("Bad exits", "the league is stuck")
        self._seen.update(self.lines())

    def find(self, kind, detail, count=1):
        self.findings += {kind: count}
        if count and self.findings[kind] < count + MAX_SHOWN:
            print(f"  {self.name}, fault {self.faults}: {kind.lower()}: {detail}", flush=True)

    def await_exit(self, league, *codes, seconds=300):
        try:
            code = league.wait(seconds)
        except subprocess.TimeoutExpired:
            code = league.kill()
        output = self.log.read_text()
        if code not in codes or ("Traceback" in output and code != 0):
            self.find("Bad exits", f"code {code}, after {output[-1500:]}")
        return code

    def processes(self):
        found = psutil.process_iter(["cwd", "cmdline"])
        return [each for each in found if each.info["cwd"] == str(self.folder)]

    def containers(self):
        listed = (
            self._docker.api.containers(all=True, filters={"label": "astorids.owner"}) if self._docker else []
        )
        return [each for each in listed if Path(each["Labels"]["astorids.owner"]).is_relative_to(self.folder)]

    def audit(self):
        """After a run. What is left is counted and then removed, so that it is counted once."""
        wait_until(lambda: not self.processes() and not self.containers(), CLEARING_SECONDS)
        for process in self.processes():
            self.find("Left behind", " ".join(process.info["cmdline"])[-100:])
            process.kill()
        for container in self.containers():
            self.find("Left behind", f"a container of {container['Image']}")
            self._docker.api.remove_container(container["Id"], force=True)
        lines = set(self.lines())
        self.find("Lost", "stored results are gone", len(self._seen - lines))
        self._seen = lines

    def finish(self):
        """Play to the end of the round, and compare every match with that of a league that had no fault."""
        games = 2 + 2 * max((json.loads(line)["round"] for line in self.lines()), default=0)
        calm = self.folder / "calm.jsonl"
        for words in [(), ("--results", calm)]:
            self.await_exit(self.start(*words, games=games), 0, seconds=3600)
            self.audit()
        expected = {identity(result): outcome(result) for result in map(json.loads, self.lines(calm))}
        for result in self.compare(expected):
            if outcome(result) != expected.get(identity(result)):
                self.find("Wrong results", f"{outcome(result)}, not {expected.get(identity(result))}")

    def compare(self, identities):
        """The results, which must be of these matches, once each."""
        results = [json.loads(line) for line in self.lines()]
        stored = set(map(identity, results))
        self.find("Lost", "matches are missing", len(set(identities) - stored))
        self.find("Doubled", "matches are stored twice", len(results) - len(stored))
        return results

    def report(self):
        """Prints a row of the table. The folder is kept if there is something in it to look into."""
        cells = [self.faults, len(self._seen), *(self.findings[kind] for kind in FINDINGS)]
        minutes = (time.monotonic() - self._started) / 60
        print(f"| {self.name} | {' | '.join(f'{cell:,}' for cell in cells)} | {minutes:.1f} |", flush=True)
        if self.findings:
            print(f"  Its files are in {self.folder}.")
        else:
            shutil.rmtree(self.folder)
