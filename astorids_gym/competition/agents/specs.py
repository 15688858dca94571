"""From what a user types, `[name=]spec`, to an entry."""

import re
from pathlib import Path

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.policy import BotEntry, ModelEntry
from astorids_gym.competition.agents.python import PlayerEntry, PythonEntry
from astorids_gym.competition.agents.remote import RemoteEntry
from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import names_a_model, trained_names

MAX_NAME = 200
NAMED = re.compile(r"(?P<name>[^=:/\\]*)=(?P<spec>.*)", re.DOTALL)
ADDRESS = re.compile(r"wss?://.*|([\w.-]+|\[[\da-f:]+\]):\d+(/.*)?", re.IGNORECASE)
FILE = re.compile(r"(?P<target>.+\.py)(:(?P<agent>\w+))?", re.IGNORECASE)
MODEL = re.compile(r"(?!docker:|image:).+\.(npz|zip)", re.IGNORECASE)
MODULE = re.compile(r"(?P<target>\w+(\.\w+)*):(?P<agent>\w+)")
OTHER_FORMS = (
    "model.npz, agent.py[:Class], module:Class, ws://host:port, docker:DIR, image:NAME or git:URL@SHA"
)


def parse_entry(text: str, game: str) -> Entry:
    """An entry from `spec` or `name=spec`."""
    named = NAMED.fullmatch(text)
    return make_entry(named["spec"], game, named["name"]) if named else make_entry(text, game)


def make_entry(spec: str, game: str, name: str | None = None) -> Entry:
    """Raises `UsageError` for a spec that names nothing. No code of the agent runs."""
    spec = spec.strip()
    if name is None:
        name = Path(spec).stem if MODEL.fullmatch(spec) and not ADDRESS.fullmatch(spec) else spec
    name = name.strip()
    entry = _entry_of_kind(name, spec, game)
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise UsageError(f"An entry's name is 1 to {MAX_NAME} printable characters, not {name[:MAX_NAME]!r}.")
    return entry


def _entry_of_kind(name: str, spec: str, game: str) -> Entry:
    bots = {bot.lower(): bot for bot in load_game(game).bots}
    kind, colon, _ = spec.lower().partition(":")
    if spec.lower() in bots:
        return BotEntry(name, bots[spec.lower()], game)
    if kind == "bots":
        raise unknown("bot style", spec, bots.values())
    if colon and kind in ("docker", "image"):
        from astorids_gym.competition.agents.containers import images  # the Docker SDK is slow to import

        return (images.FolderEntry if kind == "docker" else images.ImageEntry)(name, spec, game)
    if colon and kind == "git":
        from astorids_gym.competition.agents.containers.checkout import GitEntry

        return GitEntry(name, spec, game)
    if ADDRESS.fullmatch(spec):
        return RemoteEntry(name, spec, game)
    if names_a_model(load_game(game), spec):
        return ModelEntry(name, spec, game)
    if python := FILE.fullmatch(spec) or (kind != "bot" and MODULE.fullmatch(spec)):
        return PythonEntry(name, spec, game, python["target"], python["agent"] or "")
    if spec.lower() in (players := load_game(game).players):
        return PlayerEntry(name, spec.lower(), game)
    built_in = [*bots.values(), *trained_names(load_game(game)), *players]
    raise UsageError(f"{unknown('agent', spec, built_in)} A spec may also be {OTHER_FORMS}.")
