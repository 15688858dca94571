import json
import os
import secrets
from pathlib import Path
from typing import Annotated

from typer import Option

from astorids_gym.cli.options import RUNS, Overrides, Replays, parse_overrides
from astorids_gym.cli.viewing import recorders
from astorids_gym.core.errors import AstoridsError, UsageError

REPORT = RUNS / "report.md"


def submission(
    issue_file: Annotated[Path | None, Option(metavar="FILE", help="The issue's text.")] = None,
    issue_body_env: Annotated[
        str | None, Option(metavar="NAME", help="A variable that holds the issue's text.")
    ] = None,
    parse_only: Annotated[bool, Option("--parse-only", help="Print the entry as JSON, and stop.")] = False,
    games: Annotated[int | None, Option(help="Matches against each baseline. The contest's, or 10.")] = None,
    game: Annotated[str | None, Option(metavar="NAME", help="By default, the contest's game.")] = None,
    overrides: Overrides = None,
    out: Annotated[Path, Option(metavar="FILE", help="Where the report goes.")] = REPORT,
    results: Annotated[
        Path | None, Option(metavar="FILE", help="Where matches are saved as they end, and reused from.")
    ] = None,
    replays: Replays = None,
) -> None:
    """Fetch, build and evaluate the entry in an issue, and write its report. It joins no league."""
    import msgspec
    from msgspec.structs import replace

    from astorids_gym.competition.files import make_room_for, read_text, replace_text
    from astorids_gym.competition.submission.issue import parse_issue

    if (issue_file is None) == (issue_body_env is None):
        raise UsageError("Give either --issue-file or --issue-body-env.")
    if issue_body_env is not None and issue_body_env not in os.environ:
        raise UsageError(f"The variable {issue_body_env} is not set.")
    entry = parse_issue(read_text(issue_file) if issue_file else os.environ[issue_body_env or ""])
    if parse_only:
        print(json.dumps(msgspec.to_builtins(entry)))
        return

    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.entry import EntryFailure
    from astorids_gym.competition.submission.contest import RULES, Contest
    from astorids_gym.competition.submission.report import judge, write_report
    from astorids_gym.competition.text import code

    contest = Contest.load() if RULES.exists() else Contest()
    if game and game != contest.game:
        contest = Contest(game=game)
    games = contest.games_per_baseline if games is None else games
    contest = replace(
        contest, games_per_baseline=games, settings=contest.settings | parse_overrides(overrides)
    )
    trial = contest.trial(entry, results or RUNS / "submissions" / f"{entry.id}-{entry.commit[:12]}.jsonl")
    make_room_for(out)
    with ProgressBar() as progress, trial.opened(progress):
        try:
            trial.play(progress, secrets.randbits(53), observers=recorders(replays))
            failure = judge(trial)
        except EntryFailure as error:
            failure = error
    watching = f"The replays are in {code(str(replays))}. Open one with `astorids watch FILE`."
    report = write_report(entry, trial, failure, watching if replays and trial.ledger.matches else "")
    replace_text(out, report)
    print(report)
    if failure:
        raise AstoridsError(f"{entry.id} failed to {failure.stage}. The report is in {out}.")
    print(f"The report is in {out} and the results in {trial.file.path}.")
