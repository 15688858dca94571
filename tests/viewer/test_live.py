"""Watching and playing live, in a real browser."""

import http.client
import re
import threading
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from astorids_gym.competition import Player
from astorids_gym.competition.agents.protocol import Session
from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.files import load_replay
from astorids_gym.viewer.live import LiveServer


@pytest.fixture
def live(astorids):
    """Starts a command, and gives its process and the address of its page."""

    def live(*words):
        process = astorids.start(*words, env={"BROWSER": "echo"})
        return process, re.search(r"http://\S+", process.stdout.readline())[0]

    return live


def test_a_match_is_streamed_at_game_speed_and_stays_on_the_page(page, live):
    process, url = live("match", "bots", "idle", "--watch", "--set", "battle_seconds=2")
    opened = time.monotonic()
    page.goto(url)
    assert "after 60 steps" in process.communicate(timeout=120)[0]
    assert process.returncode == 0 and time.monotonic() - opened > 1.9
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator("#step")).to_have_text("step 60")
    page.keyboard.press("Home")
    expect(page.locator("#step")).to_have_text("step 0")


def test_a_person_steers_one_ship_beside_bots(page, live, tmp_path):
    quiet = ("--set", "asteroids=false", "--set", "battle_seconds=4")
    process, url = live("play", "idle", *quiet, "--replay", "mine.replay")
    page.goto(url)
    expect(page.locator("#prompt")).to_contain_text("You are ship 0")
    page.keyboard.down("ArrowUp")
    expect(page.locator("#step")).not_to_have_text("step 0")
    page.keyboard.up("ArrowUp")
    page.keyboard.press("Space")  # a tap, shorter than a step
    page.keyboard.down("a")
    page.keyboard.press("p")
    expect(page.locator("#prompt")).to_be_visible()
    page.keyboard.press("p")
    assert "Human" in process.communicate(timeout=120)[0]
    expect(page.locator("#verdict")).to_be_visible()

    replay = load_replay(tmp_path / "mine.replay")
    commands = replay.steps[1:, replay.header.scene.frame_size :][:, :15].reshape(-1, 5, 3)
    assert commands[0, 0].tolist() == [0, 1, 0] and commands[-1, 0].tolist() == [-1, 0, 0]
    assert commands[:, 0, 2].any() and commands[:, 1:].any(axis=(0, 2)).all()


def test_a_served_opponent_outlasts_a_long_pause(page, live):
    pong = threading.Event()

    class Idle(Player):
        def get_action(self, state):
            return {"ships": []}

    def ping(connection):
        if connection.ping().wait(60):
            pong.set()

    def attend(connection):
        session = Session(Idle)
        for request in connection:
            connection.send(session.answer(request.encode()), text=True)
            if "prepareToPlayAs" in request:
                threading.Timer(0.5, ping, [connection]).start()

    with serve(attend, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        process, url = live("play", f"127.0.0.1:{server.socket.getsockname()[1]}")
        page.goto(url)
        assert pong.wait(60)
        expect(page.locator("#step")).to_have_text("step 0")
        process.terminate()
        expect(page.locator("#winner")).to_have_text("No result")


def test_the_server_is_on_loopback_and_refuses_other_origins_and_hosts():
    with LiveServer() as server:
        address = urlsplit(server.url)
        assert address.hostname == "127.0.0.1"
        for origin in ("https://example.com", "http://127.0.0.1:1", "null", None):
            with (
                pytest.raises(InvalidStatus, match="403"),
                connect(f"ws://{address.netloc}/live", origin=origin, proxy=None),
            ):
                pass
        for host, status in ((address.netloc, 200), (f"example.com:{address.port}", 403)):
            client = http.client.HTTPConnection(address.netloc)
            client.request("GET", "/", headers={"Host": host})
            assert client.getresponse().status == status
            client.close()
        with pytest.raises(UsageError, match="Cannot listen on port"):
            LiveServer(address.port)
