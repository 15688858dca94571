"""Readers of a connection's bytes."""

import io
import json
import re
import socket
import threading
from contextlib import closing, redirect_stderr, suppress

import msgspec
from docker.utils.socket import STDERR, STDOUT
from websockets.frames import Frame, Opcode
from websockets.utils import accept_key

from astorids_gym.competition import make_agent
from astorids_gym.competition.agents.containers.tunnel import Tunnel
from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.link import SocketLink
from astorids_gym.competition.agents.protocol import Request, encode
from astorids_gym.competition.agents.server import AgentServer, with_agents
from astorids_gym.competition.match.recording import Recording
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Match
from astorids_gym.competition.match.seats import AgentSeat, PolicySeat
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME, load_game
from astorids_gym.viewer.replay import Replay

from .games import action_reply, first_bot, ok, some_views
from .mutation import spoil_bytes, spoil_lines

MAX_LINES = 50
UPGRADE = b"Upgrade: websocket\r\nConnection: Upgrade\r\n"


def frame(payload, mask=False, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, payload, fin).serialize(mask=mask)


def pour(data, into):
    """From another thread, since it may be more than a socket holds."""

    def send():
        with suppress(OSError):
            into.sendall(data)
            into.shutdown(socket.SHUT_WR)
            while into.recv(65536):
                pass

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    return thread


class Conversation:
    """A case is messages, one a line, or else the bytes of a connection as they stand."""

    masked = False

    def wire(self, case):
        if case.startswith(self.opening[:3]):
            return [case]
        messages = [self.framed(line) for line in case.split(b"\n", MAX_LINES)]
        return [self.opening, *messages]

    def framed(self, line):
        ping, start = frame(b"?", self.masked, Opcode.PING), frame(line[:9], self.masked, fin=False)
        return start + ping + frame(line[9:], self.masked, Opcode.CONT)

    def spoil(self, random, case):
        if random.random() < 0.6 and not case.startswith(self.opening[:3]):
            return spoil_lines(random, case)
        scraps = [b"\x89\x00", b"\x8a\x00", b"\x00\x00", b"\x88\x02\x03\xe8", b"\x81\x7f" + b"\x7f" * 8]
        scraps += [b"\r\n", b"\xff", b"Content-Length: 9\r\n", b"Transfer-Encoding: chunked\r\n", b",", b'"']
        scraps += [b"Sec-WebSocket-Extensions: a; b=\r\n", b"Sec-WebSocket-Protocol: a\r\n", b"9" * 5000]
        parts = self.wire(case)
        at = random.randrange(len(parts))
        parts[at] = spoil_bytes(random, parts[at], scraps)
        return b"".join(parts)


class Requests(Conversation):
    """The server's end. Whatever comes, it gives well-formed replies or hangs up."""

    masked = True
    opening = b"GET /ws HTTP/1.1\r\nHost: a\r\n%bSec-WebSocket-Version: 13\r\n" % UPGRADE
    opening += b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"

    def __init__(self):
        game = load_game()
        settings = game.settings(0, True, {})
        view, params = some_views(game, settings)[1], game.messages.write_params(settings)
        calls = {
            "prepareToPlayAs": [game.sides[0], params, "x"],
            "getAction": [view],
            "processGameOver": [view],
        }
        requests = [Request("invoke", method=name, object_id="ID", args=args) for name, args in calls.items()]
        self.seeds = [b"\n".join(map(encode, [Request("init"), *requests, Request("end", object_id="ID")]))]
        self._converse = with_agents(lambda: make_agent(first_bot(game)))
        self._server = AgentServer(self._converse)

    def read(self, case):
        if not case.startswith(self.opening[:3]):
            return self._answer_each(case.split(b"\n", MAX_LINES))
        with socket.create_connection(self._server.server_address) as client:
            served, address = self._server.get_request()
            pouring = pour(case, client)
            with served, redirect_stderr(io.StringIO()):
                self._server.finish_request(served, address)
            return pouring.join()

    def _answer_each(self, requests):
        with self._converse() as answer, redirect_stderr(io.StringIO()):
            key, errors = b"ID", []
            for request in requests:
                reply = json.loads(answer(request.replace(b"ID", key, 1)))
                assert reply["status"] == ("error" if reply["error"] else "ok")
                errors += filter(None, [reply["error"]])
                if isinstance(reply["result"], dict):
                    key = reply["result"].get("objectId", key.decode()).encode()
        if errors:
            raise UsageError(errors[0])


