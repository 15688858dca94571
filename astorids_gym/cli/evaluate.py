from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from astorids_gym.cli.options import (
    SPEC_HELP,
    Fixed,
    Game,
    Overrides,
    Replays,
    Seed,
    TurnBased,
    Workers,
    checkpoint_for,
    terms_from,
)
from astorids_gym.cli.output import show_problem, show_table
from astorids_gym.cli.viewing import recorders
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME

if TYPE_CHECKING:
    from astorids_gym.competition.league.evaluation import Evaluation


def evaluate(
    agent: Annotated[str, Argument(help=SPEC_HELP)],
    more_opponents: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    name: Annotated[str | None, Option(help="The agent's name in the report.  [default: entry]")] = None,
    opponents: Annotated[
        list[str] | None, Option(metavar="SPEC...", help="By default, the game's baselines.")
    ] = None,
    games: Annotated[int, Option(help="Matches against each opponent, half on each side.")] = 10,
    seed: Seed = 0,
    turn_based: TurnBased = False,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    workers: Workers = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save the report as Markdown.")] = None,
    replays: Replays = None,
) -> None:
    """Play an agent against the baselines, and explain how it did."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.specs import NAMED, make_entry, parse_entry
    from astorids_gym.competition.files import make_room_for, replace_text
    from astorids_gym.competition.league.evaluation import Evaluation
    from astorids_gym.competition.league.league import League
    from astorids_gym.competition.league.schedule import rounds_for
    from astorids_gym.competition.text import cell
    from astorids_gym.core.registry import load_game

    if more_opponents and not opponents:
        raise UsageError(
            f"evaluate takes one agent. To choose whom it plays: --opponents {more_opponents[0]}"
        )
    rounds, terms = rounds_for(games, "--games"), terms_from(game, not turn_based, fixed, overrides)
    named = NAMED.fullmatch(agent)
    entry = make_entry(named["spec"] if named else agent, game, name or (named["name"] if named else "entry"))
    specs = [*opponents, *(more_opponents or ())] if opponents else load_game(game).baselines
    entries = [entry, *(parse_entry(spec, game) for part in specs for spec in part.split(","))]
    if out:
        make_room_for(out)

    checkpoint = checkpoint_for("evaluate", entries, terms, seed, rounds)
    league = League(terms, entries, checkpoint, rounds, challenger=entry.name)
    with ProgressBar() as progress, league.opened(progress):
        league.play(progress, seed, workers, rerun=league.unknowable(), observers=recorders(replays))
        evaluation = Evaluation.of(entry.name, league)
        league.file.delete()
    _show(evaluation)
    if out:
        replace_text(
            out, f"# {cell(entry.name)}\n\nPlayed in {terms.describe()}.\n\n{evaluation.markdown()}\n"
        )


def _show(evaluation: "Evaluation") -> None:
    for table in evaluation.tables():
        show_table(table)
    print(f"Ranges are 95% intervals. The slowest decision took {evaluation.slowest_ms():.1f} ms.")
    if stats := evaluation.overall.troubled:
        show_problem(evaluation.name, stats.trouble, stats.log)
    if command := evaluation.loss_command():
        print(f"Play a loss again:\n  {command}")
