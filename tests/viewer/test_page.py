"""The replay page, in a real browser."""

import gzip

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from astorids_gym.core.scene import ANGLE, MOMENT, SPRITE, X, Y
from astorids_gym.viewer.files import save_replay
from astorids_gym.viewer.replay import Replay

HOSTILE = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture
def watch(page, tmp_path):
    def watch(replay, link=""):
        save_replay(replay, tmp_path / "match.html")
        page.goto((tmp_path / "match.html").as_uri() + link)
        expect(page.locator("#step")).to_contain_text("step")

    return watch


def step(page):
    return int(page.inner_text("#step").removeprefix("step "))


def fact(page, name):
    return page.locator(f"aside dt:text-is('{name}') + dd")


def color_at(page, x, y):
    """Of a place in a field of 1280 by 720."""
    return page.locator("#arena").evaluate(
        """async (canvas, [x, y]) => {
            await new Promise(requestAnimationFrame);
            const scale = canvas.width / 1280;
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -Math.floor(x * scale), -Math.floor(y * scale));
            return [...copy.getImageData(0, 0, 1, 1).data];
        }""",
        [float(x), float(y)],
    )[:3]


def test_it_plays_to_the_end_and_names_the_winner(page, watch, replay):
    watch(replay)
    expect(page.locator("#step")).not_to_have_text("step 0")
    expect(page.locator("#verdict")).to_be_hidden()
    for _ in range(3):
        page.keyboard.press("+")
    expect(page.locator("#speed")).to_have_value("8")
    expect(page.locator("#winner")).to_have_text(f"{replay.header.names[replay.header.outcome.winner]} wins")
    counters, _ = replay.header.scene.split(replay.frames[-1])
    expect(page.locator(".score")).to_have_text([f"{score:.1f}" for score in counters[:, 0]])
    expect(page.locator("#clock")).to_have_text("0:10.0")


def test_the_keyboard_pauses_steps_and_jumps(page, watch, replay):
    watch(replay, "#step=100")
    for key, then in [
        ("ArrowRight", 101),
        ("Shift+ArrowLeft", 71),
        ("ArrowLeft", 70),
        ("End", 300),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#step")).to_have_text(f"step {then}")
    page.keyboard.press("Space")
    expect(page.locator("#step")).not_to_have_text("step 0")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_the_mouse_scrubs_and_steps(page, watch, replay):
    watch(replay, "#step=0")
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 50, steps=3)
    page.mouse.up()
    expect(page.locator("#step")).to_have_text("step 150")
    page.click("#forward")
    expect(page.locator("#step")).to_have_text("step 151")


def test_clicking_a_ship_shows_its_state_and_next_command_and_a_link_leads_back(page, watch, replay):
    scene = replay.header.scene
    ship = scene.split(replay.frames[20])[1][2][7]
    turn = replay.steps[21, scene.frame_size + 3 * 7]
    watch(replay, "#step=20")
    scale = page.locator("#arena").bounding_box()["width"] / 1280
    page.click("#arena", position={"x": float(ship[X] * scale), "y": float(ship[Y] * scale)})
    expect(page.locator("#inspecting")).to_have_text("ship 7")
    expect(fact(page, "x")).to_have_text(f"{ship[X]:.1f}")
    assert float(fact(page, "turn").inner_text().replace("−", "-")) == pytest.approx(turn, abs=0.006)

    page.click("#link")
    assert page.url.endswith("#step=20&seat=7")
    page.reload()
    expect(page.locator("#inspecting")).to_have_text("ship 7")
    assert step(page) == 20


def test_a_death_in_the_list_of_events_leads_to_its_step(page, watch, replay):
    first, ship = np.argwhere(replay.header.scene.split(replay.frames)[1][2][..., MOMENT] > 1)[0]
    watch(replay, "#step=0")
    expect(page.locator("#feed button").first).to_contain_text(f"ship {ship} ")
    page.locator("#feed button").first.click()
    expect(page.locator("#step")).to_have_text(f"step {first}")


def test_a_ship_crosses_an_edge_without_sweeping_the_field(page, watch, replay):
    steps = np.zeros_like(replay.steps[:2])
    ships = replay.header.scene.split(steps)[1][2]
    ships[:, 0, [SPRITE, X, Y, ANGLE]] = [(1, 1278, 100, 0), (1, 2, 100, 0)]
    slow = replace(replay.header.scene, step_seconds=10)
    watch(Replay(replace(replay.header, rows=2, scene=slow), steps, replay.drawings))
    page.wait_for_timeout(300)
    assert step(page) == 0
    assert color_at(page, 1278, 100)[2] > 200 and color_at(page, 2, 100)[2] > 200


def test_faults_are_counted_and_entrants_text_stays_text(page, watch, record):
    def answers(step):
        note = {"type": "text", "x": 600, "y": 300, "text": HOSTILE}
        return (
            {"late": step < 4, "message": {"debug": [note, 5]}},
            {"error": HOSTILE if step == 5 else None, "rejections": [HOSTILE] * 2 * (step == 6)},
        )

    watch(record(1, (HOSTILE, "bo"), answers), "#step=5&seat=5")
    expect(page.locator("#side-0 h2")).to_have_text(HOSTILE)
    expect(page.locator("#commanded")).to_have_text("Command (errors)")
    expect(page.locator("#feed")).to_contain_text(f"red error: {HOSTILE}")
    counts = {"late steps": ["4", "0"], "errors": ["0", "1"], "rejected": ["0", "2"], "dropped": ["30", "0"]}
    for label, expected in counts.items():
        expect(page.locator("#agents tr", has_text=label).locator("td")).to_have_text(expected)
    assert page.title() == f"{HOSTILE} vs bo" and page.locator("img").count() == 0


def test_each_sides_drawings_can_be_hidden(page, watch, record):
    def spot(x):
        return {
            "message": {"debug": [{"type": "circle", "x": x, "y": 30, "r": 20, "color": "#0f0", "fill": 1}]}
        }

    watch(record(1, answers=lambda step: (spot(100), spot(200))), "#step=3")
    assert color_at(page, 100, 30) == color_at(page, 200, 30) == [0, 255, 0]
    page.get_by_role("button", name="red's drawings").click()
    assert color_at(page, 100, 30) == [0, 255, 0] != color_at(page, 200, 30)


def test_it_fits_a_phone(page, watch, record):
    page.set_viewport_size({"width": 360, "height": 740})
    watch(record(1, ("a-very-long-name" * 10, "bo")))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for part in ("#arena", "#timeline", "#play", "#side-1 .score"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_bad_file_gets_a_message_on_the_page_and_a_good_one_then_plays(page, replay, tmp_path):
    save_replay(replay, path := tmp_path / "match.html")
    whole, data = path.read_bytes(), replay.to_bytes()
    path.write_bytes(whole[:-1001])
    page.goto(path.as_uri())
    expect(page.get_by_role("alert")).to_contain_text("cut short")

    def choose(content):
        page.set_input_files("#file", {"name": "a.replay", "mimeType": "text/plain", "buffer": content})

    for content, message in [
        (b"GIF89a", "not an Astorids replay"),
        (data.replace(b"replay 1", b"replay 2", 1), "needs a newer viewer"),
        (b"astorids replay 1\n" + gzip.compress(b"{}\n"), "damaged"),
        (Replay(replace(replay.header, rows=10**9), replay.steps, replay.drawings).to_bytes(), "too large"),
    ]:
        choose(content)
        expect(page.get_by_role("alert")).to_contain_text(message)
    choose(whole)
    expect(page.locator("#side-0 h2")).to_have_text("ada")
