"""Matches against agents that are slow, odd or broken."""

import json
import threading
import time
from contextlib import suppress
from http import HTTPStatus

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve as websocket_server

from astorids_gym.competition import Player, make_agent, run_match, ship_command
from astorids_gym.competition.agents import link
from astorids_gym.competition.match import runner
from astorids_gym.competition.match.runner import Observer
from astorids_gym.core.errors import AstoridsError

SHORT = {"battle_seconds": 1}
COAST = '{"status": "ok", "result": {"ships": []}}'


@pytest.fixture
def foreign():
    """A server on another WebSocket stack. `on_action` gives the reply to each getAction."""
    servers = []

    def start(on_action=lambda socket: COAST, requests=None, replies={}, **options):  # noqa: B006
        def handle(socket):
            with suppress(ConnectionClosed):
                for text in socket:
                    request = json.loads(text)
                    if requests is not None:
                        requests.append(request | {"path": socket.request.path})
                    call = request["method"] or request["requestType"]
                    plain = json.dumps(
                        {"status": "ok", "result": {"objectId": "a"} if call == "init" else None}
                    )
                    reply = on_action(socket) if call == "getAction" else replies.get(call, plain)
                    if reply is not None:
                        socket.send(reply)

        servers.append(websocket_server(handle, "127.0.0.1", 0, close_timeout=0.1, **options))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"127.0.0.1:{servers[-1].socket.getsockname()[1]}"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def impatient(monkeypatch):
    for limit in ("READY_SECONDS", "TURN_SECONDS", "FAREWELL_SECONDS"):
        monkeypatch.setattr(runner, limit, 1.5)
    monkeypatch.setattr(link, "BLOCKED_SEND_SECONDS", 0.5)


class Circler(Player):
    def get_action(self, state):
        return {"ships": [ship_command(i, 0.3, thrust=True, fire=True) for i in self.ship_ids]}


def outcome(result):
    return result.winner, result.score, result.steps, result.summary


def test_an_agent_plays_the_same_match_wherever_it_runs(serve):
    patient = {"battle_seconds": 10, "decision_ms": 60_000}
    here = run_match(Circler(), "bots", 3, overrides=patient)
    assert outcome(run_match(Circler, make_agent("bots"), 3, overrides=patient)) == outcome(here)
    assert outcome(run_match(serve(Circler), "bots", 3, overrides=patient)) == outcome(here)
    assert outcome(run_match(Circler(), "bots", 3, overrides=patient, realtime=True)) == outcome(here)
    assert outcome(run_match(Circler(), "bots", 4, overrides=patient)) != outcome(here)
    assert here.score["red"] == here.kills["red"] + here.points["red"]


def test_one_agent_object_can_play_both_sides():
    agent = Circler()
    assert [stats.rejected for stats in run_match(agent, agent, overrides=SHORT).stats.values()] == [0, 0]


def test_requests_have_the_shape_that_strict_servers_need(foreign):
    requests = []
    run_match("idle", foreign(requests=requests), overrides=SHORT)
    calls = [request["method"] or request["requestType"] for request in requests]
    assert calls == ["init", "prepareToPlayAs", *["getAction"] * 30, "processGameOver", "end"]
    for request in requests:
        assert request.keys() == {"requestType", "target", "className", "method", "objectId", "args", "path"}
        assert isinstance(request["method"], str) and isinstance(request["args"], list)
        assert request["path"] == "/ws"
    side, params, opponent = requests[1]["args"]
    assert (side, len(params), opponent) == ("red", 39, "idle")


@pytest.mark.parametrize(
    ("reply", "errors", "rejected", "first"),
    [
        ('{\n "error": null, "x": 1,\n "result": {"type": "a.B", "ships": []}, "status": "ok"}', 0, 0, ""),
        (COAST.encode(), 0, 0, ""),
        ('{"status": "error", "result": null, "error": null}', 30, 0, "no text"),
        ('{"status": "error", "error": "\\u001b[31mbad\\n\\ud800##[stop]"}', 30, 0, "bad ## [stop]"),
        ('{"status": "ok"}', 0, 30, '"ships" list'),
        ('{"status": "ok", "result": {"ships": [{"id": 0, "turn": NaN}, {"id": 1}]}}', 0, 30, "finite"),
        ('{"status": "ok", "result": {"ships": [{"id": 0, "turn": 1e999}]}}', 0, 30, "finite"),
        ("<html>", 30, 0, "not a JSON object"),
        ("[" * 100_000, 30, 0, "not a JSON object"),
    ],
    ids=range(9),
)
def test_odd_replies_cost_only_their_own_step(foreign, reply, errors, rejected, first):
    result = run_match(foreign(lambda socket: reply), "idle", overrides=SHORT)
    stats = result.stats["blue"]
    assert (result.steps, stats.forfeit, stats.errors, stats.rejected) == (30, None, errors, rejected)
    assert first in stats.trouble


