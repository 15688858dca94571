import json
import os
import secrets
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from astorids_gym.cli.league import Part, TimeLimit
from astorids_gym.cli.options import seconds_from
from astorids_gym.cli.site import SITE
from astorids_gym.cli.viewing import recorders

contest = Typer(
    help="The steps of the GitHub workflows, each run in the repository's top folder.", no_args_is_help=True
)
Folder = Annotated[Path, Argument(help="What the playing job hands over to the publishing job.")]


@contest.command()
def receive() -> None:
    """Read an issue event, and reply to it. Sets the output `ticket` if its entry is to be evaluated."""
    import msgspec

    from astorids_gym.competition.submission import github, reception
    from astorids_gym.competition.submission.contest import Contest

    event = github.read_event()
    if ticket := reception.receive(Contest.load(), event):
        github.set_output("ticket", msgspec.json.encode(ticket).decode())


@contest.command()
def evaluate(folder: Folder, time_limit: TimeLimit = None) -> None:
    """Build the entry in $TICKET and play it against the baselines."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.entry import EntryFailure
    from astorids_gym.competition.submission.contest import Contest
    from astorids_gym.competition.submission.handover import Handover
    from astorids_gym.competition.submission.reception import ticket_from_environment

    ticket, handover, seconds = ticket_from_environment(), Handover(folder), seconds_from(time_limit)
    with handover.reporting() as failures, ProgressBar() as progress:
        trial = Contest.load().trial(ticket.submission, handover.results)
        try:
            with trial.opened(progress):
                trial.play(
                    progress, secrets.randbits(53), seconds=seconds, observers=recorders(handover.replays)
                )
        except EntryFailure as failure:
            failures[failure.name] = failure
            progress.note(str(failure))


@contest.command()
def admit(folder: Folder) -> None:
    """Check an evaluation, enter its entry if it played, comment, and start the league."""
    from astorids_gym.competition.submission import admission
    from astorids_gym.competition.submission.contest import Contest
    from astorids_gym.competition.submission.handover import Handover
    from astorids_gym.competition.submission.reception import ticket_from_environment

    ticket = ticket_from_environment()
    joined = admission.admit(Contest.load(), ticket, Handover(folder), os.environ.get("REPLAYS_URL"))
    print(f"{ticket.submission.id} has {'' if joined else 'not '}joined the league.")


@contest.command()
def plan() -> None:
    """Share the league's missing matches out among jobs. Sets the output `shards`."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.submission import github
    from astorids_gym.competition.submission.season import plan_season

    github.set_output("shards", json.dumps([f"{number}/{of}" for number, of in plan_season(ProgressBar())]))


@contest.command()
def play(folder: Folder, time_limit: TimeLimit = None, shard: Part = "1/1") -> None:
    """Play the league's missing matches, changing no league file."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.league.schedule import Shard
    from astorids_gym.competition.submission.season import play_season

    with ProgressBar() as progress:
        played = play_season(folder, Shard.parse(shard), seconds_from(time_limit), progress)
    print(f"Played {played:,} matches.")


@contest.command()
def publish(folder: Folder) -> None:
    """Check the new results, and commit them with the leaderboard. Sets the output `changed`."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.submission import github
    from astorids_gym.competition.submission.season import publish_season

    github.set_output("changed", str(publish_season(folder, ProgressBar())).lower())


@contest.command()
def site(
    folder: Folder, out: Annotated[Path, Option(metavar="DIR", help="Where the pages go.")] = SITE
) -> None:
    """Build the league's site, featuring the replays that were handed over."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.league.site.build import build_site
    from astorids_gym.competition.submission.contest import Contest

    rules = Contest.load()
    with ProgressBar() as progress:
        build_site(rules.league(), rules.title, out, folder, progress)
    print(f"Built the site in {out}.")
