"""A trusted container on the same loopback as an entry, and so the only way to its port."""

import re
from typing import Any

from docker.errors import ImageNotFound
from docker.models.containers import Container

from astorids_gym.competition.agents.containers.engine import Owner, engine

IMAGE = "python:3.13-slim"
PORT = 8080
LISTENING = re.compile(rb":([0-9A-F]{4}) 0+:0000 0A ")  # a row of /proc/net/tcp


def pull_relay_image() -> None:
    with engine() as client:
        try:
            client.images.get(IMAGE)
        except ImageNotFound:
            client.images.pull(IMAGE)


def start_relay(owner: Owner, **limits: Any) -> Container:
    """A container with no network, whose namespace an entry can join."""
    with engine():
        relay = owner.create(
            IMAGE,
            command=["sleep", "infinity"],
            network_mode="none",
            hostname="agent",
            extra_hosts={"agent": "127.0.0.1"},
            user="nobody",
            mem_limit="128m",
            **limits,
        )
        relay.start()
        return relay


def listening_ports(relay: Container) -> list[int]:
    """The TCP ports on which the entry listens."""
    with engine():
        tables: Any = relay.exec_run(["cat", "/proc/net/tcp", "/proc/net/tcp6"], stderr=False).output
    return sorted({int(port, 16) for port in LISTENING.findall(tables)})
