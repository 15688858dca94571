"""The figures in docs/workshop.md. Run it from the top of the repository.

python benchmarks/workshop.py verdicts     what `compare` concludes at known win rates, by simulation
python benchmarks/workshop.py kits         the Rust and JavaScript kits against `random`
python benchmarks/workshop.py planner      the planner against the starter
python benchmarks/workshop.py journey      how long `check` and `compare` take on a new entry; needs Docker
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from harness import ASTORIDS, command_seconds

from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.workshop.sequential import SequentialTest

ENTRY = Path("entry")
RUNS, MATCHES = 10_000, 100
SERVERS = {
    "javascript": ["node", ENTRY / "javascript" / "agent.js"],
    "rust": ["cargo", "run", "--quiet", "--manifest-path", ENTRY / "rust" / "Cargo.toml"],
}


def simulate(stream, win_rate, margin, linked):
    """One comparison. If `linked`, the seed decides both of its matches, which is the hardest case."""
    test, tally = SequentialTest(margin), Tally()
    while test.verdict == "undecided":
        first = stream.random() < win_rate
        wins = first + (first if linked else stream.random() < win_rate)
        tally.wins, tally.losses = tally.wins + wins, tally.losses + 2 - wins
        test.add(wins / 2)
    return test.verdict, tally


def verdicts():
    print(
        "| Margin | True win rate | `better` | `same` | `worse` | Mean matches | Interval holds the truth |"
    )
    print("|--:|:--|--:|--:|--:|--:|--:|")
    cases = [(0.5, False), (0.5, True), (0.55, False), (0.6, False), (0.65, False), (0.9, False)]
    for margin, (win_rate, linked) in [(0.1, case) for case in cases] + [(0.05, cases[0]), (0.05, cases[2])]:
        stream = random.Random(0)
        found, tallies = zip(*(simulate(stream, win_rate, margin, linked) for _ in range(RUNS)), strict=True)
        shares = " | ".join(f"{Counter(found)[name] / RUNS:.1%}" for name in ("better", "same", "worse"))
        held = mean(low <= win_rate <= high for low, high in map(Tally.win_rate_interval, tallies))
        case = f"{win_rate:.0%}" + ", both matches of a seed alike" * linked
        matches = mean(tally.matches for tally in tallies)
        print(f"| {100 * margin:.0f} | {case} | {shares} | {matches:.0f} | {held:.0%} |", flush=True)


def evaluate(agent, rival):
    words = ["evaluate", agent, "--opponents", rival, "--games", str(MATCHES), "--turn-based"]
    subprocess.run([*ASTORIDS, *words], check=True)


def kits():
    environment = {"NODE_PATH": "/usr/share/nodejs"} | os.environ  # where Debian's node-ws is
    for language, command in SERVERS.items():
        print(f"\nentry/{language}", flush=True)
        with subprocess.Popen([*command, "127.0.0.1:0"], stdout=subprocess.PIPE, env=environment) as server:
            try:
                evaluate(server.stdout.readline().split()[-1].decode(), "random")
            finally:
                server.kill()


def planner():
    evaluate("planner", "entry/my_agent.py")


def journey():
    """From a new Python entry to a check in the sandbox, and to a verdict on a small change."""
    with tempfile.TemporaryDirectory() as folder:
        command_seconds("new", folder)
        print(f"Build and check: {command_seconds('check', 'docker:.', cwd=folder):.0f} s")
        print(f"Check, once built: {command_seconds('check', 'docker:.', cwd=folder):.0f} s")
        starter = Path(folder, "my_agent.py").read_text()
        Path(folder, "changed.py").write_text(starter.replace("0.6 * gun_range", "0.8 * gun_range"))
        seconds = command_seconds("compare", "changed.py", "my_agent.py", "--json", "out.json", cwd=folder)
        print(f"Compare: {seconds:.0f} s for", json.loads(Path(folder, "out.json").read_text()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (verdicts, kits, planner, journey)}
    for name in sys.argv[1:] or parts:
        parts[name]()
