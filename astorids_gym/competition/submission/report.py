"""What an entrant is told. Every word from an entrant is inside code, where it can mention nobody."""

import shlex

from astorids_gym.competition.agents.entry import EntryFailure
from astorids_gym.competition.league.evaluation import Evaluation
from astorids_gym.competition.league.league import League
from astorids_gym.competition.match.result import Result
from astorids_gym.competition.submission.issue import Submission
from astorids_gym.competition.text import code, fenced

STAGES = {
    "fetch": "could not be fetched",
    "build": "did not build",
    "start": "did not start",
    "play": "could not play its matches",
}


def judge(trial: League) -> EntryFailure | None:
    """An entry plays well enough to join if it gets through more than half of its matches."""
    name, results = trial.challenger or "", trial.results()
    if trial.unfinished():
        return EntryFailure(name, "play", "its matches did not finish within the time limit")
    failed = [result.stats[result.side_of(name)] for result in results if not _got_through(result, name)]
    if 2 * len(failed) < len(results):
        return None
    reason = (
        f"it failed in {len(failed)} of {len(results)} matches, first by {failed[0].trouble or 'silence'}"
    )
    return EntryFailure(name, "play", reason, failed[0].log or "")


def _got_through(result: Result, name: str) -> bool:
    stats = result.stats[result.side_of(name)]
    return not stats.forfeit and not stats.hang and (stats.actions > 0 or result.steps == 0)


def write_report(
    submission: Submission, trial: League, failure: EntryFailure | None, closing: str = ""
) -> str:
    evaluation = Evaluation.of(submission.id, trial)
    repository = f"{submission.owner}/{submission.repo}"
    outcome = (
        STAGES[failure.stage]
        if failure
        else f"scored {evaluation.overall.win_rate:.0%} against the baselines"
    )
    parts = [
        f"## {code(submission.id)} {outcome}",
        f"Commit {code(submission.commit)} of {code(repository)}.",
    ]
    if failure:
        parts.append(f"**Stage:** {failure.stage}. **Cause:** {code(failure.reason)}")
        parts += ["The end of the log:", fenced(failure.log)] if failure.log else []
        words = ["astorids", "evaluate", submission.spec, "--games", "2", *trial.terms.flags()]
        parts += ["To reproduce it on a machine with Docker:", fenced(shlex.join(words), "sh")]
    if evaluation.results:
        parts += [f"{len(evaluation.results)} matches, half on each side ({trial.terms.describe()})."]
        parts += [evaluation.markdown(with_trouble=not failure)]
    return "\n\n".join([*parts, closing]).strip() + "\n"
