from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from astorids_gym.cli.options import (
    RUNS,
    SPEC_HELP,
    Fixed,
    Game,
    Overrides,
    Replays,
    Seed,
    TurnBased,
    Workers,
    seconds_from,
    terms_from,
)
from astorids_gym.cli.output import show_problem, show_table
from astorids_gym.cli.viewing import recorders
from astorids_gym.core.errors import AstoridsError, UsageError
from astorids_gym.core.registry import DEFAULT_GAME

if TYPE_CHECKING:
    from astorids_gym.competition.agents.entry import Entry
    from astorids_gym.competition.league.league import League

Specs = Annotated[
    list[str] | None,
    Argument(metavar="[[NAME=]SPEC]...", help=f"{SPEC_HELP} With none, the built-in agents play."),
]
EntriesFile = Annotated[Path | None, Option(metavar="FILE", help="A JSON object from name to spec.")]
GamesPerPair = Annotated[int, Option(help="An even number: each seed is played from both sides.")]
Results = Annotated[Path, Option(metavar="FILE", help="Where results are kept, and reused from.")]
Title = Annotated[str, Option(help="The leaderboard's heading.")]
TimeLimit = Annotated[
    str | None, Option(metavar="TIME", help="Begin no build or new seed after this long: 90s, 45m, 5h.")
]
RESULTS, LEADERBOARD = RUNS / "league" / "results.jsonl", RUNS / "league" / "leaderboard.md"


def league(
    specs: Specs = None,
    entries_file: EntriesFile = None,
    games_per_pair: GamesPerPair = 4,
    seed: Seed = 0,
    turn_based: TurnBased = False,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    workers: Workers = None,
    results: Results = RESULTS,
    leaderboard: Annotated[Path, Option(metavar="FILE", help="The Markdown page to write.")] = LEADERBOARD,
    title: Title = "Astorids league",
    rerun: Annotated[
        list[str] | None, Option(metavar="NAME", help="Discard this entry's results and play them again.")
    ] = None,
    time_limit: TimeLimit = None,
    replays: Replays = None,
) -> None:
    """Play a round robin and write its leaderboard. Only the missing matches are played."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.files import make_room_for
    from astorids_gym.competition.league.league import League
    from astorids_gym.competition.league.schedule import rounds_for

    rounds, seconds = rounds_for(games_per_pair, "--games-per-pair"), seconds_from(time_limit)
    terms = terms_from(game, not turn_based, fixed, overrides)
    if leaderboard.resolve() in [path.resolve() for path in (results, entries_file) if path]:
        raise UsageError(f"The leaderboard would overwrite {leaderboard}. Give it a file of its own.")
    contest = League(terms, gather_entries(specs, entries_file, game), results, rounds)
    make_room_for(leaderboard)
    progress = ProgressBar()
    with contest.opened(progress):
        try:
            with progress:
                played = contest.play(progress, seed, workers, rerun or (), seconds, recorders(replays))
        except KeyboardInterrupt:
            publish(contest, leaderboard, title)
            print(
                "Stopped. Every finished match is saved, and a league on the same results goes on from here."
            )
            raise
        publish(contest, leaderboard, title)
    print(f"Played {played:,} matches. The results are in {results} and the leaderboard in {leaderboard}.")
    if len(contest.entries) - len(contest.set_aside) < 2:
        raise AstoridsError("Fewer than two entries could play.")


def gather_entries(specs: list[str] | None, entries_file: Path | None, game: str) -> list["Entry"]:
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.competition.league.roster import load_entries
    from astorids_gym.core.registry import load_game

    if not specs and not entries_file:
        bots = load_game(game).bots
        # A bot with two names plays under the first.
        specs = [spec for at, spec in enumerate(bots) if bots[spec] not in list(bots.values())[:at]]
    listed = load_entries(entries_file, game) if entries_file else []
    return listed + [parse_entry(spec, game) for spec in specs or ()]


def publish(contest: "League", leaderboard: Path, title: str) -> None:
    from astorids_gym.competition.files import replace_text
    from astorids_gym.competition.league.leaderboard import (
        leaderboard_page,
        problems,
        standings,
        standings_table,
    )

    rows = standings(contest)
    replace_text(leaderboard, leaderboard_page(contest, rows, title))
    show_table(standings_table(rows))
    if any(row.provisional for row in rows):
        print("† Provisional: some of its matches are still unplayed.")
    for name, trouble, log in problems(contest, rows):
        show_problem(name, trouble, None if name in contest.set_aside else log)
