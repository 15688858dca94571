"""Every game's artist keeps the scene contract."""

import msgspec
import numpy as np
import pytest

from astorids_gym.competition import run_match
from astorids_gym.competition.match.recording import Recording
from astorids_gym.core.registry import load_game
from astorids_gym.core.scene import MOMENT, POSE, SPRITE, Scene, X, Y
from astorids_gym.viewer.replay import Replay


@pytest.fixture
def game(every_game):
    return every_game


def test_a_scene_is_within_its_limits_and_agrees_with_its_game(game):
    settings = game.settings(0, False, {})
    scene, (seats, values) = game.artist.scene(settings), game.action_shape(settings)
    assert msgspec.json.decode(msgspec.json.encode(scene), type=Scene) == scene
    assert tuple(side.name for side in scene.sides) == game.sides
    assert scene.sides[0].emblem != scene.sides[1].emblem
    assert (scene.seats, len(scene.commands)) == (2 * seats, values)
    assert {len(key.action) for key in scene.keys} == {values}


def test_a_whole_match_fits_a_replay_that_ends_on_its_score(game):
    recording = Recording()
    result = run_match(game.baselines[0], game.baselines[-1], game=game.name, observers=[recording])
    data = recording.replay.to_bytes()
    replay = Replay.from_bytes(data)
    counters, _ = replay.header.scene.split(replay.frames)
    assert counters[-1, :, 0] == pytest.approx(list(result.score.values()), abs=0.06)
    assert len(data) < 400_000


def test_any_match_of_a_batch_can_be_drawn(game):
    settings = game.settings(0, True, {})
    frames = np.zeros((2, game.artist.scene(settings).frame_size), np.float32)
    game.artist.draw(game.start([settings] * 2, [5, 6]), None, 1, frames[0])
    game.artist.draw(game.start([settings], [6]), None, 0, frames[1])
    assert frames.any() and frames[0] == pytest.approx(frames[1], abs=1e-5)


@pytest.mark.parametrize(
    "overrides", [{}, {"zone": False, "team_lives": 0, "team_size": 2, "asteroid_count": 0}]
)
def test_astorids_frames_say_what_the_state_says(overrides):
    game = load_game("astorids")
    settings = game.settings(3, False, overrides)
    scene, state, chance = game.artist.scene(settings), game.start([settings], [3]), np.random.default_rng(0)
    deaths = np.zeros(len(scene.moments) + 1, int)
    while not game.over(state)[0]:
        state, events = game.step(state, chance.uniform(-0.5, 1, (1, 2, *game.action_shape(settings))))
        frame = np.zeros(scene.frame_size, np.float32)
        game.artist.draw(state, events, 0, frame)
        _, (_, rocks, ships, bullets) = scene.split(frame)
        np.add.at(deaths, ships[:, MOMENT].astype(int), 1)
        told = game.messages.write_view(game.view(state, 0))
        for drawn, bodies in ((rocks, told.asteroids), (ships, told.ships), (bullets, told.bullets)):
            places = np.reshape([(body.x, body.y) for body in bodies], (-1, 2))
            assert np.allclose(drawn[drawn[:, SPRITE] > 0][:, [X, Y]], places)
    for ship, drawn in zip(told.ships, ships, strict=True):
        for field, value in zip(scene.layers[2].fields, drawn[len(POSE) :], strict=True):
            true = getattr(ship, field.name) * (ship.alive or field.name != "hp")
            assert value == pytest.approx(true if field.name in ("vx", "vy") else max(true, 0), abs=1e-4)
    blue, red = game.summary(state)["deaths"].values()
    assert deaths[2:].tolist() == [blue[cause] + red[cause] for cause in blue]
    assert deaths[2:].any()
