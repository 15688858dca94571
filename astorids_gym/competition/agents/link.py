"""The runner's end of a connection to an agent. It has one request in flight, and never blocks for long."""

import errno
import select
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import perf_counter

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus, PayloadTooBig
from websockets.protocol import State
from websockets.uri import parse_uri

from astorids_gym.competition.agents.framing import CHUNK_BYTES, Framing
from astorids_gym.competition.agents.protocol import MAX_MESSAGE_BYTES, Session
from astorids_gym.competition.text import one_line
from astorids_gym.core.agent import Agent
from astorids_gym.core.errors import HostFault

BLOCKED_SEND_SECONDS = 5.0  # in all, over a connection's life
MAX_FRAMES = 2000  # for each request: a flood of tiny ones would hold the runner up, and so buy time
MAX_FRAMES_A_SECOND = 20  # on top of those, for the pings of a long wait
OUR_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class Link:
    """After `send`, `waiting` holds until there is a `reply`, which took `seconds`, or a `failure`."""

    waiting = False
    reply: bytes | None = None
    sent_at = 0.0
    seconds = 0.0
    failure: str | None = None

    def send(self, request: bytes) -> None:
        raise NotImplementedError

    def abandon(self) -> None:
        """Stop waiting for an agent that is stuck."""

    def close(self) -> None:
        """Let go of the connection. It is safe to call twice."""


class DirectLink(Link):
    """To an agent in this process, through the same JSON, with no time limit."""

    def __init__(self, new_agent: Callable[[], Agent]) -> None:
        self._session = Session(new_agent)

    def send(self, request: bytes) -> None:
        self.sent_at = perf_counter()
        self.reply = self._session.answer(request)
        self.seconds = perf_counter() - self.sent_at


class SocketLink(Link):
    """A WebSocket. It offers no compression, sends no pings, uses no proxy and follows no redirect."""

    redirected = False

    def __init__(self, connect: Callable[[], socket.socket], url: str, seconds: float) -> None:
        """Connect and shake hands within `seconds`, or else set `failure`."""
        self._protocol = ClientProtocol(parse_uri(url), max_size=MAX_MESSAGE_BYTES)
        self._framing = Framing(self._protocol)
        self._patience = BLOCKED_SEND_SECONDS
        self._socket: socket.socket | None = None
        self.sent_at = perf_counter()
        deadline = self.sent_at + seconds
        try:
            self._socket = connect()
        except OSError as error:
            if error.errno in OUR_SHORTAGES:
                raise HostFault(f"This machine cannot open a connection: {error.strerror}.") from None
            self._fail(f"could not be reached ({error.strerror or error})")
            return
        self._socket.setblocking(False)
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        while self._protocol.state is State.CONNECTING and not self.failure:
            if (left := deadline - perf_counter()) <= 0:
                self._fail("did not finish the WebSocket handshake")
            elif select.select([self], [], [], left)[0]:
                self.receive()

    def fileno(self) -> int:
        return self._socket.fileno() if self._socket else -1

    def send(self, request: bytes) -> None:
        if not self.failure:
            self.waiting, self.reply, self._framing.frames = True, None, 0
            self._protocol.send_text(request)
            self.sent_at = perf_counter()
            self._flush()

    def receive(self) -> None:
        """Take in what has arrived, up to a whole message of the largest size."""
        assert self._socket
        for _ in range(MAX_MESSAGE_BYTES // CHUNK_BYTES + 1):
            try:
                data = self._socket.recv(CHUNK_BYTES)
            except WOULD_BLOCK:
                return
            except OSError:
                data = b""
            self._take(data, perf_counter())
            if self.failure or not self.waiting or len(data) < CHUNK_BYTES:
                return

    def _take(self, data: bytes, arrived_at: float) -> None:
        messages = self._framing.feed(data)
        if self._framing.frames > MAX_FRAMES + MAX_FRAMES_A_SECOND * (arrived_at - self.sent_at):
            return self._fail(f"sent over {MAX_FRAMES:,} WebSocket frames for one request")
        for message in messages:
            if not self.waiting:
                return self._fail("sent a message that answers no request")
            self.waiting, self.reply, self.seconds = False, message, arrived_at - self.sent_at
        if not data or self._protocol.close_expected() or self._protocol.handshake_exc:
            return self._fail(self._why_closed())
        return self._flush()

    def _why_closed(self) -> str:
        protocol = self._protocol
        if isinstance(protocol.handshake_exc, InvalidStatus):
            status = protocol.handshake_exc.response.status_code
            self.redirected = 300 <= status < 400
            redirect = ", a redirect, which is never followed" if self.redirected else ""
            return f"answered the WebSocket handshake with HTTP {status}{redirect}"
        if protocol.handshake_exc:
            return f"did not complete a WebSocket handshake ({protocol.handshake_exc})"
        if isinstance(protocol.parser_exc, PayloadTooBig):
            return f"sent a message over {MAX_MESSAGE_BYTES >> 20} MiB"
        if protocol.close_rcvd:
            return f"closed the connection with code {protocol.close_rcvd}"
        if protocol.parser_exc and not isinstance(protocol.parser_exc, EOFError):
            return f"broke the WebSocket protocol ({protocol.parser_exc})"
        return "dropped the connection (code 1006)"

    def _flush(self) -> None:
        assert self._socket
        unsent = self._framing.outgoing()
        while unsent:
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except WOULD_BLOCK:
                blocked_at = perf_counter()
                select.select([], [self], [], self._patience)
                self._patience -= perf_counter() - blocked_at
                if self._patience <= 0:
                    return self._fail("stopped reading its requests")
            except OSError:
                return self._fail("dropped the connection (code 1006)")
        return None

    def abandon(self) -> None:
        self._fail("never answered")

    def _fail(self, reason: str) -> None:
        self.waiting, self.failure = False, self.failure or one_line(reason)
        self.close()

    def close(self) -> None:
        if self._socket:
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(1000)
            with suppress(OSError):
                self._socket.send(self._framing.outgoing())
            self._socket.close()
            self._socket = None


def wait(links: Sequence[SocketLink], seconds: float) -> None:
    """Wait for every open request, at most `seconds`. Pings are answered meanwhile, on idle links too.

    The last look comes after the deadline, so a reply that came in time is never missed by a busy runner.
    """
    deadline = perf_counter() + seconds
    left = seconds
    for awaited in links:
        while awaited.waiting and left > 0:
            left = deadline - perf_counter()
            for link in select.select([link for link in links if not link.failure], [], [], max(left, 0))[0]:
                link.receive()
