"""Why an agent that works on its author's machine fails in the sandbox."""

import re
import shutil
import subprocess
from pathlib import Path

from astorids_gym.competition.agents.containers.checkout import LFS_POINTER, MAX_POINTER_BYTES

LFS_FIX = (
    "The league does not fetch Git LFS files, so a small pointer arrives in place of each. "
    "Commit the file itself, or download it in a RUN step of the Dockerfile."
)
MODULE_FIX = "Put that module in the image: add it to the entry's dependencies, or COPY its file."
# The first pattern that is found in a failure or in the container's output names the fix.
FIXES = {
    r"ran out of memory|MemoryError|heap out of memory": (
        "Stay under the memory limit: load a smaller model, and keep nothing from one match to the next."
    ),
    r"read-only file system|EROFS": (
        "The disk is read-only. Write only under /tmp, or make the file in a RUN step of the Dockerfile."
    ),
    r"git-lfs|invalid load key, 'v'|contains pickled \(object\) data|header too large|HeaderTooLarge": (
        f"A file of weights may be a Git LFS pointer. {LFS_FIX}"
    ),
    r"name resolution|name or service not known|network is unreachable|could not resolve|"
    r"failed to lookup address|EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException": (
        "An entry has no network. Download in a RUN step of the Dockerfile, not at start-up."
    ),
    r"it listens on port": "Serve on port 8080.",
    r"ModuleNotFoundError|Cannot find module": MODULE_FIX,
}


def sandbox_fix(evidence: str) -> str | None:
    return next((fix for sign, fix in FIXES.items() if re.search(sign, evidence, re.IGNORECASE)), None)


def lfs_files(folder: Path, names: list[str]) -> list[str]:
    """Those of these files that are LFS pointers here, or would be in a checkout without LFS."""
    tracked = []
    if shutil.which("git"):
        command = ["git", "ls-files", "-z", "--cached", "--others", ":(attr:filter=lfs)"]
        tracked = subprocess.run(command, cwd=folder, capture_output=True).stdout.split(b"\0")
    return [name for name in names if name.encode(errors="replace") in tracked or _is_pointer(folder / name)]


def _is_pointer(path: Path) -> bool:
    small = path.is_file() and path.stat().st_size < MAX_POINTER_BYTES
    return small and path.read_bytes().startswith(LFS_POINTER)
