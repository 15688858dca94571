"""Shared by the benchmarks: timing, and a table of baseline, target and measured value."""

import platform
import subprocess
import sys
import time
import timeit

REFERENCE_LOOP_SECONDS = 0.35  # on the two-core machine that the baselines were measured on
ASTORIDS = [sys.executable, "-m", "astorids_gym.competition"]


def best(call, number=1, repeat=5):
    """The seconds that one call takes, in the best of several batches."""
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def command_seconds(*words, **options):
    started = time.perf_counter()
    subprocess.run([*ASTORIDS, *map(str, words)], check=True, capture_output=True, **options)
    return time.perf_counter() - started


def _reference_loop():
    x = 0
    for i in range(5_000_000):
        x += (i % 7) * 0.5


def reference_loop_seconds():
    return best(_reference_loop, repeat=3)


class Report:
    """Prints Markdown rows. Speeds are scaled to the reference machine by timing one plain loop."""

    def __init__(self):
        loop = reference_loop_seconds()
        self.slowness = loop / REFERENCE_LOOP_SECONDS
        print(f"Python {platform.python_version()}; the reference loop took {loop:.3f} s.\n")
        print("| Work | Baseline | Target | Measured | Scaled | Met |\n|:--|--:|--:|--:|--:|:--|")

    def time(self, work, baseline, target, measured, unit):
        self.row(work, baseline, target, measured, measured / self.slowness, unit, at_most=True)

    def rate(self, work, baseline, target, measured, unit="/s"):
        self.row(work, baseline, target, measured, measured * self.slowness, unit, at_most=False)

    def limit(self, work, target, measured, unit):
        """A figure that does not depend on the machine's speed."""
        self.row(work, None, target, measured, None, unit, at_most=True)

    def row(self, work, baseline, target, measured, scaled, unit, at_most):
        def show(value):
            return "–" if value is None else f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"

        judged = measured if scaled is None else scaled
        met = (
            "–" if target is None else "yes" if (judged <= target if at_most else judged >= target) else "NO"
        )
        print(
            f"| {work} | {' | '.join(map(show, (baseline, target, measured, scaled)))} | {met} |", flush=True
        )
