"""The figures in docs/evolution.md.

python benchmarks/sumo.py                   speed; it trains for a few minutes
python benchmarks/sumo.py RUN [RUN ...]     the strength of runs of `astorids train es --game sumo`
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from harness import Report, command_seconds

from astorids_gym.core.registry import load_game
from astorids_gym.training.es import report

# The size that the baselines were measured at: 470 generations of 1,536 matches, with 70% self-play.
BASELINE_SIZE = [
    "population=48",
    "scenarios=32",
    "L2.generations=120",
    "L3.generations=200",
    "L4.generations=150",
]
BASELINE_SIZE += ["retakes=0", "L3.self_play=0.7", "L4.self_play=0.7", "L4.opponents=L0,L1,bots:dodger"]


def speed(folder):
    table, train = Report(), ["train", "es", "--game", "sumo", "--out"]
    command_seconds(*train, folder / "warm", "--quick")
    seconds = command_seconds(*train, folder / "run", *(f"--tune={change}" for change in BASELINE_SIZE))
    rows = [json.loads(line) for line in (folder / "run" / "metrics.jsonl").read_text().splitlines()]
    league = [row["seconds"] for row in rows if row["stage"] == "L3"]
    generation = (league[-1] - league[0]) / (len(league) - 1)
    table.time("A self-play generation of 1,536 matches", 3.6, 0.35, generation, "s")
    table.time("Training L2, L3 and L4: 470 such generations", 29 * 60, 180, seconds, "s")
    table.time("The same, in processor time over all threads", None, None, rows[-1]["cpu_seconds"], "s")
    table.time("The report", 120, 15, command_seconds("train", "report", "--game", "sumo", cwd=folder), "s")


def strength(runs):
    columns = []
    for run in runs:
        tables = report.score_tables(list(report.Report(load_game("sumo"), Path(run)).play(400, threads=2)))
        league, charger = tables[report.ROUND_ROBIN], tables["against L1"]
        column = {"L2 against the charger": league["L2"]["L1"]}
        for level in ("L3", "L4"):
            column[f"{level} against the bot it does worst against"] = min(
                league[level][bot] for bot in ("L0", "L1", "Dodger")
            )
            column[f"{level} against L2"] = league[level]["L2"]
            column[f"{level} against the charger, mean of five conditions"] = charger[level]["mean"]
        columns.append(column)
    print(f"| Score | {' | '.join(runs)} | Mean |\n|:--|{'--:|' * (len(runs) + 1)}")
    for name in columns[0]:
        scores = [column[name] for column in columns]
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in [*scores, mean(scores)])} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        strength(sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))
