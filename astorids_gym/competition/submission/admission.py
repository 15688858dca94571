"""The last job of a submission: check what the playing job left, enter it in the league, and report."""

import tempfile
from pathlib import Path

from astorids_gym.competition.submission import github
from astorids_gym.competition.submission.contest import ENTRIES, Contest, Ticket
from astorids_gym.competition.submission.handover import Handover
from astorids_gym.competition.submission.reception import APPROVAL
from astorids_gym.competition.submission.report import judge, write_report
from astorids_gym.competition.submission.repository import commit_at_tip
from astorids_gym.competition.text import code
from astorids_gym.core.errors import AstoridsError, HostFault, UsageError

LEAGUE_WORKFLOW = "league.yml"


def admit(contest: Contest, ticket: Ticket, handover: Handover, replays_url: str | None) -> bool:
    """Comment on the issue, whatever happened. Gives whether the entry joined."""
    try:
        report, joined = _decide(contest, ticket, handover, replays_url)
    except AstoridsError as error:
        github.answer(ticket.issue, _fault_report(ticket, error), APPROVAL)
        raise
    github.answer(ticket.issue, report, APPROVAL)
    if joined:
        github.start_workflow(LEAGUE_WORKFLOW)
    return joined


def _decide(
    contest: Contest, ticket: Ticket, handover: Handover, replays_url: str | None
) -> tuple[str, bool]:
    failures, fault = handover.outcome()
    if fault or failures.keys() - {ticket.submission.id}:
        raise HostFault(fault or "A baseline could not play.")
    with tempfile.TemporaryDirectory() as scratch:
        trial = contest.trial(ticket.submission, Path(scratch, "checked.jsonl"))
        try:
            taken, left = handover.copy_scheduled(trial)
        except UsageError as error:
            raise HostFault(f"The playing job handed over damaged results. {error}") from None
        if left:
            raise HostFault("The playing job handed over matches that were not scheduled.")
        failure = failures.get(ticket.submission.id) or judge(trial)
        refusal = "To try again, edit the issue to name a new commit." if failure else _join(ticket)
        closing = [f"It has not joined the league. {refusal}" if refusal else "It has joined the league."]
        if taken and replays_url:
            closing.append(f"[Download the replays]({replays_url}), and open one with `astorids watch FILE`.")
        return write_report(ticket.submission, trial, failure, "\n\n".join(closing)), not refusal


def _join(ticket: Ticket) -> str | None:
    """Gives the objection, if the entries at the branch's tip raise one."""
    objection = None

    def enter() -> list[Path]:
        nonlocal objection
        contest = Contest.load()
        if not (objection := contest.objection(ticket)):
            contest.enter(ticket)
        return [ENTRIES]

    commit_at_tip(enter, f"Enter {ticket.submission.id} at {ticket.submission.commit[:12]}")
    return objection


def _fault_report(ticket: Ticket, error: AstoridsError) -> str:
    return (
        f"## {code(ticket.submission.id)} could not be evaluated\n\n"
        f"This is a fault of the host, not of commit {code(ticket.submission.commit)}: {code(str(error))}\n\n"
        f"Nothing has changed. A maintainer can rerun it by adding the `{APPROVAL}` label again."
    )
