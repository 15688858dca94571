"""The only way to an entry's port: a Docker exec stream into a trusted container on the same loopback."""

import re
import socket
import threading
from contextlib import suppress
from typing import Any

from docker.errors import ImageNotFound
from docker.models.containers import Container
from docker.utils.socket import STDOUT, SocketError, frames_iter

from astorids_gym.competition.agents.containers.engine import Owner, engine
from astorids_gym.competition.agents.framing import CHUNK_BYTES

IMAGE = "python:3.13-slim"
PORT = 8080
LISTENING = re.compile(rb":([0-9A-F]{4}) 0+:0000 0A ")  # a row of /proc/net/tcp

# Runs in the relay. It joins its input and output to the entry's port, until either side ends.
PUMP = f"""
import os, socket, sys, threading, time
for attempt in range(50):
    try:
        agent = socket.create_connection(("localhost", {PORT}))
        break
    except OSError:
        time.sleep(0.02)
else:
    sys.exit()
agent.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
def copy(read, write):
    try:
        while data := read({CHUNK_BYTES}):
            write(data)
    finally:
        os._exit(0)
def show(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
threading.Thread(target=copy, args=(sys.stdin.buffer.read1, agent.sendall)).start()
copy(agent.recv, show)
"""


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


def dial(relay: Container) -> socket.socket:
    """A local socket whose other end is the entry's port."""
    with engine() as client:
        command = ["python", "-I", "-S", "-c", PUMP]
        stream = client.api.exec_start(
            client.api.exec_create(relay.id, command, stdin=True)["Id"], socket=True
        )
    ours, theirs = socket.socketpair()
    threading.Thread(target=_carry, args=(theirs, stream), daemon=True).start()
    return ours


def _carry(local: socket.socket, stream: Any) -> None:
    raw = getattr(stream, "_sock", stream)  # a Unix socket comes wrapped, the other transports bare
    raw.settimeout(None)
    inward = threading.Thread(target=_carry_requests, args=(local, raw), daemon=True)
    inward.start()
    with suppress(OSError, SocketError):
        for channel, data in frames_iter(raw, tty=False):  # type: ignore[no-untyped-call]
            if channel == STDOUT:
                local.sendall(data)
    with suppress(OSError):
        local.shutdown(socket.SHUT_RDWR)
    inward.join()
    for end in (local, stream._response, stream, raw):
        with suppress(OSError, ValueError):
            end.close()


def _carry_requests(local: socket.socket, raw: Any) -> None:
    with suppress(OSError):
        while data := local.recv(CHUNK_BYTES):
            raw.sendall(data)
    with suppress(OSError):
        raw.shutdown(socket.SHUT_WR)
