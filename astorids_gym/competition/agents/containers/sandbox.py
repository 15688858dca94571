"""An entry's container: one CPU, 2 GB, a read-only disk and no network at all."""

import socket
import time
from typing import Any

from docker.errors import APIError
from docker.models.containers import Container
from docker.types import LogConfig
from filelock import BaseFileLock

from astorids_gym.competition.agents.containers.engine import Owner, engine, lock_path, try_lock
from astorids_gym.competition.agents.containers.relay import PORT, listening_ports, start_relay
from astorids_gym.competition.agents.containers.tunnel import Tunnel, dial
from astorids_gym.competition.agents.entry import CONNECT_SECONDS, EntryFailure, Host, Mishap
from astorids_gym.competition.agents.link import SocketLink
from astorids_gym.core.errors import DISK_FULL, HostFault

MEMORY_GB = 2
CPU_PERIOD_MICROSECONDS = 10_000  # with Docker's 100 ms, a few busy threads would stall for two whole steps
LOCKED_DOWN: dict[str, Any] = {
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
    "read_only": True,
    "pids_limit": 512,
    "healthcheck": {"test": ["NONE"]},
    "log_config": LogConfig(type="json-file", config={"max-size": "1m", "max-file": "2"}),
}


class Sandbox(Host):
    _relay: Container
    _agent: Container
    _tunnel: Tunnel  # the latest

    def __init__(self, name: str, image: str) -> None:
        self._name, self._image = name, image
        self._owner: Owner | None = None
        self._core: BaseFileLock | None = None

    def launch(self) -> None:
        self._owner = Owner()
        self._relay = start_relay(self._owner, **LOCKED_DOWN)
        with engine() as client:
            # An image's volumes would be writable space without a limit.
            volumes = client.images.get(self._image).attrs["Config"].get("Volumes") or {}
            cpu = self._one_cpu(client.info()["NCPU"])
            try:
                self._agent = self._owner.create(
                    self._image,
                    network_mode=f"container:{self._relay.id}",
                    mem_limit=f"{MEMORY_GB}g",
                    memswap_limit=f"{MEMORY_GB}g",
                    tmpfs=dict.fromkeys(volumes, "size=16m") | {"/tmp": "exec,size=512m,mode=1777"},
                    environment={"HOME": "/tmp"},
                    **cpu,
                    **LOCKED_DOWN,
                )
                self._agent.start()
            except APIError as error:
                if DISK_FULL in str(error) or not _state(self._relay)["Running"]:
                    raise
                # The relay started under the same rules, so the image is to blame.
                raise EntryFailure(self._name, "start", str(error.explanation)) from None

    def _one_cpu(self, cores: int) -> dict[str, Any]:
        """A core that no other sandbox has, leaving one for the runner; or else a quota."""
        for core in range(cores - 1, 0, -1) if cores > 2 else ():
            if lock := try_lock(lock_path(f"core-{core}")):
                self._core = lock
                return {"cpuset_cpus": str(core)}
        return {"cpu_period": CPU_PERIOD_MICROSECONDS, "cpu_quota": CPU_PERIOD_MICROSECONDS}

    def connect(self, seconds: float = CONNECT_SECONDS) -> SocketLink:
        return SocketLink(self._dial, f"ws://localhost:{PORT}/ws", seconds)

    def _dial(self) -> socket.socket:
        self._tunnel = tunnel = dial(self._relay)
        return tunnel.socket

    def silence(self) -> str:
        ports = listening_ports(self._relay)[:5]
        elsewhere = (
            f"it listens on port {', '.join(map(str, ports))}, and " if ports and PORT not in ports else ""
        )
        return f"{elsewhere}no WebSocket server answered on port {PORT}"

    def cause_of_death(self, patience: float = 0.0) -> str | None:
        deadline = time.monotonic() + patience
        with engine():
            while (state := _state(self._agent))["Running"]:
                if time.monotonic() >= deadline:
                    break
                time.sleep(0.05)
            if not _state(self._relay)["Running"]:
                raise HostFault("Docker stopped a sandbox in the middle of its work.")
        if state["OOMKilled"]:
            return f"it ran out of memory (the limit is {MEMORY_GB} GB)"
        return None if state["Running"] else f"its container exited with code {state['ExitCode']}"

    def rule_out_faults(self, trouble: str, replayed: bool) -> None:
        """An entry may say anything and end itself in any way, so only the trusted relay is believed."""
        if fault := self._tunnel.fault():
            raise Mishap(f"Docker's connection to {self._name} {fault}, so its match has no result.")

    def log(self) -> str:
        with engine():
            return self._agent.logs(tail=40).decode(errors="replace")

    def stop(self) -> None:
        if self._owner:
            self._owner.remove_all()
        if self._core:
            self._core.release()
        self._owner = self._core = None


def _state(container: Container) -> dict[str, Any]:
    container.reload()
    return container.attrs["State"]