@pytest.mark.parametrize(
    ("on_action", "reason"),
    [
        (lambda socket: socket.close(4001, "bye"), "4001"),
        (lambda socket: socket.close_socket(), "1006"),
        (lambda socket: " " * (4 * 2**20 + 1), "over 4 MiB"),
        (lambda socket: socket.socket.sendall(b"\x8a\x00" * 5000), "over 2,000 WebSocket frames"),
        (lambda socket: None, "silent for 1.5 s"),
    ],
)
def test_a_broken_connection_forfeits_with_its_reason(foreign, impatient, on_action, reason):
    requests = []
    result = run_match(foreign(requests=requests), foreign(on_action), overrides=SHORT)
    assert (result.winner, result.stats["blue"].forfeit) == ("blue", None)
    assert reason in result.stats["red"].forfeit
    assert requests[-1]["requestType"] == "end"


def test_an_agent_that_never_reads_alone_pays(foreign, impatient):
    def talk_without_listening(socket):
        while True:
            socket.send(COAST)
            time.sleep(0.002)

    result = run_match("idle", foreign(talk_without_listening, max_queue=1), overrides={"team_size": 100})
    assert result.winner == "blue"
    assert result.stats["red"].forfeit in (
        "stopped reading its requests",
        "sent a message that answers no request",
    )


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ({"init": COAST}, "objectId"),
        ({"init": None}, "did not answer init"),
        ({"prepareToPlayAs": None}, "did not answer prepareToPlayAs"),
        ({"prepareToPlayAs": '{"status": "error", "error": "no weights"}'}, "no weights"),
    ],
)
def test_failing_to_get_ready_forfeits(foreign, impatient, replies, reason):
    result = run_match(foreign(replies=replies), foreign(), overrides=SHORT)
    assert (result.winner, result.steps, result.score) == ("red", 0, {"blue": 0, "red": 0})
    assert reason in result.stats["blue"].forfeit


def test_two_forfeits_are_a_draw(foreign):
    assert run_match(foreign(replies={"init": "?"}), foreign(replies={"init": "?"})).winner == "draw"


@pytest.mark.parametrize("farewell", [None, '{"status": "error", "error": null}'])
def test_nothing_after_the_last_step_is_held_against_an_agent(foreign, impatient, farewell):
    result = run_match(foreign(replies={"processGameOver": farewell}), "idle", overrides=SHORT)
    assert result.stats["blue"].trouble == ""


def test_a_redirect_is_not_followed(foreign):
    requests = []
    elsewhere = foreign(requests=requests)

    def redirect(socket, request):
        response = socket.respond(HTTPStatus.FOUND, "")
        response.headers["Location"] = f"ws://{elsewhere}/ws"
        return response

    with pytest.raises(AstoridsError, match="redirect"):
        run_match(foreign(process_request=redirect), "idle")
    assert requests == []


def test_pings_are_answered_while_the_opponent_thinks(foreign):
    answered = threading.Event()

    def ping_when_idle(socket):
        threading.Timer(0.05, lambda: socket.ping().wait(20) and answered.set()).start()
        return COAST

    thinker = foreign(lambda socket: answered.wait(20) and COAST)
    run_match(foreign(ping_when_idle), thinker, overrides={"battle_seconds": 1 / 30})
    assert answered.is_set()


def test_a_late_team_coasts_and_its_answer_is_used_when_it_comes(serve):
    third_step_played, thrusts, ticks = threading.Event(), [], []

    class SlowOnce(Circler):
        def get_action(self, state):
            ticks.append(state["tick"])
            third_step_played.wait(30)
            return super().get_action(state)

    class Watch(Observer):
        def step(self, match, events):
            thrusts.append(match.actions[0, 0, 0, 1])
            if match.steps == 3:
                third_step_played.set()

    overrides = {"battle_seconds": 0.2, "decision_ms": 400}
    stats = run_match(serve(SlowOnce), "idle", realtime=True, overrides=overrides, observers=[Watch()]).stats[
        "blue"
    ]
    assert (thrusts, ticks) == ([0, 0, 0, 1, 1, 1], [0, 8, 10])
    assert (stats.late, stats.actions) == (3, 3)
    assert stats.max_ms >= 1200


def test_a_reply_that_came_while_the_runner_was_busy_is_not_late(serve, monkeypatch):
    real_select = link.select.select
    monkeypatch.setattr(link, "select", type("Stalled", (), {}))
    link.select.select = lambda *sets: time.sleep(0.4) or real_select(*sets)
    result = run_match(serve(Circler), "idle", realtime=True, overrides={"battle_seconds": 0.1})
    assert result.stats["blue"].late == 0


def test_a_hang_in_real_time_is_late_throughout_and_is_named(foreign, impatient):
    stats = run_match(foreign(lambda socket: None), "idle", realtime=True, overrides=SHORT).stats["blue"]
    assert (stats.late, stats.forfeit) == (30, None)
    assert "had not answered step 0" in stats.hang


def test_a_process_that_dies_forfeits_with_its_last_words(agent_file):
    agent = agent_file('print("so long"); os._exit(7)')
    stats = run_match(agent, "idle", realtime=True, overrides=SHORT).stats["blue"]
    assert "exited with code 7" in stats.forfeit
    assert stats.log == "so long"
