"""The page that needs no server, and its copy of Sumo, in a real browser."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from astorids_gym.core.port import load_port
from astorids_gym.core.registry import load_game
from astorids_gym.core.scene import ANGLE, X, Y
from astorids_gym.envs.policies import load_model
from astorids_gym.viewer.arcade import arcade_page
from astorids_gym.viewer.page import WEB, bundle

GAME = load_game("sumo")
REPLAY_IN_THE_PORT = """
({ constants, settings, places, levels }) => {
  SCRIPTS
  const game = makeGame(constants);
  const state = game.start(settings, places);
  const players = levels.map(({ bot, layers }) => (bot ? game.bots[bot]() : (seen) => forward(layers, seen)));
  const steps = [];
  while (!state.over) {
    game.step(state, players.map((act, side) => act(game.observe(state, side), state.step)));
    steps.push([...game.frame(state), ...game.observe(state, 0), ...game.observe(state, 1)]);
  }
  return { steps, winner: state.winner ?? -1 };
}"""


@pytest.fixture(scope="module")
def html():
    return arcade_page(GAME)


@pytest.fixture(scope="module")
def exported(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


@pytest.fixture(scope="module")
def blank(browser):
    return browser.new_page()


def in_double_precision(level):
    """A model plays in single precision, which a browser has no fast or faithful way to copy."""
    if "bot" in level:
        bot = GAME.bots[level["bot"]]
        return lambda view: bot.act(bot.start(view), view)[1][0]
    model = load_model(GAME, level["title"])
    return lambda view: np.tanh(model.header.network.forward(np, model.weights, view.observation))


@pytest.mark.parametrize("condition", ["normal", "icy", "heavy", "laggy"])
@pytest.mark.parametrize(
    ("titles", "steps"),
    [(("Dodger", "L1"), 240), (("L2", "L1"), 240), (("L3", "L2"), 240), (("L4", "L1"), 40)],
)
def test_the_port_follows_python_from_the_same_start(blank, exported, titles, steps, condition):
    """L4's bouts can be chaotic: given long enough, a last digit grows to centimetres."""
    scripts = (bundle(load_port("sumo").script) + bundle(WEB / "network.js")).replace("export ", "")
    levels = [next(level for level in exported["levels"] if level["title"] == title) for title in titles]
    settings = GAME.settings(0, True, {"condition": condition})
    state, players = GAME.start([settings], [5]), [in_double_precision(level) for level in levels]
    given = {
        "constants": exported["constants"],
        "settings": next(each["settings"] for each in exported["conditions"] if each["title"] == condition),
        "places": [[r.x, r.y, np.arctan2(r.sin, r.cos)] for r in state.robots[0]],
        "levels": levels,
    }
    ported = blank.evaluate(REPLAY_IN_THE_PORT.replace("SCRIPTS", scripts), given)

    frame = np.zeros(GAME.artist.scene(settings).frame_size)
    for numbers in ported["steps"][:steps]:
        actions = [play(GAME.view(state, side)) for side, play in enumerate(players)]
        state, events = GAME.step(state, np.array([actions]))
        GAME.artist.draw(state, events, 0, frame)
        errors = numbers - np.concatenate([frame, state.sensed.ravel()])
        (robots,) = GAME.artist.scene(settings).split(errors[: len(frame)])[1]
        robots[:, ANGLE] = np.sin(robots[:, ANGLE] / 2)  # the port's heading does not wrap
        assert abs(robots[:, [X, Y]]).max() < 1e-8
        assert abs(errors).max() < 1e-6
    if len(ported["steps"]) <= steps:
        assert GAME.over(state)[0] and GAME.status(state).winner[0] == ported["winner"]


@pytest.fixture
def arcade(page, html, tmp_path):
    """The page, on a clock that only the test moves."""
    (tmp_path / "arcade.html").write_text(html, encoding="utf-8")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto((tmp_path / "arcade.html").as_uri())
    return page


def run(page, seconds):
    """Four frames a second, which is the slowest that the page keeps up with."""
    for _ in range(round(4 * seconds)):
        page.clock.fast_forward(250)


def seconds_left(page):
    return float(page.inner_text("#clock"))


def test_time_passes_in_whole_steps_at_either_speed_and_not_while_paused(arcade):
    arcade.select_option("#level-0", label="You")
    arcade.select_option("#level-1", label="L4")
    run(arcade, 1)
    assert seconds_left(arcade) == 12
    arcade.keyboard.press("a")
    run(arcade, 0.25)
    assert seconds_left(arcade) == pytest.approx(11.7, abs=0.11)

    arcade.keyboard.press("Space")
    run(arcade, 1)
    expect(arcade.locator("#message")).to_have_text("Paused")
    assert seconds_left(arcade) == pytest.approx(11.7, abs=0.11)

    arcade.keyboard.press("r")
    arcade.select_option("#speed", "2")
    arcade.keyboard.press("a")
    arcade.clock.fast_forward(60_000)  # one slow frame
    assert seconds_left(arcade) == pytest.approx(11.45, abs=0.11)


@pytest.mark.parametrize("by", ["keyboard", "touch"])
def test_a_person_can_drive_out_of_the_ring(arcade, by):
    arcade.evaluate("Math.random = () => 0.5")  # both face along the x axis, and the wanderer stands still
    arcade.select_option("#level-0", label="You")
    arcade.select_option("#level-1", label="L0")
    if by == "keyboard":
        arcade.keyboard.down("ArrowUp")
    else:
        box = arcade.get_by_role("button", name="forward").bounding_box()
        finger = {"x": box["x"] + 5, "y": box["y"] + 5}
        session = arcade.context.new_cdp_session(arcade)
        session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    run(arcade, 1.25)
    expect(arcade.locator("#message")).to_have_text("L0 wins")
    expect(arcade.locator("#tally-1")).to_have_text("1")
    run(arcade, 1.5)
    expect(arcade.locator("#message")).to_contain_text("You are blue")


def test_two_levels_play_round_after_round_under_noise(arcade):
    arcade.select_option("#condition", label="noisy")
    arcade.select_option("#speed", "2")
    run(arcade, 14.5)
    assert sum(int(arcade.inner_text(f"#tally-{at}")) for at in range(3)) >= 2
    assert arcade.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_command_writes_the_page_for_a_game_that_has_a_port(astorids, tmp_path, html):
    astorids("arcade", "--game", "sumo", "--out", "sumo.html")
    assert (tmp_path / "sumo.html").read_text("utf-8") == html
    assert "Try --game sumo" in astorids.refuses("arcade")
