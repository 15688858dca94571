"""Models as files and as agents."""

import subprocess
import sys
from importlib.util import find_spec

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.competition import make_agent, run_match
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.core.duel import duel
from astorids_gym.core.errors import UsageError
from astorids_gym.core.model import Header, Model
from astorids_gym.core.network import Network
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import load_policy

GAME = load_game("astorids")
SHORT = {"battle_seconds": 8}


def random_model(attention=False, continuous=False, seed=0):
    entities = GAME.learning.entities if attention else ()
    outputs = 3 if continuous else sum(GAME.learning.choices)
    network = Network(GAME.learning.observation_size, (16,), outputs, entities=entities)
    header = Header("astorids", GAME.learning.observation_version, network, continuous, repeat=3)
    return Model(header, network.initial(np.random.default_rng(seed), 1.0))


@pytest.fixture
def saved(tmp_path):
    def save(model, name="mine.npz"):
        (tmp_path / name).write_bytes(model if isinstance(model, bytes) else model.to_bytes())
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("kind", [{}, {"attention": True}, {"continuous": True}], ids=str)
def test_a_model_plays_the_same_match_over_a_socket(saved, serve, kind):
    spec = saved(random_model(**kind))
    direct = run_match("bots", spec, 3, overrides=SHORT)
    served = run_match("bots", serve(lambda: make_agent(spec)), 3, overrides=SHORT)
    assert direct.names["red"] == "mine"
    assert served.stats["red"].errors == served.stats["red"].rejected == 0
    assert (direct.score, direct.summary) == (served.score, served.summary)


def test_a_model_plays_without_jax_or_torch(saved):
    code = (
        "import sys; sys.modules.update(jax=None, torch=None, gymnasium=None)\n"
        "from astorids_gym.competition import run_match\n"
        f"assert run_match({saved(random_model())!r}, 'bots', overrides={SHORT}).stats['blue'].actions == 240"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_league_plays_a_model_in_its_workers(saved, astorids):
    flags = ["--games-per-pair", 2, "--workers", 2, "--set", "battle_seconds=2"]
    assert "mine" in astorids("league", saved(random_model()), "idle", *flags)


def test_the_version_follows_the_arrays_and_not_the_file(saved):
    specs = saved(random_model(), "a.npz"), saved(random_model(), "B.NPZ"), saved(random_model(seed=1))
    first, same, other = (parse_entry(spec, "astorids").version for spec in specs)
    assert first == same != other


@pytest.mark.parametrize("attention", [False, True])
def test_numpy_and_jax_agree(needs, attention):
    needs(find_spec("jax"), "the train extra")
    import jax.numpy as jnp

    model = random_model(attention)
    network, seen = (
        model.header.network,
        GAME.learning.observe(GAME.view(GAME.start([GAME.settings(1, False, {})], [1]), 0)),
    )
    on_jax = network.forward(jnp, model.weights, jnp.asarray(seen))
    assert network.forward(np, model.weights, seen) == pytest.approx(np.asarray(on_jax), abs=1e-4)


def changed(model, **header):
    return Model(msgspec.structs.replace(model.header, **header), model.weights)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model: changed(model, game="chess"), "trained for chess, not for astorids"),
        (lambda model: changed(model, observation_version=0), "observation version 0"),
        (lambda model: changed(model, continuous=True), "wrong shapes"),
        (lambda model: changed(model, format=2), "not a model"),
        (lambda model: Model(model.header, {}), "wrong shapes"),
        (
            lambda model: Model(model.header, model.weights | {"dense0_bias": np.full(16, np.nan)}),
            "not finite",
        ),
        (lambda model: Model(model.header, model.weights | {"dense0": np.array([print])}), "not a model"),
        (lambda model: model.to_bytes()[:-100], "damaged"),
        (lambda model: b"", "damaged"),
    ],
)
def test_an_unfit_model_is_refused_by_name(saved, spoil, message):
    with pytest.raises(UsageError, match=rf"mine\.npz .*{message}"):
        make_agent(saved(spoil(random_model())))


def test_a_missing_model_is_refused_by_name():
    with pytest.raises(UsageError, match=r"Cannot read the model nowhere\.npz"):
        make_agent("nowhere.npz")


@given(data=st.data())
def test_a_changed_byte_is_refused_or_harmless(tmp_path, data):
    model, path = random_model(), tmp_path / "mine.npz"
    content = bytearray(model.to_bytes())
    content[data.draw(st.integers(-400, 400))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    try:
        loaded = Model.load(path, GAME)
    except UsageError as error:
        assert "mine.npz" in str(error)
    else:
        assert loaded.policy(GAME).version == model.policy(GAME).version


@pytest.mark.parametrize(
    ("stronger", "weaker"), [("rookie", "bots"), ("veteran", "bots"), ("champion", "rookie")]
)
def test_a_trained_baseline_still_wins(stronger, weaker):
    """It fails if the observations or the menus change under models that were trained on them."""
    settings = [GAME.settings(seed, False, {}) for seed in range(10)]
    assert (
        duel(GAME, load_policy(GAME, stronger), load_policy(GAME, weaker), settings, range(10)).mean() >= 0.7
    )


def test_the_house_models_play(repository):
    models = sorted((repository / "competition" / "models").glob("*.npz"))
    assert len(models) >= 3
    for path in models:
        assert run_match(str(path), "bots:sniper").winner == "blue"
