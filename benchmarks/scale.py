"""A league of 2,000,000 results, and the gain from a second worker. Run it on an idle machine.

usage: python benchmarks/scale.py [size | pool | cluster]...

The large league is made once, in runs/scale/, which takes a few minutes.
"""

import itertools
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import ASTORIDS, Report
from msgspec.structs import replace

from astorids_gym.competition import run_match
from astorids_gym.competition.league.results import ResultsFile

ENTRIES, ROUNDS = 100, 203
FOLDER = Path("runs/scale")
MATCHES, WARM_UP = 900, 120


def make_league():
    """Real matches, with the names, commits, seeds, settings and timings of 100 submissions."""
    chance = random.Random(0)
    commits = {f"entrant-{number:03}": chance.randbytes(20).hex() for number in range(ENTRIES)}
    skills = {name: chance.gauss(0, 6) for name in commits}
    played = [run_match("bots", "bots:pincer", seed, realtime=True) for seed in range(1000)]
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    file = ResultsFile(FOLDER / "r.jsonl")

    def timed(stats):
        mean = chance.uniform(0.3, 25)
        times = {"mean_ms": mean, "total_ms": mean * stats.actions, "max_ms": mean * chance.uniform(1, 3)}
        trouble = {"rejected": 3, "first_rejection": "ship 7 is not yours"} if chance.random() < 0.02 else {}
        return replace(stats, **{name: round(ms, 3) for name, ms in times.items()}, **trouble)

    for number, pair in itertools.product(range(ROUNDS), itertools.combinations(commits, 2)):
        seed, drawn = chance.getrandbits(53), chance.choice(played).drawn
        for blue, red in (pair, pair[::-1]):
            real, lead = chance.choice(played), chance.gauss(skills[blue] - skills[red], 6)
            facts = {
                "names": {"blue": blue, "red": red},
                "versions": {"blue": commits[blue], "red": commits[red]},
                "winner": "draw" if abs(lead) < 0.1 else "blue" if lead > 0 else "red",
                "stats": {side: timed(stats) for side, stats in real.stats.items()},
                "wall_seconds": round(chance.uniform(2, 50), 3),
            }
            file.append(replace(real, round=number, seed=seed, drawn=drawn, **facts))
    specs = {name: f"git:https://github.com/{name}/agent@{commit}" for name, commit in commits.items()}
    (FOLDER / "entries.json").write_text(json.dumps(specs))


def size(report):
    if not (FOLDER / "entries.json").exists():
        make_league()
    # One round is missing. With no time to play it, nothing is fetched or built.
    league = ["--entries-file", "entries.json", "--results", "r.jsonl", "--games-per-pair", 2 * ROUNDS + 2]
    commands = {
        "`league`": (["league", "--time-limit", "0s", "--leaderboard", "board.md"], 60, 1000),
        "`league --dry-run`": (["league", "--dry-run"], 60, 1000),
        "`site`": (["site", "--out", "site"], None, None),
    }
    for label, (words, seconds, megabytes) in commands.items():
        started = time.perf_counter()
        command = subprocess.Popen(
            [*ASTORIDS, *map(str, words + league)], cwd=FOLDER, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(command.pid, 0)
        assert status == 0
        report.time(label, None, seconds, time.perf_counter() - started, "s")
        report.time(f"{label}, processor time", None, None, usage.ru_utime + usage.ru_stime, "s")
        report.limit(f"{label}, peak memory", megabytes, usage.ru_maxrss * 1024 / 1e6, "MB")
    sizes = [path.stat().st_size / 1e6 for path in ResultsFile(FOLDER / "r.jsonl").paths()]
    report.limit("The largest segment", 100, max(sizes[:-1]), "MB")
    report.limit(f"All {len(sizes) - 1} segments", None, sum(sizes[:-1]), "MB")
    report.limit("The leaderboard", 500, (FOLDER / "board.md").stat().st_size / 1e3, "kB")


def matches_a_second(*options):
    """Once all the workers have started."""
    words = ["league", "bots", "bots:pincer", "bots:zone", "--turn-based", "--games-per-pair", MATCHES // 3]
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "r.jsonl")
        results.touch()
        command = [*ASTORIDS, *map(str, [*words, *options, "--results", results])]
        with (
            subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as league,
            results.open("rb") as file,
        ):
            lines, marks = 0, []
            for count in (WARM_UP, MATCHES):
                while (lines := lines + file.read().count(b"\n")) < count:
                    assert not league.poll()
                    time.sleep(0.05)
                marks.append((lines, time.perf_counter()))
    return (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1])


@contextmanager
def dask(workers):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        for words in (
            ["scheduler", "--port", str(port)],
            *[["worker", address, "--nthreads", "1"]] * workers,
        ):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *local], stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
        yield address


def gain(report, label, target, one, two):
    report.rate(f"{label}, one worker", None, None, one, "matches/s")
    report.rate(f"{label}, two workers", None, None, two, "matches/s")
    report.row(f"{label}, the gain", None, target, two / one, None, "times", at_most=False)


def pool(report):
    gain(report, "Local", 1.7, *(matches_a_second("--workers", workers) for workers in (1, 2)))


def cluster(report):
    rates = []
    for workers in (1, 2):
        with dask(workers) as address:
            rates.append(matches_a_second("--cluster", address))
    gain(report, "Dask", None, *rates)


if __name__ == "__main__":
    parts, report = {"size": size, "pool": pool, "cluster": cluster}, Report()
    for name in sys.argv[1:] or parts:
        parts[name](report)
