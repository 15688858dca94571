"""Committing to a branch that other jobs are committing to as well."""

import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from astorids_gym.competition.submission.github import BOT, variable
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import HostFault, UsageError

ATTEMPTS = 10
IDENTITY = ["-c", f"user.name={BOT}", "-c", f"user.email=41898282+{BOT}@users.noreply.github.com"]


def commit_at_tip(change: Callable[[], list[Path]], message: str) -> bool:
    """Make a change on the branch's tip and push the files that it names. Gives whether any had changed.

    Text is never merged: after a rejected push, the change is made again from the new tip.
    """
    branch = variable("GITHUB_REF_NAME")
    if _git("status", "--porcelain", "--untracked-files=no"):
        raise UsageError("This checkout has uncommitted changes, which must not be published by accident.")
    for attempt in range(ATTEMPTS):
        _git("fetch", "--quiet", "origin", f"refs/heads/{branch}")
        _git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        files = [str(path) for path in change()]
        if not _git("status", "--porcelain", "--", *files):
            return False
        _git("add", "--", *files)
        _git(*IDENTITY, "commit", "--quiet", "--message", message)
        try:
            _git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
        except HostFault:
            if attempt == ATTEMPTS - 1:
                raise
            time.sleep(random.uniform(0, attempt))
        else:
            break
    return True


def _git(*words: str) -> str:
    done = subprocess.run(
        ["git", *words], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode:
        raise HostFault(f"Git failed: {one_line(done.stderr)}")
    return done.stdout
