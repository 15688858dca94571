"""A report's pictures."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from astorids_gym.training.es.report import ROUND_ROBIN, Exam

Scores = Mapping[str, Mapping[str, float]]  # by player, then by column
DPI = 110


def draw_report(tables: Mapping[str, Scores], exams: Sequence[Exam], folder: Path) -> None:
    _draw_heatmaps({ROUND_ROBIN: tables[ROUND_ROBIN]}, folder / "round-robin.png")
    if robustness := {title: rows for title, rows in tables.items() if title != ROUND_ROBIN}:
        _draw_heatmaps(robustness, folder / "robustness.png")
    if exams:
        _draw_curves(exams, folder / "training.png")


def _draw_heatmaps(tables: Mapping[str, Scores], path: Path) -> None:
    """The tables side by side. They have the same shape."""
    first = next(iter(tables.values()))
    columns = list(next(iter(first.values())))
    figure = Figure(
        figsize=(len(tables) * (0.62 * len(columns) + 0.7), 0.5 * len(first) + 0.9), layout="tight"
    )
    for axes, (title, rows) in zip(
        figure.subplots(1, len(tables), squeeze=False)[0], tables.items(), strict=True
    ):
        scores = [list(row.values()) for row in rows.values()]
        axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
        for y, row in enumerate(scores):
            for x, score in enumerate(row):
                ink = "white" if abs(score - 0.5) > 0.28 else "black"
                axes.text(x, y, f"{score:.2f}", color=ink, ha="center", va="center")
        axes.axvline(len(columns) - 1.5, color="white", linewidth=4)
        axes.set_xticks(range(len(columns)), columns)
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(title=f"Score, {title}", frame_on=False)
        axes.tick_params(length=0, labelsize=9)
    figure.savefig(path, dpi=DPI)


def _draw_curves(exams: Sequence[Exam], path: Path) -> None:
    """A panel for each stage, whose exams are under that stage's own settings."""
    stages = {name: list(group) for name, group in groupby(exams, lambda exam: exam.stage)}
    rivals = dict.fromkeys(rival for exam in exams for rival in exam.win_rates)
    colors = {rival: colormaps["tab20"](2 * at % 20 + at // 10 % 2) for at, rival in enumerate(rivals)}
    figure = Figure(figsize=(1 + 3.8 * len(stages), 3.4), layout="tight")
    panels = figure.subplots(1, len(stages), sharey=True, squeeze=False)[0]
    for axes, (name, stage) in zip(panels, stages.items(), strict=True):
        for rival in stage[0].win_rates:
            points = [exam.generation for exam in stage], [exam.win_rates[rival] for exam in stage]
            axes.plot(*points, marker=".", color=colors[rival], label=rival)
        axes.set(title=f"Training {name}", xlabel="Generation", ylim=(-0.02, 1.02))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right", fontsize=7, ncols=1 + (len(stage[0].win_rates) > 5))
    panels[0].set_ylabel("Score on fixed seeds")
    figure.savefig(path, dpi=DPI)
