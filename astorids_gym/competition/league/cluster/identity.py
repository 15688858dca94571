"""What the coordinator asks of a scheduler and of each worker, before it trusts them with a match."""

import hashlib
import socket
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dask.system import CPU_COUNT

import astorids_gym

HOLDER = "astorids-league"


def release() -> str:
    """Equal where matches are played alike. Commits share a version number, so the source counts too."""
    package, digest = Path(astorids_gym.__file__).parent, hashlib.sha256()
    for name in sorted(path.relative_to(package).parts for path in package.rglob("*.py")):
        if name[0] != "repository":  # only a wheel has it
            digest.update(b"\n".join(package.joinpath(*name).read_bytes().splitlines()))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return (
        f"Astorids {version('astorids-gym')} (source {digest.hexdigest()[:8]}), "
        f"Python {python} and Dask {version('distributed')}"
    )


def identify() -> tuple[str, str, int]:
    """A worker's release, and its machine's name and cores."""
    return release(), socket.gethostname(), CPU_COUNT


def claim(client: str, dask_scheduler: Any) -> bool:
    """Keep the cluster for as long as this client is connected: two leagues would make each other late."""
    if dask_scheduler.get_metadata([HOLDER], None) in dask_scheduler.clients:
        return False
    dask_scheduler.set_metadata([HOLDER], client)
    return True
