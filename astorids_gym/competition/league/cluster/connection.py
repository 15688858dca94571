"""The coordinator's line to Dask. What goes wrong in the scheduler is the host's fault."""

import logging
import re
import threading
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, Future, Security

from astorids_gym.competition.league.cluster.identity import claim, identify, release
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import HostFault, UsageError

ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-f:]+\]):(?P<port>\d{1,5})")
SAME_RELEASE = "Install the same commit, with the same Python and Dask, everywhere."


class Connection:
    def __init__(self, address: str) -> None:
        self.address = address.strip().lower().removesuffix("/")
        if not (found := ADDRESS.fullmatch(self.address)) or not 0 < int(found["port"]) < 2**16:
            raise UsageError(f"A cluster's address is tcp://HOST:PORT or tls://HOST:PORT, not {address!r}.")
        self.patience: float = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._release, self._uploading = release(), threading.Lock()
        # Dask logs a traceback for each thing that is told here in a line.
        for logger in ("distributed", "distributed.client", "distributed.gc"):
            logging.getLogger(logger).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        _check_tls(self.address)
        try:
            self._client = Client(self.address, set_as_default=False, name="astorids")
        except Exception as error:  # Dask has no error class of its own
            raise HostFault(
                f"Cannot reach a Dask scheduler at {self.address}. Is it running, with the same TLS "
                f"settings? ({_reason(error.__cause__ or error)})"
            ) from None
        try:
            self._take_over()
        except BaseException:
            self.close()
            raise

    def _take_over(self) -> None:
        try:
            theirs = self._client.run_on_scheduler(release)
        except Exception as error:
            theirs = f"no Astorids that this one can call ({_reason(error)})"
        self._require_same("The scheduler", theirs)
        if not self._client.run_on_scheduler(claim, self._client.id):
            raise UsageError(f"Another league is already playing on {self.address}.")

    def _require_same(self, who: str, theirs: str) -> None:
        if theirs != self._release:
            raise HostFault(f"{who} has {theirs}, but this machine has {self._release}. {SAME_RELEASE}")

    def close(self) -> None:
        self._client.close()

    def workers(self) -> dict[str, int]:
        """Each one's threads, by address."""
        with suppress(OSError, RuntimeError):
            if self._client.status == "running":
                return dict(self._client.nthreads())
        raise HostFault(f"Lost the Dask scheduler at {self.address}. Every finished match is saved.")

    def greet(self, worker: str) -> tuple[str, int]:
        """The name of its machine, and the cores there."""
        try:
            theirs, machine, cores = self._client.run(identify, workers=[worker])[worker]
        except Exception as error:
            theirs, machine, cores = f"no Astorids that this one can call ({_reason(error)})", "", 0
        self._require_same("It", theirs)
        return machine, cores

    def upload(self, worker: str, data: bytes) -> Future:
        with self._uploading:  # each passes through the scheduler's memory
            return self._client.scatter(data, workers=[worker], hash=False, direct=False)

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any, key: str = "") -> Future:
        """A task for this worker alone. If the worker is lost, its future never finishes."""
        key = key or f"{function.__name__}-{uuid.uuid4().hex}"
        return self._client.submit(function, *arguments, workers=[worker], key=key)

    def cancel(self, futures: list[Future | None]) -> None:
        with suppress(OSError, RuntimeError):  # a scheduler that has gone has no tasks
            self._client.cancel([future for future in futures if future])


def _check_tls(address: str) -> None:
    """A client that fails on these cannot even be closed."""
    try:
        settings = Security().get_connection_args("client")
    except (OSError, ValueError) as error:
        raise UsageError(f"Dask's TLS settings do not work: {_reason(error)}.") from None
    if address.startswith("tls://") and not settings["ssl_context"]:
        raise UsageError(f"{address} needs Dask's TLS settings on this machine too. See docs/cluster.md.")
    if not address.startswith("tls://") and settings["require_encryption"]:
        raise UsageError(
            f"Dask's settings require TLS, so the address must begin with tls://, not {address!r}."
        )


def _reason(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}")
