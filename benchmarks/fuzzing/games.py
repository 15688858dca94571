"""Each game's readers of actions and views."""

import json
from itertools import islice

import numpy as np

from astorids_gym.competition import make_agent
from astorids_gym.competition.agents.protocol import encode, read_reply
from astorids_gym.core.duel import play_out
from astorids_gym.core.errors import UsageError
from astorids_gym.viewer.drawings import Sketchbook

from .mutation import spoil_json

DRAWINGS = [
    {"type": "line", "x1": 0, "y1": 0, "x2": 9, "y2": 9.5, "color": "#fa0", "dashed": True, "width": 2},
    {"type": "circle", "x": 1, "y": 1, "r": 5, "fill": 0.5},
    {"type": "text", "x": 1, "y": 1, "text": "here", "size": 20},
]


def first_bot(game):
    return next(iter(game.bots))


def some_views(game, settings):
    """As JSON, from the opening of a match onward."""
    states = islice(play_out(game, game.start([settings], [0]), [game.bots[first_bot(game)]] * 2), 0, 300, 60)
    return [json.loads(encode(game.messages.write_view(game.view(state, 0)))) for state, _ in states]


def ok(result):
    return encode({"status": "ok", "result": result, "error": None})


def action_reply(game):
    action = np.full(game.action_shape(game.settings(0, True, {})), 0.5)
    return ok(game.messages.write_action(action, 0) | {"debug": DRAWINGS})


class Actions:
    spoil = staticmethod(spoil_json)

    def __init__(self, game):
        self._game, self.seeds = game, [action_reply(game)]
        self._settings = game.settings(0, True, {})

    def read(self, case):
        game, (message, error) = self._game, read_reply(case)
        if error:
            raise UsageError(error)
        actions = np.zeros((1, 2, *game.action_shape(self._settings)))
        rejections = game.messages.read_action(message, 0, actions[0, 0])
        assert np.abs(actions).max() <= 1 and all(len(reason.encode()) < 1000 for reason in rejections)
        state, _ = game.step(game.start([self._settings], [0]), actions)
        assert b"null" not in encode(game.messages.write_view(game.view(state, 0)))  # as NaN would be
        sketchbook = Sketchbook()
        sketchbook.add(0, 0, message.get("debug") if isinstance(message, dict) else [])
        assert np.isfinite(np.array(sketchbook.numbers, np.float32)).all() and encode(sketchbook.styles)
        if rejections:
            raise UsageError(rejections[0])


class Views:
    """A case is the params and a state. If they are accepted, every built-in agent must act on them."""

    spoil = staticmethod(spoil_json)

    def __init__(self, game):
        self._game, self.seeds = game, []
        for settings in (game.settings(seed, False, {}) for seed in range(3)):
            params = game.messages.write_params(settings)
            self.seeds += [encode([params, view]) for view in some_views(game, settings)]
        specs = dict.fromkeys([*game.bots, *game.baselines, *game.players])
        self._agents = [make_agent(spec, game.name) for spec in specs]

    def read(self, case):
        try:
            params, view = json.loads(case)
        except (ValueError, TypeError, RecursionError):
            raise UsageError("not two JSON values") from None
        messages = self._game.messages
        messages.read_view(view, settings := messages.read_params(params), 0)
        for agent in self._agents:
            agent.prepare_to_play_as(self._game.sides[0], params, "x")
            action = np.zeros(self._game.action_shape(settings))
            rejections = messages.read_action(agent.get_action(view), 0, action)
            assert not rejections, f"{agent.get_agent_type()}: {rejections}"
