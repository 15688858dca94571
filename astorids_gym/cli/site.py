from pathlib import Path
from typing import Annotated

from typer import Option

from astorids_gym.cli.league import RESULTS, EntriesFile, GamesPerPair, Specs, Title, gather_entries
from astorids_gym.cli.options import RUNS, Fixed, Game, Overrides, TurnBased, terms_from
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME

SITE = RUNS / "site"


def site(
    specs: Specs = None,
    entries_file: EntriesFile = None,
    games_per_pair: GamesPerPair = 4,
    turn_based: TurnBased = False,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    results: Annotated[Path, Option(metavar="FILE", help="The league's results.")] = RESULTS,
    title: Title = "Astorids league",
    replays: Annotated[
        Path | None, Option(metavar="DIR", help="Feature the .replay files in and under this folder.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the pages go.")] = SITE,
) -> None:
    """Build a league's web site. Name its entries and terms as you did for `league`."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.league.league import League
    from astorids_gym.competition.league.schedule import rounds_for
    from astorids_gym.competition.league.site.build import build_site

    terms = terms_from(game, not turn_based, fixed, overrides)
    rounds = rounds_for(games_per_pair, "--games-per-pair")
    if not results.is_file():
        raise UsageError(f"There is no results file at {results}. Play a league first, or give --results.")
    if replays and not replays.is_dir():
        raise UsageError(f"There is no folder of replays at {replays}.")
    contest = League(terms, gather_entries(specs, entries_file, game), results, rounds)
    with ProgressBar() as progress:
        build_site(contest, title, out, replays, progress)
    if not contest.ledger.matches and results.stat().st_size:
        print(f"No result in {results} is between these entries' current versions, in {terms.describe()}.")
    print(f"Built the site of {contest.ledger.matches:,} matches. Open {out / 'index.html'}.")
