"""The learning curve as a picture."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter


def draw_curve(evaluations: Sequence[Mapping[str, Any]]) -> bytes:
    """A PNG of the `win_rates` in each row of metrics, against its `samples`."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    samples = [row["samples"] for row in evaluations]
    for opponent in evaluations[-1]["win_rates"]:
        axes.plot(samples, [row["win_rates"][opponent] for row in evaluations], marker=".", label=opponent)
    axes.set(xlabel="Samples", ylabel="Win rate on fixed seeds", xlim=(0, None), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(title="Against", loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
