"""The first job of a submission: read the issue, answer at once, and decide whether it is evaluated."""

import re
from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from astorids_gym.competition.submission import github
from astorids_gym.competition.submission.contest import Contest, Ticket
from astorids_gym.competition.submission.issue import BadEntry, Submission, parse_issue
from astorids_gym.competition.text import code, fenced

APPROVAL = "evaluate"
RECEIPT = re.compile(r"<!-- received (?P<entry>\S+ \S+) (?P<at>\S+) -->")


def receive(contest: Contest, event: dict[str, Any]) -> Ticket | None:
    """A ticket, if this `issues` event approves a valid entry. Anything wrong is answered by a comment."""
    issue, labelled = event["issue"], event["action"] == "labeled"
    if labelled and event["label"]["name"].lower() != APPROVAL:
        return None
    if event["action"] == "edited" and "body" not in event.get("changes", {}):
        return None

    refuse = partial(github.answer, issue["number"], spent_label=APPROVAL if labelled else None)
    try:
        submission = parse_issue(issue["body"])
    except BadEntry as error:
        refuse(f"{fenced(str(error))}\n\nEdit the issue to try again.")
        return None
    # An entry dates from when its author gave it, however much later a maintainer approves it.
    receipted = _receipted_at(issue["number"], submission)
    submitted = receipted or datetime.fromisoformat(issue["updated_at"])
    ticket = Ticket(submission, issue["number"], issue["user"]["id"], issue["user"]["login"], submitted)
    if objection := contest.objection(ticket):
        refuse(objection)
        return None

    by_its_author = event["sender"]["id"] == ticket.author
    approved = labelled or (not receipted and by_its_author and contest.trusts(ticket))
    if approved or not receipted:
        github.answer(ticket.issue, _receipt(ticket, approved))
    return ticket if approved else None


def _receipted_at(issue: int, submission: Submission) -> datetime | None:
    """When the issue came to hold this entry, if its latest receipt is for this one."""
    receipts = [found for text in github.own_comments(issue) if (found := RECEIPT.match(text))]
    if receipts and receipts[-1]["entry"] == f"{submission.id} {submission.commit}":
        return datetime.fromisoformat(receipts[-1]["at"])
    return None


def _receipt(ticket: Ticket, approved: bool) -> str:
    submission = ticket.submission
    waiting = f"It will play the baselines when a maintainer adds the `{APPROVAL}` label."
    return (
        f"<!-- received {submission.id} {submission.commit} {ticket.submitted.isoformat()} -->\n"
        f"Received {code(submission.id)} at commit {code(submission.commit)}. "
        + ("It is now being built, and its report will follow here." if approved else waiting)
    )


def ticket_from_environment() -> Ticket:
    return msgspec.json.decode(github.variable("TICKET"), type=Ticket)
