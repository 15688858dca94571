"""An agent that someone else is serving."""

import socket
import ssl
import sys

from websockets.exceptions import InvalidURI
from websockets.uri import parse_uri

from astorids_gym.competition.agents.entry import CONNECT_SECONDS, Entry, Host
from astorids_gym.competition.agents.link import SocketLink
from astorids_gym.core.errors import UsageError


class RemoteHost(Host):
    start_seconds = CONNECT_SECONDS
    idles_freely = True

    def __init__(self, url: str) -> None:
        self.url = url

    def connect(self, seconds: float = CONNECT_SECONDS) -> SocketLink:
        uri = parse_uri(self.url)

        def dial() -> socket.socket:
            plain = socket.create_connection((uri.host, uri.port), seconds)
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return (
                ssl.create_default_context().wrap_socket(plain, server_hostname=uri.host)
                if uri.secure
                else plain
            )

        return SocketLink(dial, self.url, seconds)

    def silence(self) -> str:
        uri = parse_uri(self.url)
        return f"no WebSocket server answered at {uri.host}:{uri.port}"


class _AwaitedHost(RemoteHost):
    def launch(self) -> None:
        """Half a minute of silence would look like a hang."""
        if (link := self.probe(1.0)).failure and not link.redirected:
            print(f"So far {self.silence()}. Trying for {self.start_seconds:.0f} s.", file=sys.stderr)


class RemoteEntry(Entry):
    """Its version cannot be known, so its address stands for it."""

    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game)
        self.url = spec if "://" in spec else f"ws://{spec}"
        try:
            uri = parse_uri(self.url)
            uri.host.encode("idna")
        except (InvalidURI, ValueError) as error:
            raise UsageError(f"{spec!r} is not a WebSocket address: {error}.") from None
        if not uri.path:
            address, mark, query = self.url.partition("?")
            self.url = f"{address}/ws{mark}{query}"
        self.shared_address = f"{uri.host}:{uri.port}"

    def find_version(self) -> str:
        uri = parse_uri(self.url)  # without a password or a token, since results get published
        return f"{'wss' if uri.secure else 'ws'}://{uri.host}:{uri.port}{uri.path}"

    def host(self, echo: bool = False) -> Host:
        return _AwaitedHost(self.url)
