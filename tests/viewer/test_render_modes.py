from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest

import astorids_gym  # noqa: F401
from astorids_gym.core.errors import UsageError

pytestmark = pytest.mark.usefixtures("render_extra")


def test_pictures_follow_the_match_and_change_nothing():
    plain, drawn = gymnasium.make("Astorids-v0"), gymnasium.make("Astorids-v0", render_mode="rgb_array")
    plain.action_space.seed(0)
    plain.reset(seed=1), drawn.reset(seed=1)
    first = drawn.render()
    for _ in range(10):
        action = plain.action_space.sample()
        assert (plain.step(action)[0] == drawn.step(action)[0]).all()
    assert first.dtype == np.uint8 and first.shape[2] == 3 and (first != drawn.render()).any()
    drawn.reset(seed=1)
    assert (drawn.render() == first).all()


def test_a_vector_environment_pictures_each_match_even_after_it_restarts():
    options = {"render_mode": "rgb_array", "overrides": {"battle_seconds": 0.1}}
    many, one = gymnasium.make_vec("Astorids-v0", 2, **options), gymnasium.make("Astorids-v0", **options)
    many.reset(seed=5), one.reset(seed=6)
    assert (many.render()[1] == one.render()).all()
    for _ in range(4):  # three steps to the end, and one to restart
        many.step(many.action_space.sample())
    one.reset()
    assert (many.render()[1] == one.render()).all() and (many.render()[0] != one.render()).any()


def test_a_window_shows_the_match_until_a_person_closes_it(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    import pygame

    windows, window_type = [], pygame.Window
    monkeypatch.setattr(pygame, "Window", lambda *args: windows.append(window_type(*args)) or windows[-1])
    shown, drawn = (gymnasium.make("Astorids-v0", render_mode=mode) for mode in ("human", "rgb_array"))
    action = shown.action_space.sample()
    for env in (shown, drawn):
        env.reset(seed=1), env.step(action)
    assert (pygame.surfarray.array3d(windows[0].get_surface()).swapaxes(0, 1) == drawn.render()).all()
    assert shown.render() is None

    pygame.event.post(pygame.event.Event(pygame.QUIT))
    shown.step(action), shown.step(action), shown.reset(), shown.close()
    assert len(windows) == 1


def test_pettingzoo_gives_pictures(needs):
    needs(find_spec("pettingzoo"), "the pettingzoo extra")
    from astorids_gym.envs.parallel import parallel_env

    env = parallel_env(render_mode="rgb_array")
    env.reset(seed=1)
    assert env.render().shape == (588, 960, 3)


def test_an_unknown_mode_is_refused():
    from astorids_gym.envs.single import TeamEnv

    with pytest.raises(UsageError, match="rgb_array"):
        TeamEnv(render_mode="rgb")
