import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from astorids_gym.cli.evolve import es, report
from astorids_gym.cli.options import RUNS, Fixed, Game, Overrides, pairs_from
from astorids_gym.core.errors import UsageError
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.registry import DEFAULT_GAME

train = Typer(help="Train an agent.", no_args_is_help=True)

Specs = list[str] | None


@train.command()
def ppo(
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder. A run that is there resumes.")] = RUNS
    / "ppo",
    samples: Annotated[
        str | None,
        Option(
            metavar="COUNT",
            help="How long to train, such as 500k or 20M. By default, some minutes' worth.",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Decides the first weights and every match.")] = 0,
    network: Annotated[Literal["mlp", "attention"], Option(help="The kind of network.")] = "mlp",
    per_seat: Annotated[
        bool, Option("--per-seat", help="In soccer, train one robot's network, not a whole team's.")
    ] = False,
    start_from: Annotated[
        str | None, Option(metavar="MODEL", help="Begin with this model's weights, not random ones.")
    ] = None,
    opponent: Annotated[
        Specs, Option(metavar="SPEC", help="A bot or model to spar with, in place of the game's choice.")
    ] = None,
    hold_out: Annotated[Specs, Option(metavar="SPEC", help="A bot to leave out. May be repeated.")] = None,
    reward: Annotated[
        Specs, Option(metavar="KEY=VALUE", help="Change a reward weight, such as zone=1.")
    ] = None,
    tune: Annotated[
        Specs,
        Option(metavar="KEY=VALUE", help="Change a trainer option, such as epochs=2 or hidden=256,256."),
    ] = None,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    mlflow: Annotated[bool, Option("--mlflow", help="Log the options and metrics to MLflow too.")] = False,
) -> None:
    """Train a network by proximal policy optimisation, against bots and its own past."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.training.options import Options

    options = Options.tuned(
        pairs_from("--tune", tune, "epochs=2"),
        game=game,
        samples=None if samples is None else count_from(samples),
        seed=seed,
        network=network,
        per_seat=per_seat,
        start_from=start_from,
        opponents=[spec.strip() for spec in opponent or ()] or None,
        hold_out=[spec.strip().lower() for spec in hold_out or ()],
        rewards=pairs_from("--reward", reward, "zone=1"),
        fixed=fixed,
        overrides=pairs_from("--set", overrides, "battle_seconds=5"),
    )
    with needs_extra("train"):
        from astorids_gym.training import ppo

    rows = ppo.train(options, out)
    if mlflow:
        with needs_extra("mlflow"):
            from astorids_gym.training.tracking import tracked

        rows = tracked(rows, options, out)
    run_seconds = run_samples = 0
    with ProgressBar() as progress:
        progress.show("Compiling")
        for row in rows:
            if "compile_seconds" in row:
                progress.note(f"Compiled in {row['compile_seconds']:.1f} s.")
            if "run_seconds" in row:
                run_seconds, run_samples = run_seconds + row["run_seconds"], run_samples + row["run_samples"]
            progress.show(
                f"Sampled {row['samples']:,} of {options.samples:,}", row["samples"], options.samples
            )
            if "win_rates" in row:
                rates = "  ".join(f"{spec} {rate:4.0%}" for spec, rate in row["win_rates"].items())
                progress.note(f"{row['samples'] / 1e6:6.1f}M samples {row['seconds']:5.0f} s   {rates}")
    if run_seconds:
        rate = run_samples / run_seconds
        print(f"The compiled program ran for {run_seconds:.1f} s, at {rate:,.0f} samples/s.")
    option = "" if game == DEFAULT_GAME else f" --game {game}"
    print(f"The run is complete. Try its best model: astorids evaluate {out / 'best.npz'}{option}")


train.command()(es)
train.command()(report)


def count_from(text: str) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?(?:e\d)?) ?([kmb]?)", re.sub("[,_]", "", text.strip().lower()))
    if not found:
        raise UsageError(f"A number of samples looks like 500000, 500k or 20M, not {text!r}.")
    return round(float(found[1]) * {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}[found[2]])
