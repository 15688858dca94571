"""`astorids train es` and `astorids train report`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from astorids_gym.cli.options import RUNS, Game, Overrides, pairs_from
from astorids_gym.cli.output import show_table
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.registry import DEFAULT_GAME

Threads = Annotated[int, Option(min=1, max=256, help="The result is the same for any number.")]
CORES = min(os.cpu_count() or 1, 4)  # more threads would only queue for the interpreter


def es(
    game: Game = DEFAULT_GAME,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The run's folder. A run that is there resumes.  [default: runs/es/GAME]"),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Decides the first weights and every match.")] = 0,
    quick: Annotated[bool, Option("--quick", help="A smoke run: a few small generations a stage.")] = False,
    tune: Annotated[
        list[str] | None,
        Option(metavar="[STAGE.]KEY=VALUE", help="Change an option, such as sigma=0.1 or population=96."),
    ] = None,
    overrides: Overrides = None,
    threads: Threads = CORES,
) -> None:
    """Train networks by evolution strategies, through the stages of the game's curriculum."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.core.registry import load_game
    from astorids_gym.training.es.options import QUICK, Options
    from astorids_gym.training.es.train import train

    changes = (QUICK if quick else {}) | pairs_from("--tune", tune, "sigma=0.1")
    options = Options.of(load_game(game), seed, changes, pairs_from("--set", overrides, "decision_ms=50"))
    out = out or RUNS / "es" / (f"{options.game}-quick" if quick else options.game)
    with ProgressBar() as progress:
        progress.working("Compiling")
        for row in train(options, out, threads):
            progress.show(
                f"Generation {row['generation']} of {row['planned']}", row["generation"], row["planned"]
            )
            if "win_rates" in row:
                rates = "  ".join(f"{name} {rate:4.0%}" for name, rate in row["win_rates"].items())
                progress.note(
                    f"{row['stage']} generation {row['generation']:4} {row['seconds']:5.0f} s   {rates}"
                )
    print(f"The run is complete. Measure its models: astorids train report {out} --game {options.game}")


def report(
    run: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A run of `train es`. By default, the game's own levels.")
    ] = None,
    game: Game = DEFAULT_GAME,
    matches: Annotated[int, Option(min=1, max=100_000, help="For each cell.")] = 400,
    out: Annotated[Path, Option(metavar="DIR", help="Where the counts and pictures go.")] = RUNS / "report",
    threads: Threads = CORES,
) -> None:
    """Play the levels of `train es` against each other and under changed conditions, and plot the scores."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.files import make_room_for, replace_text
    from astorids_gym.competition.text import Table
    from astorids_gym.core.registry import load_game
    from astorids_gym.training.es.report import Report, counts_csv, score_tables

    with needs_extra("plots"):
        from astorids_gym.training.es.plots import draw_report

    contest, cells = Report(load_game(game), run), []
    make_room_for(out / "counts.csv")
    with ProgressBar() as progress:
        for cell in contest.play(matches, threads):
            cells.append(cell)
            progress.counted(len(cells) * matches, len(contest.fixtures) * matches)
    replace_text(out / "counts.csv", counts_csv(cells))
    tables = score_tables(cells)
    for title, rows in tables.items():
        lines = [[player, *(f"{score:.3f}" for score in row.values())] for player, row in rows.items()]
        show_table(Table([title, *next(iter(rows.values()))], lines))
    draw_report(tables, contest.exams, out)
    print(f"A score is wins and half the ties, over {matches} matches. The counts and pictures are in {out}.")
