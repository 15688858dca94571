from contextlib import ExitStack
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
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.registry import DEFAULT_GAME

if TYPE_CHECKING:
    from astorids_gym.competition.agents.entry import Entry
    from astorids_gym.competition.league.cluster.coordinator import Cluster
    from astorids_gym.competition.league.league import League

Specs = Annotated[
    list[str] | None,
    Argument(metavar="[[NAME=]SPEC]...", help=f"{SPEC_HELP} With none, the scripted bots play."),
]
EntriesFile = Annotated[Path | None, Option(metavar="FILE", help="A JSON object from name to spec.")]
GamesPerPair = Annotated[int, Option(help="An even number: each seed is played from both sides.")]
Results = Annotated[Path, Option(metavar="FILE", help="Where results are kept, and reused from.")]
Title = Annotated[str, Option(help="The leaderboard's heading.")]
TimeLimit = Annotated[
    str | None, Option(metavar="TIME", help="Begin no build or new seed after this long: 90s, 45m, 5h.")
]
Part = Annotated[str, Option("--shard", metavar="I/N", help="Play only part I of N of the missing matches.")]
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
    csv: Annotated[Path | None, Option(metavar="FILE", help="Save the standings for a spreadsheet.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only tell the matches left, and the hours that they may take.")
    ] = False,
    shard: Part = "1/1",
    merge: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="First take in another file's results, such as a shard's."),
    ] = None,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Play on a Dask cluster: tcp://HOST:8786 or tls://HOST:8786."),
    ] = None,
) -> None:
    """Play a round robin and write its leaderboard. Only the missing matches are played."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.files import make_room_for
    from astorids_gym.competition.league.forecast import forecast
    from astorids_gym.competition.league.league import League
    from astorids_gym.competition.league.merging import news_in
    from astorids_gym.competition.league.schedule import WHOLE, Shard, rounds_for

    rounds, seconds = rounds_for(games_per_pair, "--games-per-pair"), seconds_from(time_limit)
    terms, part = terms_from(game, not turn_based, fixed, overrides), Shard.parse(shard)
    rerun, merge = rerun or [], merge or []
    if rerun and part != WHOLE:
        raise UsageError("Each shard would discard the others' new results. Use --rerun without --shard.")
    _check_files(results, entries_file, merge, leaderboard, csv)
    contest = League(terms, gather_entries(specs, entries_file, game), results, rounds, shard=part)
    progress = ProgressBar()
    if dry_run:
        with progress:
            progress.working("Reading the results")
            contest.read()
            for result in news_in(merge, contest, progress):
                contest.ledger.add(result)
        for discard in contest.discards(rerun):
            contest.ledger.add(discard)
        print(forecast(contest, workers).describe())
        return

    with ExitStack() as stack:
        with progress:
            if cluster is not None:
                progress.working("Connecting to the cluster")
                contest.executor = stack.enter_context(_cluster_at(cluster, results))
            for page in filter(None, (leaderboard, csv)):
                make_room_for(page)
            stack.enter_context(contest.opened(progress))
        try:
            with progress:
                for result in news_in(merge, contest, progress):
                    contest.record(result)
                played = contest.play(progress, seed, workers, rerun, seconds, recorders(replays))
        except KeyboardInterrupt:
            publish(contest, leaderboard, title, csv)
            print(
                "Stopped. Every finished match is saved, and a league on the same results goes on from here."
            )
            raise
        publish(contest, leaderboard, title, csv)
    print(f"Played {played:,} matches. The results are in {results} and the leaderboard in {leaderboard}.")
    if len(contest.entries) - len(contest.set_aside) < 2:
        raise AstoridsError("Fewer than two entries could play.")


def _check_files(
    results: Path, entries_file: Path | None, merge: list[Path], leaderboard: Path, csv: Path | None
) -> None:
    from astorids_gym.competition.league.results import ResultsFile

    for each in merge:
        if not each.is_file():
            raise UsageError(f"There is no results file to merge at {each}.")
    stored = [path for each in (results, *merge) for path in ResultsFile(each).paths()]
    taken = {path.resolve() for path in (*stored, entries_file) if path}
    for label, path in (("leaderboard", leaderboard), ("CSV", csv)):
        if path and path.resolve() in taken:
            raise UsageError(f"The {label} would overwrite {path}. Give it a file of its own.")
        taken.add(leaderboard.resolve())


def _cluster_at(address: str, results: Path) -> "Cluster":
    with needs_extra("cluster"):
        from astorids_gym.competition.league.cluster.coordinator import Cluster

    return Cluster(address, results)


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


def publish(contest: "League", leaderboard: Path, title: str, csv: Path | None) -> None:
    from astorids_gym.competition.files import replace_text
    from astorids_gym.competition.league.leaderboard import (
        leaderboard_page,
        problems,
        standings,
        standings_table,
    )
    from astorids_gym.competition.league.spreadsheet import standings_csv

    rows = standings(contest)
    replace_text(leaderboard, leaderboard_page(contest, rows, title))
    if csv:
        replace_text(csv, standings_csv(rows))
    show_table(standings_table(rows))
    if any(row.provisional for row in rows):
        print("† Provisional: some of its matches are still unplayed.")
    for name, trouble, log in problems(contest, rows):
        show_problem(name, trouble, None if name in contest.set_aside else log)
