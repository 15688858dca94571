"""The built-in Astorids bots. Run this file as a script to record their play again."""

import hashlib
import json
import sys
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pytest

from astorids_gym import Config
from astorids_gym.core.duel import duel, play_out
from astorids_gym.core.registry import load_game

GAME = load_game("astorids")
RECORDING = Path(__file__).with_name("recorded.json")
REGENERATE = "python tests/bots/test_bots.py"
every_bot = pytest.mark.parametrize("spec", GAME.bots)


def fingerprint(spec):
    """Where the ships are, to the pixel, after a bot has played itself for twelve seconds."""
    settings = [Config.drawn(seed, flight=seed % 2 == 1, battle_seconds=12) for seed in range(6)]
    battles = GAME.start(settings, range(6))
    for _ in play_out(GAME, battles, [GAME.bots[spec]] * 2):
        pass
    views = [GAME.messages.write_view(GAME.view(battles[i : i + 1], 0)) for i in range(6)]
    places = [(round(ship.x), round(ship.y), ship.hp) for view in views for ship in view.ships]
    return hashlib.sha256(repr(places).encode()).hexdigest()[:16]


def record():
    """Keeps the old fingerprint of any version that is already recorded, so that the test still fails."""
    recorded = json.loads(RECORDING.read_text())
    keys = {spec: f"rules {GAME.rules_version}, {spec} {bot.version}" for spec, bot in GAME.bots.items()}
    fresh = {key: recorded.get(key) or fingerprint(spec) for spec, key in keys.items()}
    RECORDING.write_text(json.dumps(fresh, indent=2) + "\n")


@every_bot
@pytest.mark.skipif(sys.platform != "linux", reason="recorded with the last digits of Linux's maths library")
def test_a_bot_plays_as_its_version_was_recorded(spec):
    key = f"rules {GAME.rules_version}, {spec} {GAME.bots[spec].version}"
    assert fingerprint(spec) == json.loads(RECORDING.read_text()).get(key), (
        f"{spec} plays differently: raise its number in VERSIONS, then run `{REGENERATE}`"
    )


def test_no_two_styles_play_alike():
    fingerprints = json.loads(RECORDING.read_text()).values()
    assert len(set(fingerprints)) == len(fingerprints)


@every_bot
@pytest.mark.parametrize("side", [0, 1])
def test_a_view_that_went_through_json_gives_the_same_actions(spec, side):
    bot, config = GAME.bots[spec], Config.drawn(3, flight=bool(side))
    battles = GAME.start([config], [3])
    view = GAME.view(battles, side)

    def relayed():
        text = msgspec.json.encode(GAME.messages.write_view(view))
        return GAME.messages.read_view(msgspec.json.decode(text), config, side)

    direct_memory, relayed_memory = bot.start(view), bot.start(relayed())
    for _ in islice(play_out(GAME, battles, [GAME.bots["bots"]] * 2), 300):
        direct_memory, direct = bot.act(direct_memory, view)
        relayed_memory, through_json = bot.act(relayed_memory, relayed())
        assert (direct == through_json).all()


@every_bot
@pytest.mark.parametrize("config", [Config.classic(team_size=1), Config.dogfight(team_size=8, team_lives=1)])
def test_commands_are_valid_for_any_team_size(spec, config):
    bot, battles = GAME.bots[spec], GAME.start([config], [1])
    view = GAME.view(battles, 1)
    memory = bot.start(view)
    for _ in islice(play_out(GAME, battles, [GAME.bots["bots"], bot]), 600):
        memory, commands = bot.act(memory, view)
        assert np.abs(commands).max() <= 1


@pytest.mark.parametrize("spec", [spec for spec in GAME.bots if spec.startswith("bots")])
def test_every_style_beats_an_idle_team(spec):
    settings = [Config.drawn(seed, battle_seconds=30) for seed in range(6)]
    assert duel(GAME, GAME.bots[spec], GAME.bots["idle"], settings, range(6)).mean() > 0.8


if __name__ == "__main__":
    record()
