"""Both painters show a scene that is nothing like Astorids: in metres, about the origin, with y upward."""

import math

import numpy as np
import pytest

from astorids_gym.core.scene import Field, Layer, Part, Scene, Side, Sprite
from astorids_gym.core.shapes import Circle, Line, Text
from astorids_gym.viewer.files import save_replay
from astorids_gym.viewer.replay import Header, Outcome, Replay, row_size

TRIANGLE = ((1, 0), (-1, 1), (-1, -1))
ROBOT = (
    Part(Circle(0, 0, 0.1, fill=1)),
    Part(Circle(0.3, 0, 0.05, color="white", fill=1), when="lamp"),
    Part(Line(0, -0.2, 0.4, -0.2, color="#ff0", width=30), upright=True, gauge="charge", full=10),
)
SCENE = Scene(
    origin=(-1, -1),
    size=(2, 2),
    y_up=True,
    decimals=3,
    step_seconds=0.05,
    max_steps=0,
    sides=(Side("green", "#00ff00", TRIANGLE), Side("pink", "#ff00ff", TRIANGLE)),
    background="#000",
    backdrop=(Circle(0, 0, 0.1, color="blue", fill=1),),
    sprites=(Sprite(ROBOT, 0.1, 0), Sprite(ROBOT, 0.1, 1)),
    layers=(Layer("robot", 2, (Field("lamp", flag=True), Field("charge")), seated=True),),
    moments=(),
    counters=(Field("wins"),),
    commands=(),
    keys=(),
)
FRAME = [0, 0, *(1, 0, -0.5, 0.5, math.pi / 2, 0, 1, 5), *(2, 1, 0.5, -0.5, 0, 0, 0, 0)]
EXPECTED = {
    (0, 0): [0, 0, 255],  # the backdrop
    (-0.5, 0.5): [0, 255, 0],  # each robot, in its side's colour
    (0.5, -0.5): [255, 0, 255],
    (-0.5, 0.8): [255, 255, 255],  # a lamp that is on, turned with its robot, and one that is off
    (0.8, -0.5): [0, 0, 0],
    (-0.35, 0.3): [255, 255, 0],  # a gauge that is half full
    (-0.25, 0.3): [0, 0, 0],
}


def test_on_a_canvas(page, tmp_path):
    header = Header(
        game="toy", rules_version=1, names=("a", "b"), facts={}, scene=SCENE, outcome=Outcome(None), rows=1
    )
    steps = np.pad(np.array([FRAME], np.float32), [(0, 0), (0, row_size(SCENE) - len(FRAME))])
    save_replay(Replay(header, steps, np.zeros((0, 7), np.float32)), tmp_path / "toy.html")
    page.goto((tmp_path / "toy.html").as_uri())
    page.get_by_text("Draw", exact=True).wait_for()
    colors = page.locator("#arena").evaluate(
        """(canvas, places) => {
            const {width, data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            const pixel = (place) => Math.round(((1 + place) * width) / 2);
            return places.map(([x, y]) => [...data.subarray(4 * (pixel(-y) * width + pixel(x))).slice(0, 3)]);
        }""",
        [list(place) for place in EXPECTED],
    )
    assert colors == list(EXPECTED.values())


@pytest.fixture
def painter(render_extra):
    from astorids_gym.viewer.painter import Painter

    return Painter(SCENE, size=400)


def test_with_pygame(painter):
    field = painter.paint(np.array([FRAME], np.float32), 0)[-400:]
    colors = [field[round(200 * (1 - y)), round(200 * (1 + x))] for x, y in EXPECTED]
    assert np.allclose(colors, list(EXPECTED.values()), atol=3)


def test_pygame_bears_any_drawing_that_an_agent_may_send(painter):
    drawings = [
        Text(0, 0, ""),
        Text(1e7, -1e7, "\0​🚀", 100),
        Line(0, 0, 0, 0, dashed=True),
        Line(-1e7, -1e7, 1e7, 1e7, dashed=True, width=50),
        Circle(0, 0, 0, dashed=True),
        Circle(0, 0, 1e7, fill=1),
        Circle(0, 0, 0.5, color="nosuchcolour", fill=1),
    ]
    picture = painter.paint(np.array([FRAME], np.float32), 0, [(1, drawing) for drawing in drawings])
    assert np.allclose(picture[-200, 200], [255, 0, 255], atol=3)
