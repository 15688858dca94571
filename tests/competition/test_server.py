"""The server, spoken to by an independent WebSocket client."""

import json
import threading

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from astorids_gym import Config
from astorids_gym.competition import Player


class Counter(Player):
    calls = 0

    def get_action(self, state):
        self.calls += 1
        return {"calls": self.calls, "state": state}

    def prepare_to_play_as(self, player, params, opponent=None):
        self.calls = self.ship_ids[0]  # the side is known although super() is never called

    def secret(self):
        return "never"


def call(socket, kind, method=None, agent=None, args=()):
    request = {"requestType": kind, "target": "agent", "className": None, "method": method}
    socket.send(json.dumps(request | {"objectId": agent, "args": list(args), "unknown": 1}, indent=2))
    return json.loads(socket.recv(30))


def create(socket):
    return call(socket, "init")["result"]["objectId"]


@pytest.mark.parametrize("path", ["", "/ws", "/any/where?x=1"])
def test_a_whole_conversation(serve, path):
    with connect(serve(Counter) + path, proxy=None) as socket:
        agent = create(socket)
        assert call(socket, "invoke", "getAgentType", agent) == {
            "status": "ok",
            "result": "Counter",
            "error": None,
        }
        assert (
            call(socket, "invoke", "prepareToPlayAs", agent, ["red", Config().params(), "x"])["result"]
            == "Counter"
        )
        reply = call(socket, "invoke", "get_action", agent, [{"type": "kotlin.State", "tick": 2}])
        assert reply["result"] == {"calls": 6, "state": {"tick": 2}}
        assert call(socket, "invoke", "processGameOver", agent, [{}])["status"] == "ok"
        assert call(socket, "end", "", agent)["result"] == {"message": "Agent removed"}
        assert call(socket, "end", "", agent)["result"] == {"message": "No such agent"}


def test_each_init_makes_a_fresh_agent_that_belongs_to_its_connection(serve):
    address = serve(Counter)
    with connect(address, proxy=None) as one, connect(address, proxy=None) as other:
        agents = create(one), create(one)
        assert [call(one, "invoke", "getAction", agent, [{}])["result"]["calls"] for agent in agents] == [
            1,
            1,
        ]
        assert "No such agent" in call(other, "invoke", "getAction", agents[0], [{}])["error"]


@pytest.mark.parametrize("method", ["secret", "__init__", "simulation", "take_side", "", None])
def test_only_the_four_methods_can_be_invoked(serve, method):
    with connect(serve(Counter), proxy=None) as socket:
        assert "Unknown method" in call(socket, "invoke", method, create(socket))["error"]


@pytest.mark.parametrize(
    "junk", ["", "{", "[]", '{"requestType": "dance"}', b"\xff", '{"args":' + "[" * 99999]
)
def test_junk_gets_an_error_and_the_connection_goes_on(serve, junk):
    with connect(serve(Counter), proxy=None) as socket:
        socket.send(junk)
        assert json.loads(socket.recv(30))["status"] == "error"
        assert create(socket)


def test_a_message_may_come_in_fragments_but_not_past_the_limit(serve):
    with connect(serve(Counter), proxy=None) as socket:
        socket.send(['{"requestType"', ': "init"}'])
        assert json.loads(socket.recv(30))["status"] == "ok"
        assert socket.ping().wait(30)
        with pytest.raises(ConnectionClosed):
            socket.send(" " * (4 * 2**20 + 1))
            socket.recv(30)


def test_a_slow_call_does_not_hold_up_another_connection(serve):
    entered, release = threading.Event(), threading.Event()

    class Slow(Player):
        def get_action(self, state):
            entered.set()
            return {"released": release.wait(30)}

    address = serve(Slow)
    with connect(address, proxy=None) as slow, connect(address, proxy=None) as quick:
        slow.send(
            json.dumps(
                {"requestType": "invoke", "method": "getAction", "objectId": create(slow), "args": [{}]}
            )
        )
        assert entered.wait(30)
        assert create(quick)
        release.set()
        assert json.loads(slow.recv(30))["result"] == {"released": True}


def test_serve_listens_on_loopback_and_names_a_taken_port(astorids):
    address = astorids.start("serve", "bots:sniper", "--port", 0).stdout.readline().split()[-1]
    assert address.startswith("ws://127.0.0.1:")
    assert "Winner: blue" in astorids("match", "bots", address)
    assert "Cannot listen" in astorids.refuses(
        "serve", "bots", "--port", address.split(":")[2].removesuffix("/ws")
    )
