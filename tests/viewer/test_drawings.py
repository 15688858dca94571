import numpy as np
import pytest

from astorids_gym.core.shapes import Circle, Line, Text
from astorids_gym.viewer.drawings import MAX_PER_STEP, MAX_STYLES, drawings_at
from astorids_gym.viewer.replay import Replay

LINE = {"type": "line", "x1": 1, "y1": 2.5, "x2": 3, "y2": -4}


@pytest.fixture
def red_draws(record):
    def red_draws(debug, seconds=0.1):
        def answers(step):
            return {"message": {"ships": []}}, {"message": {"ships": [], "debug": debug(step)}}

        return Replay.from_bytes(record(seconds, answers=answers).to_bytes())

    return red_draws


def shown(replay, step):
    return drawings_at(step, replay.drawings, replay.header.styles)


def test_drawings_belong_to_the_step_whose_state_the_agent_saw(red_draws):
    replay = red_draws(
        lambda step: [
            LINE,
            {"type": "circle", "x": step, "y": 0, "r": 9, "color": "gold", "fill": 0.5, "unknown": 1},
            {"type": "text", "x": np.float32(5), "y": np.int64(6), "text": f"step {step}"},
        ]
    )
    expected = [Line(1, 2.5, 3, -4), Circle(2, 0, 9, color="gold", fill=0.5), Text(5, 6, "step 2")]
    assert shown(replay, 2) == [(1, drawing) for drawing in expected]
    assert shown(replay, 3) == [] and replay.header.dropped == (0, 0)


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "line",
        object(),
        {"type": "spline"},
        {"type": "circle", "x": 0, "y": 0},
        LINE | {"x1": float("nan")},
        LINE | {"x1": 10**400},
        LINE | {"color": "red;background:url(x)"},
        {"type": "text", "x": 0, "y": 0, "text": "x" * 81},
    ],
)
def test_a_malformed_drawing_is_dropped_and_counted_alone(red_draws, bad):
    replay = red_draws(lambda step: [bad, LINE])
    assert shown(replay, 0) == [(1, Line(1, 2.5, 3, -4))]
    assert replay.header.dropped == (0, 3)
    assert [(note.step, note.side, note.kind) for note in replay.header.notes[:1]] == [
        (0, 1, "drawing dropped")
    ]


def test_debug_that_is_not_a_list_is_dropped(red_draws):
    assert red_draws(lambda step: LINE).header.dropped == (0, 3)


def test_half_a_surrogate_pair_does_not_stop_the_replay(red_draws):
    replay = red_draws(lambda step: [{"type": "text", "x": 0, "y": 0, "text": "a\ud800"}])
    assert shown(replay, 0) == [(1, Text(0, 0, "a?"))]


def test_drawings_past_a_steps_limit_are_dropped_and_counted(red_draws):
    replay = red_draws(lambda step: [LINE] * (MAX_PER_STEP + 7))
    assert len(shown(replay, 1)) == MAX_PER_STEP and replay.header.dropped == (0, 21)


def test_a_flood_of_different_texts_is_bounded(red_draws):
    def texts(step):
        return [{"type": "text", "x": 0, "y": 0, "text": f"{step}.{n}"} for n in range(MAX_PER_STEP)]

    header = red_draws(texts, seconds=7).header
    assert len(header.styles) == MAX_STYLES and header.dropped == (0, 210 * MAX_PER_STEP - MAX_STYLES)
