"""The engine, the runner, the leaderboard and start-up times. Run it on an idle machine."""

import itertools
import os
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec
import numpy as np
from harness import ASTORIDS, Report, best, command_seconds

from astorids_gym import Config, Simulation
from astorids_gym.competition import Player, make_agent, run_match
from astorids_gym.competition.league.results import ResultsFile

SEEDS = range(100, 120)


def per_1800_steps(blue, red, seeds):
    run_match(blue, red)
    started = time.perf_counter()
    steps = sum(run_match(blue, red, seed).steps for seed in seeds)
    return (time.perf_counter() - started) / steps * 1800


def matches(report):
    report.time(
        "Bots against bots, per 1,800 steps", 1830, 30, 1e3 * per_1800_steps("bots", "bots", SEEDS), "ms"
    )
    with ExitStack() as stack:
        addresses = []
        for _ in range(2):
            server = subprocess.Popen(
                [*ASTORIDS, "serve", "bots", "--port", "0"], stdout=subprocess.PIPE, text=True
            )
            stack.callback(server.kill)
            addresses.append(server.stdout.readline().split()[-1])
        report.time("The same, both over WebSocket", 2.77, 0.69, per_1800_steps(*addresses, SEEDS[:8]), "s")


def positions():
    """A player, a state and both sides' actions, from every five seconds of some matches."""
    for seed in SEEDS[:6]:
        config = Config.drawn(seed)
        sim, player, bots = (
            Simulation(config, seed),
            Player(),
            {side: make_agent("bots") for side in ("blue", "red")},
        )
        player.prepare_to_play_as("blue", config.params())
        for side, bot in bots.items():
            bot.prepare_to_play_as(side, config.params())
        for step in range(900):
            state = sim.state()
            actions = {side: bot.get_action(state) for side, bot in bots.items()}
            if step % 150 == 149:
                yield player, state, actions
            sim.step(actions)


def forward_model(report):
    cases = list(positions())
    seconds = best(lambda: [player.simulation(state) for player, state, _ in cases], 20)
    report.time("`self.simulation(state)`", 226, 35, 1e6 * seconds / len(cases), "µs")

    sims = [(player.simulation(state), actions) for player, state, actions in cases]

    def ten_steps():
        for start, actions in sims:
            sim = start.copy()
            for _ in range(10):
                sim.step(actions)

    report.time("`sim.step`, ten commands", 113, 15, 1e6 * best(ten_steps, 5) / len(sims) / 10, "µs")
    for count, steps in [(8, 10), (100, 30), (2000, 30)]:
        plans = np.random.default_rng(0).uniform(-1, 1, (count, steps, 5, 3))
        seconds = best(lambda plans=plans: [sim.rollout("blue", plans) for sim, _ in sims], repeat=3)
        rate = len(sims) * count * steps / seconds
        report.rate(f"`sim.rollout`, {count:,} plans of {steps} steps", 8800, 500_000, rate, "steps/s")


def leaderboard(report, folder):
    """A whole league of 50 entries, made of one real result with other names and winners."""
    names, chance = [f"entry{number:02}" for number in range(50)], random.Random(0)
    result, results = run_match("bots", "bots", realtime=True), ResultsFile(folder / "large.jsonl")
    rounds = 82
    for round, (blue, red) in itertools.product(range(rounds), itertools.permutations(range(50), 2)):
        lead = chance.gauss((blue - red) / 3, 6)
        winner = "draw" if abs(lead) < 0.1 else "blue" if lead > 0 else "red"
        sides = {"blue": names[blue], "red": names[red]}
        results.append(msgspec.structs.replace(result, names=sides, winner=winner, round=round))
    specs = [f"{name}=bots" for name in names]
    seconds = command_seconds(
        "league", *specs, "--games-per-pair", 2 * rounds, "--results", results.path, cwd=folder
    )
    report.time(f"Leaderboard from {rounds * 50 * 49:,} results, file to page", 31, 5, seconds, "s")


def start_up(report, folder):
    report.time("`astorids --help`", None, 0.4, best(lambda: command_seconds("--help")), "s")
    report.time(
        "`astorids match bots bots`", None, 2, best(lambda: command_seconds("match", "bots", "bots")), "s"
    )
    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "empty-cache")}
    report.time(
        "`astorids league`, nothing compiled", None, 60, command_seconds("league", cwd=folder, env=cold), "s"
    )


if __name__ == "__main__":
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        matches(report)
        forward_model(report)
        leaderboard(report, Path(scratch))
        start_up(report, Path(scratch))