class Replies(Conversation):
    """The runner's end, in a recorded match. The result and the replay must come out sound."""

    opening = b"HTTP/1.1 101 OK\r\n%bSec-WebSocket-Accept: PROOF\r\n\r\n" % UPGRADE

    def __init__(self):
        self._game = load_game()
        self._terms = Terms.of(DEFAULT_GAME, False, True, {"battle_seconds": 0.1})
        error = encode({"status": "error", "result": None, "error": "no"})
        actions = [action_reply(self._game), error, action_reply(self._game)]
        self.seeds = [b"\n".join([ok({"objectId": "a"}), ok("name"), *actions, ok(None), ok(None)])]

    def read(self, case):
        ours, theirs = socket.socketpair()
        agent = threading.Thread(target=self._answer, args=(theirs, self.wire(case)), daemon=True)
        agent.start()
        entries = [Entry(name, name, DEFAULT_GAME) for name in "ab"]
        for entry in entries:
            entry.version = "1"
        match, recording = Match(self._terms, entries, 0), Recording()
        seat = AgentSeat(0, SocketLink(lambda: ours, "ws://localhost/ws", 5))
        match.play([seat, PolicySeat(1, self._game.bots[first_bot(self._game)], "bot")], [recording])
        agent.join()
        recording.finish(match, result := match.result())
        Replay.from_bytes(recording.replay.to_bytes())
        line = msgspec.json.encode(result.to_dict())
        assert len(line) < 10_000 and Result.from_dict(json.loads(line)).stats == result.stats
        assert not match.seats[1].stats.trouble
        if seat.stats.trouble and seat.stats.trouble != "first error: no":
            raise UsageError(seat.stats.trouble)

    def _answer(self, connection, parts):
        with connection, suppress(OSError):
            key = re.search(rb"Key: (\S+)", connection.recv(65536))[1].decode()
            opening, end, rest = parts[0].partition(b"\r\n\r\n")
            connection.sendall(opening.replace(b"PROOF", accept_key(key).encode()) + end)
            for part in filter(None, [rest, *parts[1:]]):
                while (request := connection.recv(2**20)) and len(request) == 7:  # only a pong
                    pass
                connection.sendall(part)


class DockerStream:
    """What the engine sends for an exec. All of its whole output frames come through, and then an end."""

    def __init__(self):
        frames = [(STDERR, b"."), (STDOUT, b"hello"), (STDOUT, bytes(300)), (STDERR, b"!")]
        self.seeds = [
            b"".join(bytes([kind, 0, 0, 0]) + len(data).to_bytes(4) + data for kind, data in frames)
        ]

    def spoil(self, random, case):
        return spoil_bytes(random, case, [bytes(8), b"\1\0\0\0\0\0\0\0", b"\xff" * 4, b"\3"], 2**17)

    def read(self, case):
        stream, engine = socket.socketpair()
        with engine, closing(Tunnel(stream).socket) as ours:
            pouring = pour(case, engine)
            output = b"".join(iter(lambda: ours.recv(65536), b""))
            pouring.join()
        expected, at = b"", 0
        while at + 8 <= len(case):
            kind, start, at = case[at], at + 8, at + 8 + int.from_bytes(case[at + 4 : at + 8])
            expected += case[start:at] * (kind == STDOUT)
        assert output == expected
        if at != len(case):
            raise UsageError("cut short")
