"""The search: spoil a case, read it, and breed from those that were accepted or refused in a new way."""

import re
import warnings
from functools import partial
from importlib.metadata import entry_points
from random import Random

from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import GROUP, load_game

from . import archives, files, games, wire

MAX_MESSAGE = 1000  # characters in a refusal
MAX_PARENTS = 300
MAX_PARENT_BYTES = 200_000

READERS = {
    "requests": wire.Requests,
    "replies": wire.Replies,
    "docker": wire.DockerStream,
    "issue": files.Issues,
    "results": files.Results,
    "segments": files.Segments,
}
for _kind, _reader in [
    ("action", games.Actions),
    ("view", games.Views),
    ("replay", archives.Replays),
    ("model", archives.Models),
]:
    for _game in sorted(entry_points(group=GROUP).names):
        READERS[f"{_kind}-{_game}"] = partial(lambda reader, game: reader(load_game(game)), _reader, _game)


def refusal(reader, case):
    """Why the reader refuses this case, or None if it accepts it. Any exception is a fault."""
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        try:
            reason = reader.read(case)
        except UsageError as error:
            reason = str(error)
    assert not shown, f"it warned: {shown[0].message}"
    assert len(reason or "") < MAX_MESSAGE, "the refusal is too long to read"
    assert (reason or "").isprintable(), "the refusal holds control characters"
    return reason


class Breeder:
    def __init__(self, reader, seed):
        self._reader, self._random = reader, Random(seed)
        self._accepted, self._refused = list(reader.seeds), {}

    def next(self):
        random = self._random
        pool = random.choice([self._reader.seeds, self._accepted, self._accepted, [*self._refused.values()]])
        with warnings.catch_warnings(action="ignore"):
            return self._reader.spoil(random, random.choice(pool or self._accepted))

    def note(self, case, reason):
        if len(case) > MAX_PARENT_BYTES:
            return
        if reason is None:
            self._accepted = [*self._accepted[-MAX_PARENTS:], case]
        elif len(self._refused) < MAX_PARENTS:
            self._refused.setdefault(re.sub(r"\S*[^a-zA-Z\s]\S*", "", reason)[:80], case)
