"""What every registered game must do. Run this file as a script to record their matches again."""

import hashlib
import json
import pickle
from importlib.metadata import entry_points
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym.competition import make_agent, run_match
from astorids_gym.core.duel import play_out
from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import DRAW
from astorids_gym.core.registry import GROUP, load_game
from astorids_gym.envs.policies import load_policy, trained_names

GAMES = sorted(entry_points(group=GROUP).names)
RECORDING = Path(__file__).with_name("recorded_matches.json")
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4),
)


@pytest.fixture(scope="module")
def game(every_game):
    return every_game


def begin(game, seeds):
    return game.start([game.settings(seed, False, {}) for seed in seeds], seeds)


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def views(game, state):
    return [as_json(game.messages.write_view(game.view(state, side))) for side in (0, 1)]


def bots(game):
    return [next(iter(game.bots.values()))] * 2


def finish(game, seeds):
    *_, (state, _) = play_out(game, begin(game, seeds), bots(game))
    return state


def recorded_match(game):
    """A short match under fixed pseudo-random actions, rounded so that every platform agrees."""
    state, shape = begin(game, [7]), game.action_shape(game.settings(7, False, {}))
    for step in range(120):
        actions = np.sin(step // 8 + np.arange(2 * np.prod(shape)) ** 2).reshape(1, 2, *shape)
        state, _ = game.step(state, actions)
    rounded = json.loads(json.dumps(views(game, state)), parse_float=lambda text: round(float(text), 2) + 0.0)
    return hashlib.sha256(json.dumps(rounded).encode()).hexdigest()[:16]


def test_the_rules_are_those_recorded_for_their_version(game):
    recorded = json.loads(RECORDING.read_text()).get(f"{game.name} rules {game.rules_version}")
    assert recorded_match(game) == recorded, "raise rules_version, then run `python tests/test_contract.py`"


def test_settings_follow_from_the_seed(game):
    assert game.settings(1, False, {}) == game.settings(1, False, {})
    assert game.settings(1, True, {}) == game.settings(2, True, {})
    assert game.settings(1, False, {"decision_ms": 7.0}).decision_ms == 7
    assert all(hasattr(game.settings(1, False, {}), name) for name in game.drawn)


def test_a_match_does_not_depend_on_its_batch(game):
    together, alone = game.status(finish(game, [3, 4, 5])), game.status(finish(game, [4]))
    assert together.winner[1] == alone.winner[0]
    assert np.array_equal(together.totals[1], alone.totals[0])


def test_different_seeds_give_different_matches(game):
    assert views(game, begin(game, [1])) != views(game, begin(game, [2]))


def test_a_finished_match_has_one_ending_and_stays_as_it_is(game):
    state = finish(game, [1])
    status, before = game.status(state), views(game, state)
    assert bool(status.terminated[0]) != bool(status.truncated[0])
    assert status.winner[0] in (0, 1, DRAW)
    state, _ = game.step(state, np.ones((1, 2, *game.action_shape(game.settings(1, False, {})))))
    assert views(game, state) == before


def test_reading_a_view_changes_nothing(game):
    *_, (watched, _) = (
        (views(game, state) and state, events)
        for state, events in islice(play_out(game, begin(game, [2]), bots(game)), 30)
    )
    *_, (unwatched, _) = islice(play_out(game, begin(game, [2]), bots(game)), 30)
    assert views(game, watched) == views(game, unwatched)


def test_a_policy_plays_the_same_match_through_json(game, serve):
    spec = next(iter(game.bots))
    address = serve(lambda: make_agent(spec, game.name))
    direct = run_match(spec, spec, 5, game=game.name)
    served = run_match(address, address, 5, game=game.name)
    assert (served.winner, served.score, served.steps) == (direct.winner, direct.score, direct.steps)
    assert served.summary == direct.summary
    assert [stats.trouble for stats in served.stats.values()] == ["", ""]


def test_the_built_in_policies_can_be_sent_to_a_worker(game):
    for policy in (load_policy(game, spec) for spec in (*game.bots, *trained_names(game))):
        assert pickle.loads(pickle.dumps(policy)).version == policy.version


def test_the_baselines_can_be_named(game):
    assert all(make_agent(spec, game.name) for spec in game.baselines)


@given(data=st.data())
def test_no_message_makes_an_action_that_is_not_finite_and_in_range(game, data):
    def spoil(value):
        if data.draw(st.integers(0, 5)) == 0:
            return data.draw(ANY_JSON)
        if isinstance(value, dict):
            return {key: spoil(item) for key, item in value.items()}
        return [spoil(item) for item in value] if isinstance(value, list) else value

    action = np.zeros(game.action_shape(game.settings(0, True, {})))
    message = spoil(as_json(game.messages.write_action(action + 0.5, 1)))
    assert all(isinstance(reason, str) for reason in game.messages.read_action(message, 1, action))
    assert np.abs(action).max() <= 1


@given(message=ANY_JSON)
def test_what_is_not_a_view_is_refused(game, message):
    with pytest.raises(UsageError):
        game.messages.read_view(message, game.settings(0, True, {}), 0)


if __name__ == "__main__":
    old = json.loads(RECORDING.read_text()) if RECORDING.exists() else {}
    games = {f"{game.name} rules {game.rules_version}": game for game in map(load_game, GAMES)}
    fresh = {key: old.get(key) or recorded_match(game) for key, game in games.items()}
    RECORDING.write_text(json.dumps(fresh, indent=2) + "\n")
