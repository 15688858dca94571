"""Playing a match from Python."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.policy import PolicyAgent, PolicyEntry
from astorids_gym.competition.agents.python import ObjectEntry
from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.match.result import Result, Terms
from astorids_gym.competition.match.runner import Observer
from astorids_gym.competition.match.venue import Venue
from astorids_gym.core.agent import Agent
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME

Contestant = str | Agent | type[Agent] | Entry


def make_agent(spec: str, game: str = DEFAULT_GAME) -> Any:
    """The agent that a spec names, for `run_match`.

    A bot, a model or a Python class gives an object whose methods can be called directly.
    An address or a container gives a handle that `run_match` connects to.
    """
    entry = parse_entry(spec, game)
    new_agent = entry.factory()
    return new_agent() if new_agent else entry


def run_match(
    blue: Contestant,
    red: Contestant,
    seed: int = 0,
    *,
    realtime: bool = False,
    fixed: bool = False,
    overrides: Mapping[str, Any] = {},
    game: str = DEFAULT_GAME,
    observers: Sequence[Observer] = (),
) -> Result:
    """Play one match between specs, agents or agent classes.

    Turn by turn, a Python agent runs in this process with no time limit. In real time a copy of it runs
    in a process of its own. `overrides` changes settings, as in `{"battle_seconds": 5}`.
    """
    terms = Terms.of(game, realtime, fixed, overrides)
    if blue is red and isinstance(blue, Agent):
        red = copy.deepcopy(blue)  # one object cannot keep two sides
    entries = [_entry(blue, game), _entry(red, game)]
    for entry in entries:
        entry.build()
    with Venue(terms, attended=True) as venue:
        return venue.play(entries, int(seed), observers=observers)


def _entry(contestant: Contestant, game: str) -> Entry:
    if isinstance(contestant, str):
        return parse_entry(contestant, game)
    if isinstance(contestant, Entry):
        return copy.copy(contestant)  # so that each side gets a host of its own
    if type(contestant) is PolicyAgent:
        return PolicyEntry(contestant.label, contestant.label, game, contestant.policy)
    if isinstance(contestant, Agent) or (isinstance(contestant, type) and issubclass(contestant, Agent)):
        return ObjectEntry(contestant, game)
    raise UsageError(f"A match needs a spec, a Player or a Player class, not {contestant!r}.")
