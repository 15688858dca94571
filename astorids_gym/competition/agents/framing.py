"""Whole messages from the `websockets` protocol core, for both ends of a connection.

Both ends drive that core on plain sockets. With no event loop and no hand-over between threads, a round
trip is several times quicker, and a match can be played from a notebook or under a debugger.
"""

from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Request
from websockets.protocol import Protocol
from websockets.server import ServerProtocol

CHUNK_BYTES = 65536


class Framing:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.frames = 0  # received, of every kind
        self._partial = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """Take bytes from the socket, empty at its end, and give the messages that they complete."""
        if data:
            self.protocol.receive_data(data)
        else:
            self.protocol.receive_eof()
        messages = []
        for event in self.protocol.events_received():
            self.frames += 1
            if isinstance(event, Frame) and event.opcode in DATA_OPCODES:
                self._partial += event.data
                if event.fin:
                    messages.append(bytes(self._partial))
                    self._partial.clear()
            elif isinstance(event, Request):
                self._greet(event)
        return messages

    def _greet(self, request: Request) -> None:
        # Garbage behind the request may have ended the connection already.
        if isinstance(self.protocol, ServerProtocol) and not self.protocol.eof_sent:
            self.protocol.send_response(self.protocol.accept(request))

    def outgoing(self) -> bytes:
        """What must now be written to the socket, pongs included."""
        return b"".join(self.protocol.data_to_send())
