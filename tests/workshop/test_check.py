import json
import threading
from contextlib import contextmanager

import pytest
from websockets.sync.server import serve as serve_websocket

from astorids_gym.competition import Player, ship_command
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.workshop import visit
from astorids_gym.competition.workshop.checkup import Checkup

SHORT = {"battle_seconds": 1, "decision_ms": 2000}  # no load on the machine makes an answer late
OPTIONS = [word for name, value in SHORT.items() for word in ("--set", f"{name}={value}")]


def failures(spec, **overrides):
    checkup = Checkup(
        parse_entry(spec, "astorids"), Terms.of("astorids", True, False, SHORT | overrides), 0, 1
    )
    return {finding.point: finding for finding in checkup.findings() if finding.outcome == "fail"}


class Sound(Player):
    def get_action(self, state):
        return {"ships": [ship_command(i, turn=1) for i in self.ship_ids]}


def test_the_starter_passes_every_point(astorids, repository):
    output = astorids("check", repository / "entry" / "my_agent.py", *OPTIONS)
    for point in (
        "Handshake",
        "As red, flight on",
        "As blue, flight off",
        "All its ships dead",
        "Decision times",
    ):
        assert f"pass  {point}:" in output
    assert "All 13 points passed" in output


def test_an_error_fails_the_command_with_its_traceback_shown_once(astorids, agent_file):
    output = astorids("check", agent_file("return state['shisp']"), *OPTIONS, code=1)
    assert "FAIL  Every request type:" in output
    assert "KeyError: 'shisp'" in output
    assert output.count("return state['shisp']") == output.count("Fix:") == 1


def test_a_spec_that_names_nothing_is_refused(astorids):
    assert "planner" in astorids.refuses("check", "planer")


def test_a_built_in_bot_is_checked_over_the_wire_too():
    assert not failures("bots")


def test_an_agent_that_does_not_load(agent_file):
    (finding,) = failures(agent_file(top="import not_installed")).values()
    assert "No module named 'not_installed'" in finding.detail


def test_a_crash_ends_the_trials(agent_file):
    (finding,) = failures(agent_file("os._exit(7)")).values()
    assert "exited with code 7" in finding.detail


def test_only_the_side_and_setting_that_fail_are_blamed(serve):
    class Agent(Sound):
        def get_action(self, state):
            assert not (self.team and self.config.flight and state["tick"] > 40)
            return super().get_action(state)

    assert set(failures(serve(Agent))) - {"Two connections at once"} == {"As red, flight on"}


@pytest.mark.parametrize(("own", "point"), [(True, "All its ships dead"), (False, "All its enemies dead")])
def test_an_agent_that_needs_a_living_ship(serve, own, point):
    class Agent(Sound):
        def get_action(self, state):
            min(s["x"] for s in state["ships"] if s["alive"] and (s["team"] == self.player) == own)
            return super().get_action(state)

    assert set(failures(serve(Agent))) == {point}


def test_commands_for_the_wrong_side(serve):
    class Agent(Player):
        def get_action(self, state):
            return {"ships": [ship_command(i) for i in range(5)]}

    found = failures(serve(Agent))
    assert set(found) == {"Rejected commands"}
    assert "id 0 is not one of this team's ships" in found["Rejected commands"].detail


def test_a_side_kept_in_a_global(serve):
    ids = []

    class Agent(Player):
        def prepare_to_play_as(self, *_):
            ids[:] = self.ship_ids

        def get_action(self, state):
            return {"ships": [ship_command(i) for i in ids]}

    assert set(failures(serve(Agent))) == {"Two connections at once"}


def test_answers_over_the_budget(serve):
    assert set(failures(serve(Sound), decision_ms=1e-4)) == {"The first step", "Decision times"}


def test_an_error_after_the_match(serve):
    class Agent(Sound):
        def process_game_over(self, final_state):
            raise OSError("no room for the log")

    assert "processGameOver failed: OSError" in failures(serve(Agent))["Every request type"].detail


@contextmanager
def foreign_server(replies, one_at_a_time=False):
    """Answers with `replies`, by method or request type. None is silence."""
    turn = threading.Semaphore(1 if one_at_a_time else 100)
    usual = {"init": {"objectId": "1"}, "getAction": {"ships": []}}

    def handle(socket):
        with turn:
            for request in map(json.loads, socket):
                call = request["method"] or request["requestType"]
                if reply := replies.get(call, {"status": "ok", "result": usual.get(call)}):
                    socket.send(json.dumps(reply))

    with serve_websocket(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}"


def test_a_kotlin_servers_empty_error_after_the_match_passes():
    with foreign_server({"processGameOver": {"status": "error", "result": None, "error": None}}) as address:
        assert not failures(address)


def test_an_action_without_its_envelope():
    with foreign_server({"getAction": {"ships": []}}) as address:
        assert 'not a JSON object with a "status"' in failures(address)["Every request type"].detail


def test_a_request_that_gets_no_reply(monkeypatch):
    monkeypatch.setattr(visit, "PATIENCE_SECONDS", 2)
    with foreign_server({"end": None}) as address:
        (finding,) = failures(address).values()
    assert "did not answer end" in finding.detail


def test_a_server_that_takes_one_client_at_a_time(monkeypatch):
    monkeypatch.setattr(visit, "PATIENCE_SECONDS", 2)
    with foreign_server({}, one_at_a_time=True) as address:
        assert set(failures(address)) == {"Two connections at once"}
