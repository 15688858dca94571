"""The entries of a league: from `entries.json`, and from the command line."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.specs import make_entry
from astorids_gym.competition.files import read_text
from astorids_gym.core.errors import UsageError

MAX_ENTRIES = 1000


class Listing(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An entry in `entries.json`. A bare spec is a house entry, which has no author."""

    spec: str
    author: int | str | None = None  # a GitHub account's id, which unlike its login never changes hands
    login: str | None = None
    submitted: Annotated[datetime, msgspec.Meta(tz=True)] | None = None


def read_entries_file(path: Path) -> dict[str, Any]:
    """The file's object, comments included."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for name, count in Counter(name for name, value in pairs if not is_comment(name, value)).items():
            if count > 1:
                raise UsageError(f"{path} has two entries named {name!r}.")
        return dict(pairs)

    try:
        document = json.loads(read_text(path), object_pairs_hook=without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise UsageError(f'{path} must hold one object from name to spec, such as {{"mine": "agent.py"}}.')
    return document


def is_comment(name: str, value: Any) -> bool:
    """A key that begins with `_`, unless it holds a submission: `_x` is a valid id."""
    return name.startswith("_") and not (isinstance(value, dict) and "spec" in value and "author" in value)


def listings(document: Mapping[str, Any], path: Path) -> dict[str, Listing]:
    found = {}
    for name, value in document.items():
        if not is_comment(name, value):
            try:
                found[name] = Listing(value) if isinstance(value, str) else msgspec.convert(value, Listing)
            except msgspec.ValidationError as error:
                raise UsageError(
                    f'In {path}, {name!r} must be a spec or an object with "spec": {error}.'
                ) from None
    return found


def load_entries(path: Path, game: str) -> list[Entry]:
    entries = []
    for name, listing in listings(read_entries_file(path), path).items():
        try:
            entries.append(make_entry(listing.spec, game, name))
        except UsageError as error:
            raise UsageError(f"In {path}, entry {name!r}: {error}") from None
    return entries


def by_name(entries: Iterable[Entry]) -> dict[str, Entry]:
    roster: dict[str, Entry] = {}
    for entry in entries:
        if roster.setdefault(entry.name, entry) is not entry:
            raise UsageError(f"Two entries are named {entry.name!r}. Give one another name with NAME=SPEC.")
    if not 2 <= len(roster) <= MAX_ENTRIES:
        raise UsageError(f"A league needs 2 to {MAX_ENTRIES:,} entries, not {len(roster)}.")
    return roster
