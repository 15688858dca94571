"""A contest's folder: its rules in `contest.yaml`, its entries and its results."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import yaml

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.specs import make_entry, parse_entry
from astorids_gym.competition.files import read_text, replace_text
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.roster import (
    MAX_ENTRIES,
    Listing,
    listings,
    load_entries,
    read_entries_file,
)
from astorids_gym.competition.league.schedule import WHOLE, Shard, rounds_for
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.submission.issue import Submission
from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.registry import DEFAULT_GAME, load_game

RULES = Path("competition/contest.yaml")
ENTRIES = Path("competition/entries.json")
RESULTS = Path("competition/league_results.jsonl")
LEADERBOARD = Path("leaderboard.md")


class Ticket(msgspec.Struct, frozen=True):
    """Who submitted what, and when. Made before any entrant's code runs, so it can be believed."""

    submission: Submission
    issue: int
    author: int
    login: str
    submitted: Annotated[datetime, msgspec.Meta(tz=True)]


class _RulesLoader(yaml.BaseLoader):
    """Values stay text, so that `no` is a fine login. Keys have no letter case, and come once."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [str(key.value).lower() for key, _ in node.value]
        if repeated := {key for key in keys if keys.count(key) > 1}:
            raise UsageError(f"{repeated.pop()} is given twice.")
        return {str(key).lower(): value for key, value in super().construct_mapping(node, deep).items()}


class Contest(msgspec.Struct, frozen=True):
    title: str = "Astorids league"
    game: str = DEFAULT_GAME
    games_per_pair: int = 10
    games_per_baseline: int = 10
    baselines: list[str] = []
    settings: dict[str, str] = {}
    closes: datetime | None = None
    trusted_authors: list[str] = []

    @classmethod
    def load(cls, path: Path = RULES) -> Self:
        try:
            fields = msgspec.convert(yaml.load(read_text(path), Loader=_RulesLoader) or {}, dict[str, Any])
            for key in fields.keys() - cls.__struct_fields__:
                raise unknown("key", key, cls.__struct_fields__)
            given = {key: value for key, value in fields.items() if value not in ("", "null", "~")}
            if "closes" in given:
                given["closes"] = _closing_time(str(given["closes"]))
            contest = msgspec.convert(given, cls, strict=False)
            contest.terms()
            for key in ("games_per_pair", "games_per_baseline"):
                rounds_for(getattr(contest, key), key)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise UsageError(f"In {path}: {' '.join(str(error).split())}") from None
        return contest

    def terms(self) -> Terms:
        return Terms.of(self.game, realtime=True, overrides=self.settings)

    def league(self, results: Path = RESULTS, shard: Shard = WHOLE) -> League:
        entries = load_entries(ENTRIES, self.game)
        return League(self.terms(), entries, results, self.games_per_pair // 2, shard=shard)

    def opponents(self) -> list[Entry]:
        return [parse_entry(spec, self.game) for spec in self.baselines or load_game(self.game).baselines]

    def trial(self, submission: Submission, results: Path) -> League:
        """A submission's matches against the baselines."""
        if submission.id in self._reserved():
            raise UsageError(f"The id {submission.id} is reserved for a house entry. Choose another.")
        entries = [make_entry(submission.spec, self.game, submission.id), *self.opponents()]
        rounds = rounds_for(self.games_per_baseline, "--games")
        return League(self.terms(), entries, results, rounds, challenger=submission.id)

    def trusts(self, ticket: Ticket) -> bool:
        trusted = {author.lower().removeprefix("@") for author in self.trusted_authors}
        # A login may be all digits too, and must not pass for someone else's id.
        return str(ticket.author) in trusted or (
            not ticket.login.isdigit() and ticket.login.lower() in trusted
        )

    def objection(self, ticket: Ticket) -> str | None:
        """Why this submission may not join the entries as they now are, if there is a reason."""
        id, document = ticket.submission.id, read_entries_file(ENTRIES)
        listed = listings(document, ENTRIES)
        held = {name.lower(): listing for name, listing in listed.items()}.get(id)
        if self.closes and ticket.submitted > self.closes:
            return f"The contest closed at {self.closes.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
        if id in self._reserved() or (held.author is None if held else id in document):
            return f"The id `{id}` is reserved for a house entry. Choose another."
        if not held and len(listed) >= MAX_ENTRIES:
            return f"The league is full, with {MAX_ENTRIES:,} entries."
        if held and str(held.author) != str(ticket.author):
            return f"The id `{id}` belongs to another author. Choose another."
        if held and held.submitted and held.submitted > ticket.submitted:
            return f"A newer submission of `{id}` is already in the league, and stays."
        return None

    def enter(self, ticket: Ticket) -> None:
        listing = Listing(ticket.submission.spec, ticket.author, ticket.login, ticket.submitted)
        document = read_entries_file(ENTRIES) | {ticket.submission.id: msgspec.to_builtins(listing)}
        replace_text(ENTRIES, json.dumps(document, indent=2, ensure_ascii=False) + "\n")

    def _reserved(self) -> set[str]:
        opponents = [entry.name for entry in self.opponents()]
        return {name.lower() for name in (*load_game(self.game).bots, *opponents)}


def _closing_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
    except ValueError:
        moment = None
    if not moment or not moment.tzinfo:
        raise UsageError(f"closes needs a date, a time and a zone, as in 2030-06-01T12:00Z, not {text!r}.")
    return moment
