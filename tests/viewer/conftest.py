import shutil
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from astorids_gym.core.registry import load_game
from astorids_gym.viewer.recorder import Recorder

ON_TIME = {"late": False, "error": None, "rejections": (), "ms": 0, "message": None}


@pytest.fixture(scope="session")
def record():
    """Records Astorids' bots. `answers(step)` gives what is said of each side's answer."""

    def record(seconds=10, names=("ada", "bo"), answers=lambda step: ({}, {}), **overrides):
        game = load_game()
        settings = game.settings(1, False, {"battle_seconds": seconds, **overrides})
        state, bot = game.start([settings], [1]), game.bots["bots"]
        recorder = Recorder(game, settings, state, names, {"seed": 1})
        memories = [bot.start(game.view(state, side)) for side in range(2)]
        while not game.over(state)[0]:
            actions = np.stack([bot.act(memories[side], game.view(state, side))[1] for side in range(2)], 1)
            state, events = game.step(state, actions)
            said = [SimpleNamespace(**ON_TIME | answer) for answer in answers(recorder.step)]
            recorder.record(state, events, actions, said)
        return recorder.finish(int(game.status(state).winner[0] == 1))

    return record


@pytest.fixture(scope="session")
def replay(record):
    return record()


@pytest.fixture
def render_extra(needs):
    needs(find_spec("pygame") and find_spec("imageio_ffmpeg"), "the render extra")


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it runs
def browser(needs):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(chromium, "Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A page that fails its test if it logs an error, opens a dialog, or asks for anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
