"""Serves an agent over WebSocket, on any path. Each connection has its own thread and its own agents."""

import socket
import socketserver
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from typing import Any

from websockets.protocol import State
from websockets.server import ServerProtocol

from astorids_gym.competition.agents.entry import Host
from astorids_gym.competition.agents.framing import CHUNK_BYTES, Framing
from astorids_gym.competition.agents.link import wait
from astorids_gym.competition.agents.protocol import MAX_MESSAGE_BYTES, Session
from astorids_gym.core.agent import Agent
from astorids_gym.core.errors import UsageError

FORWARD_SECONDS = 60.0

Answer = Callable[[bytes], bytes]
Conversations = Callable[[], AbstractContextManager[Answer]]  # one for each connection


def with_agents(new_agent: Callable[[], Agent]) -> Conversations:
    return lambda: nullcontext(Session(new_agent).answer)


def with_host(host: Host) -> Conversations:
    """Pass each request on, to a sandbox that has no port of its own."""

    @contextmanager
    def converse() -> Iterator[Answer]:
        def answer(request: bytes) -> bytes:
            link.send(request)
            wait([link], FORWARD_SECONDS)
            if link.failure or link.reply is None:
                raise ConnectionError
            return link.reply

        with closing(link := host.connect()):
            yield answer

    return converse


class AgentServer(socketserver.ThreadingTCPServer):
    """Listens once made; `serve_forever` answers. Port 0 picks a free port."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = 128

    def __init__(self, converse: Conversations, host: str = "127.0.0.1", port: int = 0) -> None:
        self._converse = converse
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), socketserver.BaseRequestHandler)
        except OSError as error:
            raise UsageError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        self.port: int = self.server_address[1]

    def finish_request(self, request: Any, client_address: Any) -> None:
        protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
        framing = Framing(protocol)
        with suppress(OSError), self._converse() as answer:  # one end or the other went away
            request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while protocol.state is not State.CLOSED and not protocol.close_expected():
                for message in framing.feed(request.recv(CHUNK_BYTES)):
                    if protocol.state is State.OPEN:
                        protocol.send_text(answer(message))
                request.sendall(framing.outgoing())
