from importlib.util import find_spec

import pytest

from astorids_gym.core.registry import load_game


@pytest.fixture(scope="session", autouse=True)
def soccer(needs):
    needs(find_spec("jax"), "the soccer extra")
    return load_game("soccer")


@pytest.fixture
def position(soccer):
    """Makes a forward model. Bodies that are not described stand out of the way."""
    from astorids_gym.games.soccer import Config, Simulation

    def make(ball=None, *robots, **settings):
        state = Simulation().state()
        for robot in state["robots"]:
            robot |= {"x": 0.2 * robot["id"] - 0.5, "y": -0.55, "heading": 0}
        state["ball"] |= ball or {"x": -0.5, "y": 0.5}
        for robot, changes in zip(state["robots"], robots, strict=False):
            robot |= {"x": 0, "y": 0} | changes
        return Simulation.from_state(state, Config(**settings))

    return make
