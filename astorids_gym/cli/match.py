import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from astorids_gym.cli.options import (
    RUNS,
    SPEC_HELP,
    Fixed,
    Game,
    Overrides,
    Port,
    ReplayFile,
    Seed,
    terms_from,
)
from astorids_gym.cli.output import show_problem, show_table
from astorids_gym.cli.viewing import live_view, prepare_replay, viewers
from astorids_gym.core.registry import DEFAULT_GAME

if TYPE_CHECKING:
    from astorids_gym.competition.agents.entry import Entry
    from astorids_gym.competition.match.result import Result


def match(
    blue: Annotated[str, Argument(help=SPEC_HELP)],
    red: Annotated[str, Argument(help="Its opponent.")],
    seed: Seed = 0,
    realtime: Annotated[bool, Option("--realtime", help="Keep time, as a league does.")] = False,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    strict: Annotated[
        bool, Option("--strict", help="Stop at the first error or rejected command, and save that state.")
    ] = False,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="Save the result.")] = None,
    replay: ReplayFile = None,
    watch: Annotated[bool, Option("--watch", help="Show the match in a browser as it is played.")] = False,
    port: Port = 0,
) -> None:
    """Play one match."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.competition.files import make_room_for, replace_text
    from astorids_gym.competition.match.runner import Observer
    from astorids_gym.competition.match.strict import Strict
    from astorids_gym.competition.match.venue import Venue
    from astorids_gym.core.registry import load_game

    terms = terms_from(game, realtime, fixed, overrides)
    settings = terms.settings(seed)
    entries = [parse_entry(spec, game) for spec in (blue, red)]
    observers: list[Observer] = [Strict(RUNS / "strict")] if strict else []
    if json_file:
        make_room_for(json_file)
    prepare_replay(replay)
    with ProgressBar() as progress:
        for entry in entries:
            progress.working(f"Building {entry.name}")
            entry.build()
    with Venue(terms, attended=True) as venue, live_view(port) if watch else nullcontext() as server:
        result = venue.play(entries, seed, observers=[*viewers(replay, server), *observers])
    show_result(result, entries)
    if json_file:
        params = load_game(game).messages.write_params(settings)
        replace_text(json_file, json.dumps(result.to_dict() | {"params": params}, indent=1) + "\n")


def show_result(result: "Result", entries: Sequence["Entry"]) -> None:
    from astorids_gym.competition.agents.python import PythonEntry
    from astorids_gym.competition.text import Table

    drawn = ", ".join(f"{name}={value}" for name, value in result.drawn.items())
    print(f"Seed {result.seed}, {result.terms.describe()}" + (f": {drawn}" if drawn else ""))
    figures = {"total": result.score} | {
        name: values
        for name, values in result.summary.items()
        if isinstance(values, dict) and all(isinstance(value, int | float) for value in values.values())
    }
    rows = [
        [
            f"{side}: {result.names[side]}",
            *(f"{round(values[side], 1):g}" for values in figures.values()),
            *map(str, (stats.actions, stats.late, stats.errors, stats.rejected)),
            *(f"{ms:.2f}" for ms in (stats.mean_ms, stats.max_ms)),
        ]
        for side, stats in result.stats.items()
    ]
    behaviour = ["Decisions", "Late", "Errors", "Rejected", "Mean ms", "Max ms"]
    show_table(Table(["Agent", *map(str.capitalize, figures), *behaviour], rows))
    for entry, (side, stats) in zip(entries, result.stats.items(), strict=True):
        troubles = stats.troubles()
        log = None if isinstance(entry, PythonEntry) else stats.log  # a local agent's was shown as it came
        for trouble in troubles:
            show_problem(side, trouble, log if trouble == troubles[-1] else None)
    outcome = (
        "A draw" if result.winner == "draw" else f"Winner: {result.winner} ({result.names[result.winner]})"
    )
    forfeit = any(stats.forfeit for stats in result.stats.values())
    how = " by forfeit" if forfeit else " by elimination" if result.summary.get("eliminated") else ""
    print(f"{outcome}{how}, after {result.steps:,} steps.")
