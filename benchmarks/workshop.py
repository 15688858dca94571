"""The figures in docs/workshop.md.

python benchmarks/workshop.py verdicts     what `compare` concludes at known win rates, by simulation
python benchmarks/workshop.py strength     the planner against the starter, and the kits against `random`
"""

import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

from astorids_gym.competition import run_match
from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.workshop.sequential import SequentialTest

ENTRY = Path(__file__).parent.parent / "entry"
RUNS, MATCHES = 10_000, 100
SERVERS = {
    "`entry/javascript`": ["node", ENTRY / "javascript" / "agent.js"],
    "`entry/rust`": ["cargo", "run", "--quiet", "--manifest-path", ENTRY / "rust" / "Cargo.toml"],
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


def series(label, agent, rival):
    tally = Tally()
    for match in range(MATCHES):
        side, other = ("red", "blue") if match % 2 else ("blue", "red")
        tally.add(run_match(**{side: agent, other: rival}, seed=1000 + match // 2), side, other)
    cells = tally.cells()
    print(f"| {label} | {cells['W-D-L']} | {cells['Decision ms']} |", flush=True)


def strength():
    print("| Match-up | W-D-L | Mean decision, ms |\n|:--|--:|--:|")
    for name, command in SERVERS.items():
        environment = {"NODE_PATH": "/usr/share/nodejs"} | os.environ
        with subprocess.Popen([*command, "127.0.0.1:0"], stdout=subprocess.PIPE, env=environment) as server:
            try:
                series(f"{name} against `random`", server.stdout.readline().split()[-1].decode(), "random")
            finally:
                server.kill()
    series("`planner` against `entry/my_agent.py`", "planner", str(ENTRY / "my_agent.py"))
    series("`planner` against `bots`", "planner", "bots")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["verdicts", "strength"]:
        {"verdicts": verdicts, "strength": strength}[part]()
