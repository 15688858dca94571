import json
from itertools import islice

import msgspec
import pytest
from jsonschema import Draft202012Validator, ValidationError

from astorids_gym.competition.workshop.schemas import schemas
from astorids_gym.core.duel import play_out
from astorids_gym.core.registry import load_game


def test_real_messages_fit_their_schemas(every_game):
    game = every_game
    settings, messages, bot = game.settings(3, False, {}), game.messages, next(iter(game.bots.values()))
    state = game.start([settings], [3])
    sent = [("state", view) for view in rare_views(game, state)]
    *_, (state, _) = islice(play_out(game, state, [bot, bot]), 100)
    view = game.view(state, 1)
    sent.append(("params", messages.write_params(settings)))
    sent.append(("state", messages.write_view(view)))
    sent.append(("action", messages.write_action(bot.act(bot.start(view), view)[1][0], 1)))
    for kind, message in sent:
        Draft202012Validator.check_schema(schema := schemas(game)[kind])
        Draft202012Validator(schema).validate(json.loads(msgspec.json.encode(message)))


def rare_views(game, state):
    return game.messages.rare_views(
        msgspec.to_builtins(game.messages.write_view(game.view(state, 0))), 0
    ).values()


@pytest.mark.parametrize("action", [{}, {"ships": [{}]}, {"ships": [{"id": 0, "fire": "yes"}]}])
def test_what_the_referee_rejects_does_not_fit(action):
    with pytest.raises(ValidationError):
        Draft202012Validator(schemas(load_game())["action"]).validate(action)


def test_drawings_are_part_of_an_action():
    validator = Draft202012Validator(schemas(load_game())["action"])
    circle = {"type": "circle", "x": 1, "y": 2, "r": 3, "color": "#fa0"}
    assert validator.is_valid({"ships": [], "debug": [circle]})
    assert not validator.is_valid({"ships": [], "debug": [circle | {"type": "line"}]})


def test_the_command_prints_one_schema_or_all(astorids):
    everything = json.loads(astorids("schema"))
    assert list(everything) == ["params", "state", "action"]
    assert json.loads(astorids("schema", "state")) == everything["state"]
    assert "Did you mean action?" in astorids.refuses("schema", "actions")
