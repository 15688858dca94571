"""A connection to an entry's port, through a Docker exec stream into its relay.

A stream that Docker breaks or holds up looks just like an entry that hangs up or falls silent. So the relay
speaks for itself, on the stream's error channel: a beat each second, and a last word if the entry leaves.
"""

import socket
import threading
from contextlib import suppress
from time import monotonic
from typing import Any

from docker.models.containers import Container
from docker.utils.socket import STDOUT, frames_iter

from astorids_gym.competition.agents.containers.engine import engine
from astorids_gym.competition.agents.containers.relay import PORT
from astorids_gym.competition.agents.framing import CHUNK_BYTES

STALL_SECONDS = 4.0  # less than any limit on an agent's silence
BEAT, ENTRY_LEFT = b".", b"!"

# Runs in the relay. It joins its input and output to the entry's port, until either side ends.
PUMP = f"""
import os, socket, sys, threading, time
def beat():
    while True:
        time.sleep(1)
        os.write(2, {BEAT!r})
def entry_left():
    os.write(2, {ENTRY_LEFT!r})
    os._exit(0)
def carry_requests():
    try:
        while data := os.read(0, {CHUNK_BYTES}):
            agent.sendall(data)
    except OSError:
        entry_left()
    os._exit(0)
threading.Thread(target=beat).start()
for attempt in range(50):
    try:
        agent = socket.create_connection(("localhost", {PORT}))
        break
    except OSError:
        time.sleep(0.02)
else:
    entry_left()
try:
    agent.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    threading.Thread(target=carry_requests).start()
    while data := agent.recv({CHUNK_BYTES}):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
finally:
    entry_left()
"""


def dial(relay: Container) -> "Tunnel":
    with engine() as client:
        pump = client.api.exec_create(relay.id, ["python", "-I", "-S", "-c", PUMP], stdin=True)
        return Tunnel(client.api.exec_start(pump["Id"], socket=True))


class Tunnel:
    """The other end of `socket` is the entry's port."""

    def __init__(self, stream: Any) -> None:
        self.socket, self._local = socket.socketpair()
        self._stream = stream
        self._raw = getattr(stream, "_sock", stream)  # a Unix socket comes wrapped, the other transports bare
        self._raw.settimeout(None)
        self._someone_left = self._broken = False
        self._longest_silence = 0.0
        self._silent_since: float | None = monotonic()
        threading.Thread(target=self._carry, daemon=True).start()

    def fault(self) -> str | None:
        """What Docker has done to it, if anything."""
        if (silence := self._silence()) > STALL_SECONDS:
            return f"stalled for {silence:.0f} s"
        return "broke" if self._broken else None

    def _silence(self) -> float:
        since = self._silent_since
        return max(self._longest_silence, monotonic() - since if since and not self._someone_left else 0.0)

    def _note_leaving(self) -> None:
        """The entry or the runner has hung up, so nothing that follows is a fault."""
        self._longest_silence, self._someone_left = self._silence(), True

    def _carry(self) -> None:
        inward = threading.Thread(target=self._carry_requests, daemon=True)
        inward.start()
        with suppress(OSError):
            self._carry_replies()
        self._broken, self._silent_since = not self._someone_left, None
        with suppress(OSError):
            self._local.shutdown(socket.SHUT_RDWR)
        inward.join()
        for end in (self._local, getattr(self._stream, "_response", self._raw), self._stream, self._raw):
            with suppress(OSError, ValueError):
                end.close()

    def _carry_replies(self) -> None:
        for channel, data in frames_iter(self._raw, tty=False):  # type: ignore[no-untyped-call]
            # Waiting for the runner to take the data is no silence, or an entry could cause one.
            self._longest_silence, self._silent_since = self._silence(), None
            if channel == STDOUT:
                self._deliver(data)
            elif ENTRY_LEFT in data:
                self._note_leaving()
            self._silent_since = monotonic()

    def _deliver(self, data: bytes) -> None:
        try:
            self._local.sendall(data)
        except OSError:
            self._note_leaving()
            raise

    def _carry_requests(self) -> None:
        with suppress(OSError):
            while data := self._next_request():
                self._raw.sendall(data)
            self._raw.shutdown(socket.SHUT_WR)

    def _next_request(self) -> bytes:
        with suppress(OSError):
            if data := self._local.recv(CHUNK_BYTES):
                return data
        self._note_leaving()
        return b""
