import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from astorids_gym.cli.options import (
    SPEC_HELP,
    Fixed,
    Game,
    Overrides,
    Seed,
    Workers,
    checkpoint_for,
    terms_from,
)
from astorids_gym.cli.output import show_problem, show_table
from astorids_gym.core.registry import DEFAULT_GAME

if TYPE_CHECKING:
    from astorids_gym.competition.workshop.comparison import Comparison


def compare(
    new: Annotated[str, Argument(help=SPEC_HELP)],
    old: Annotated[str, Argument(help="The version to beat.")],
    margin: Annotated[
        int, Option(min=1, max=10, help="Win rates within this many points of 50% count as the same.")
    ] = 10,
    max_games: Annotated[int, Option(help="Give up undecided after this many matches.")] = 4000,
    seed: Seed = 0,
    realtime: Annotated[bool, Option("--realtime", help="Keep time, as a league does.")] = False,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    workers: Workers = None,
    json_file: Annotated[Path | None, Option("--json", metavar="FILE", help="Save the verdict.")] = None,
) -> None:
    """Play two agents until it is clear whether the first is better, worse or no different."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.specs import make_entry, parse_entry
    from astorids_gym.competition.files import make_room_for, replace_text
    from astorids_gym.competition.league.league import League
    from astorids_gym.competition.league.schedule import rounds_for
    from astorids_gym.competition.workshop.comparison import NEW, OLD, Comparison

    rounds, terms = rounds_for(max_games, "--max-games"), terms_from(game, realtime, fixed, overrides)
    typed = {NEW: parse_entry(new, game), OLD: parse_entry(old, game)}
    entries = [make_entry(entry.spec, game, role) for role, entry in typed.items()]
    if json_file:
        make_room_for(json_file)
    comparison = Comparison(margin / 100)

    class Standing(ProgressBar):
        def counted(self, done: int, total: int) -> None:
            self.show(_standing(comparison))

    checkpoint = checkpoint_for("compare", entries, terms, seed, rounds)
    league = League(terms, entries, checkpoint, rounds, challenger=NEW)
    with Standing() as progress, league.opened(progress):
        unknowable = league.unknowable()
        if unknowable or not any(map(comparison.add, league.results())):
            league.play(progress, seed, workers, rerun=unknowable, enough=comparison.add)
        league.file.delete()
    _show(comparison, {role: entry.name for role, entry in typed.items()}, margin)
    if json_file:
        replace_text(json_file, json.dumps(comparison.to_dict(), indent=1) + "\n")


def _standing(comparison: "Comparison") -> str:
    if not comparison.matches:
        return "Playing the first pair"
    new = comparison.tallies["new"]
    low, high = new.win_rate_interval()
    return f"Win rate {new.win_rate:.0%} ({100 * low:.0f}–{high:.0%}) in {new.matches:,} matches"


def _show(comparison: "Comparison", names: dict[str, str], margin: int) -> None:
    from astorids_gym.competition.text import Table

    cells = {f"{role}: {names[role]}": tally.cells() for role, tally in comparison.tallies.items()}
    columns = next(iter(cells.values()))
    show_table(Table(["Agent", *columns], [[name, *row.values()] for name, row in cells.items()]))
    for role, tally in comparison.tallies.items():
        if tally.troubled:
            show_problem(role, tally.troubled.trouble, tally.troubled.log)
    meanings = {
        "better": "The new agent is the stronger.",
        "worse": "The new agent is the weaker.",
        "same": f"No real difference: under {margin} points either way. A lower --margin looks closer.",
        "undecided": "It needs more matches than --max-games allows.",
    }
    print(f"{_standing(comparison)}. The range is a 95% interval.")
    print(f"Verdict: {comparison.test.verdict}. {meanings[comparison.test.verdict]}")
