"""Options that several commands share."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from astorids_gym.core.errors import UsageError

if TYPE_CHECKING:
    from astorids_gym.competition.agents.entry import Entry
    from astorids_gym.competition.match.result import Terms

RUNS = Path("runs")
SPEC_HELP = (
    "bots, bots:STYLE, model.npz, agent.py[:Class], module:Class, ws://HOST:PORT, docker:DIR, "
    "image:NAME or git:URL@SHA."
)

Game = Annotated[str, Option(metavar="NAME", help="The game to play.")]
Seed = Annotated[int, Option(help="Decides the settings and the map of each match.")]
Fixed = Annotated[bool, Option("--fixed", help="Use the standard settings instead of drawing them.")]
TurnBased = Annotated[bool, Option("--turn-based", help="Wait for every answer instead of keeping time.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. May be repeated.")
]
Workers = Annotated[
    int | None,
    Option(min=1, max=256, help="Matches at once. By default, as many as the cores can time fairly."),
]
ReplayFile = Annotated[
    Path | None, Option(metavar="FILE", help="Save a replay. A name that ends in .html gives a web page.")
]
Replays = Annotated[Path | None, Option(metavar="DIR", help="Save a replay of each match that is played.")]
Port = Annotated[
    int, Option(min=0, max=65535, help="The live page's port. By default, any free one.", show_default=False)
]


def terms_from(game: str, realtime: bool, fixed: bool, overrides: Sequence[str] | None) -> "Terms":
    from astorids_gym.competition.match.result import Terms

    return Terms.of(game, realtime, fixed, parse_overrides(overrides))


def parse_overrides(overrides: Sequence[str] | None) -> dict[str, str]:
    return pairs_from("--set", overrides, "battle_seconds=5")


def pairs_from(flag: str, pairs: Sequence[str] | None, example: str) -> dict[str, str]:
    values = {}
    for pair in pairs or ():
        key, equals, value = pair.lower().partition("=")
        if not equals:
            raise UsageError(f"{flag} takes KEY=VALUE, as in {flag} {example}, not {pair!r}.")
        values[key.strip().replace("-", "_")] = value.strip()
    return values


def checkpoint_for(command: str, entries: Sequence["Entry"], *arguments: object) -> Path:
    """Where a command saves its matches, only so that a run that is stopped can go on."""
    run = repr((arguments, [(entry.name, entry.version) for entry in entries]))
    return RUNS / command / f"{hashlib.sha256(run.encode()).hexdigest()[:16]}.jsonl"


def seconds_from(duration: str | None) -> float:
    if duration is None:
        return float("inf")
    if found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh]?)", duration.strip().lower()):
        return float(found[1]) * {"": 1, "s": 1, "m": 60, "h": 3600}[found[2]]
    raise UsageError(f"A time limit looks like 90s, 45m or 5h, not {duration!r}.")
