"""Timing, containers and memory under the real runner. Run it on an idle machine with Docker."""

import gc
import resource
import tempfile
import time
from pathlib import Path

from harness import Report, command_seconds

from astorids_gym.competition import Player, make_agent, run_match
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.match.venue import Venue

REPOSITORY = Path(__file__).parent.parent


class Thinker(Player):
    """Keeps a core busy for 20 ms on each step."""

    def get_action(self, state):
        done = time.thread_time() + 0.020
        while time.thread_time() < done:
            pass
        return {"ships": []}


def late_steps(report):
    result = run_match(Thinker, Thinker, realtime=True, overrides={"team_lives": 0})
    for side, stats in result.stats.items():
        report.limit(f"Late steps of a 20 ms agent, {side}", 2, 100 * stats.late / result.steps, "%")


def container(report):
    entry = make_agent(f"docker:{REPOSITORY}")
    entry.build()
    host, started = entry.host(), time.perf_counter()
    try:
        host.start(entry.name)
        report.time(
            "The starter container, from start to answer", None, 10, time.perf_counter() - started, "s"
        )
    finally:
        host.stop()
    with tempfile.TemporaryDirectory() as scratch:
        seconds = command_seconds("evaluate", f"image:{entry.image}", cwd=scratch)
    report.time("Its evaluation against the baselines, once built", None, 300, seconds, "s")


def memory(report):
    def peak_mb():
        gc.collect()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    entries = [parse_entry(spec, "astorids") for spec in (str(REPOSITORY / "entry" / "my_agent.py"), "bots")]
    with Venue(Terms.of("astorids", realtime=True, overrides={"battle_seconds": 2})) as venue:
        for seed in range(1100):
            if seed == 100:
                settled = peak_mb()
            venue.play(entries, seed)
    report.limit("Growth of the runner over 1,000 short matches", 2, peak_mb() - settled, "MB")


if __name__ == "__main__":
    report = Report()
    memory(report)  # first, while the peak is still its own
    late_steps(report)
    container(report)
