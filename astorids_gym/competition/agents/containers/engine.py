"""The Docker engine, and the bookkeeping that leaves no container behind, however a run ends."""

import socket
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import docker
from docker.errors import APIError, DockerException
from docker.models.containers import Container
from docker.utils.socket import SocketError
from filelock import BaseFileLock, FileLock

from astorids_gym.competition.agents.janitor import Janitor
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import HostFault

MACHINE_LABEL, OWNER_LABEL = "astorids.machine", "astorids.owner"
SWEEP_SECONDS = 2.0
MAX_SWEEPS = 30


@contextmanager
def engine() -> Iterator[docker.DockerClient]:
    """The engine's client. What goes wrong in Docker, unless handled inside, is the host's fault."""
    try:
        yield _client()
    except (DockerException, SocketError, OSError) as error:
        raise HostFault(f"Docker is not working. Is it running? ({one_line(str(error))})") from None


@cache
def _client() -> docker.DockerClient:
    return docker.from_env()


def try_lock(path: Path) -> BaseFileLock | None:
    """A lock that the system frees when this process dies, or None if another has it."""
    with suppress(OSError):  # which includes filelock's timeout
        lock = FileLock(path, thread_local=False)
        lock.acquire(blocking=False)
        return lock
    return None


def lock_path(name: str) -> Path:
    return Path(tempfile.gettempdir(), f"astorids-{name}.lock")


class Owner:
    """Containers that belong together. They carry the path of a lock, which is held while they are wanted."""

    def __init__(self) -> None:
        self._path = lock_path(uuid.uuid4().hex)
        self._lock = FileLock(self._path, thread_local=False)
        self._lock.acquire()
        self._janitor = Janitor(_keep_removing, str(self._path))
        self._unanswered = False  # if so, the engine may yet make a container

    def create(self, image: str, **options: Any) -> Container:
        labels = {MACHINE_LABEL: socket.gethostname(), OWNER_LABEL: str(self._path)}
        # Ctrl-C waits for this call, or the engine could finish it after we have cleared up.
        with ThreadPoolExecutor(1) as thread:
            create = _client().containers.create
            creation = thread.submit(create, image, labels=labels, use_config_proxy=False, **options)
            self._unanswered = isinstance(creation.exception(), OSError)
            return creation.result()

    def remove_all(self) -> None:
        self._lock.release()
        self._path.unlink(missing_ok=True)
        if _remove_those_of(str(self._path)) and not self._unanswered:
            self._janitor.dismiss()
        else:
            self._janitor.summon()


def _remove_those_of(owner: str) -> bool:
    with suppress(HostFault):
        _remove_unowned(f"{OWNER_LABEL}={owner}")
        return True
    return False


def _keep_removing(owner: str) -> None:
    """Twice, for a container that was still being made. If the engine stays away, the next run does it."""
    Path(owner).unlink(missing_ok=True)
    swept = 0
    for _ in range(MAX_SWEEPS):
        swept += _remove_those_of(owner)
        if swept == 2:
            return
        time.sleep(SWEEP_SECONDS)


def remove_leftovers() -> None:
    """Remove this machine's containers whose run has died."""
    _remove_unowned(f"{MACHINE_LABEL}={socket.gethostname()}")


def _remove_unowned(label: str) -> None:
    with engine() as client:
        for container in client.api.containers(all=True, filters={"label": label}):
            path = Path(container["Labels"][OWNER_LABEL])
            if path.exists() and not try_lock(path):
                continue
            with suppress(APIError):  # another run is removing it too
                client.api.remove_container(container["Id"], force=True, v=True)
            with suppress(OSError):
                if path.match("astorids-*.lock"):
                    path.unlink()
