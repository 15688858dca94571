"""The speed of the environments, of PPO and of a model's decision. Needs the train extra."""

import dataclasses
import itertools
import json
import resource
import sys
import tempfile
from pathlib import Path

import gymnasium
from harness import Report, best, command_seconds

from astorids_gym import Simulation
from astorids_gym.competition import make_agent

SHIPS = 5


def single(report):
    env = gymnasium.make("Astorids-v0")
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(5000)]

    def play():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()

    report.rate("`Astorids-v0`, random actions", 2_800, 30_000, len(actions) / best(play), "steps/s")


def vector(report, matches, target):
    envs = gymnasium.make_vec("Astorids-v0", matches)
    envs.reset(seed=0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(50)])
    rate = matches * SHIPS / best(lambda: envs.step(next(actions)), number=600, repeat=2)
    report.rate(f"A vector of {matches:,}, with observations", None, target, rate, "ship-steps/s")
    envs.close()


def decision(report, spec):
    sim, agent = Simulation(), make_agent(spec)
    agent.policy = dataclasses.replace(agent.policy, repeat=1)  # so that the network runs in every step
    agent.prepare_to_play_as("blue", sim.config.params())
    for _ in range(150):
        sim.step({"blue": agent.get_action(sim.state())})
    state = sim.state()
    seconds = best(lambda: agent.get_action(state), number=200)
    report.time(f"`{spec}` decides, from JSON", None, 0.3, 1000 * seconds, "ms")


def ppo(report):
    with tempfile.TemporaryDirectory() as folder:
        command_seconds("train", "ppo", "--out", folder, "--samples", "5M")
        rows = [json.loads(line) for line in Path(folder, "metrics.jsonl").read_text().splitlines()]
    first, last = rows[0], rows[-1]  # after compiling; with snapshots, an evaluation and checkpoints
    samples = last["samples"] - first["samples"]
    rate = samples / (last["seconds"] - first["seconds"])
    report.rate("PPO at its defaults, one epoch", 11_000, 100_000, rate, "samples/s")
    report.rate("The same, counting each held step", 11_000, 100_000, 3 * rate, "ship-steps/s")
    report.time(
        "Its CPU time for a sample",
        None,
        None,
        1e6 * (last["cpu_seconds"] - first["cpu_seconds"]) / samples,
        "µs",
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    report.limit("Its peak memory", 2000, peak / 1e6, "MB")


if __name__ == "__main__":
    report = Report()
    single(report)
    vector(report, 16, None)
    vector(report, 1024, 1_000_000)
    decision(report, "champion")
    ppo(report)
