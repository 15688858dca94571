"""Readers of issues and results."""

import gzip
import hashlib
import json
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from astorids_gym.competition.agents.specs import parse_entry
from astorids_gym.competition.league.leaderboard import leaderboard_page, standings
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.schedule import missing_bouts
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.match.venue import Venue
from astorids_gym.competition.submission.issue import MAX_BODY, parse_issue
from astorids_gym.core.registry import DEFAULT_GAME, load_game

from .mutation import SCRAPS, spoil_bytes, spoil_lines

BODIES = Path(__file__).parents[2] / "tests" / "submission" / "issue-bodies.jsonl"
MARKUP = "``` ```yaml\n ~~~ > - * _ ` [ ] ( ) ![ ]( < <a <!-- --> <? <![CDATA[ & &#0; \\ \\U7fffffff # : { }"
MARKUP += " \" ' | &a *a !! %YAML --- ? id: repo_url: commit: ###\tid\n // @ . \n \r \t \0"
MARKUP += " \u2028 \ufeff \u0130 \u017f"


class Issues:
    def __init__(self):
        lines = BODIES.read_text(encoding="utf-8").splitlines()
        self.seeds = [case["body"].encode() for case in map(json.loads, lines) if "id" in case["expect"]]

    def spoil(self, random, case):
        return spoil_bytes(random, case, [*MARKUP.encode().split(b" "), b" ", b"    ", *SCRAPS[:9]], MAX_BODY)

    def read(self, case):
        submission = parse_issue(case.decode(errors="replace"))
        assert re.fullmatch(r"[a-z0-9_-]+", submission.id)
        assert re.fullmatch(r"git:https://github\.com/[\w-]+/[\w.-]+@[0-9a-f]{40}", submission.spec, re.ASCII)


class OnDisk:
    def __init__(self):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def saved(self, name, case):
        (self.folder / name).write_bytes(case)
        return self.folder / name


class Results(OnDisk):
    def __init__(self):
        super().__init__()
        self._terms = Terms.of(DEFAULT_GAME, False, False, {"battle_seconds": 1})
        self._entries = [parse_entry(spec, DEFAULT_GAME) for spec in list(load_game().bots)[:3]]
        with Venue(self._terms) as venue:
            pairs = [(0, 1), (1, 0), (1, 2)]
            results = [venue.play([self._entries[at] for at in pair], 1) for pair in pairs]
        stats = results[1].stats[load_game().sides[0]]
        stats.forfeit, stats.log, stats.first_error, stats.errors = "it left", "bye", "no", 1
        records = [{"format": 1, "discard": self._entries[2].name}, *(each.to_dict() for each in results)]
        self.seeds = [msgspec.json.Encoder().encode_lines(records)]

    def spoil(self, random, case):
        return spoil_lines(random, case)

    def read(self, case):
        league = League(self._terms, self._entries, self.saved("results.jsonl", case), rounds=1)
        with league.opened(Progress()):
            rows = standings(league)
        assert all(np.isfinite([row.rating.mu, row.rating.sigma]).all() for row in rows)
        page = leaderboard_page(league, rows, "Title")
        assert len(page.encode()) < 20_000 and not re.search(r"\| [+-]?(nan|inf)|\d{40}\S* \|", page)
        assert len(league.results()) == league.ledger.matches
        for bout in missing_bouts(league.ledger, league.pairs, league.rounds, 0):
            try:
                self._terms.settings(bout.seed)
            except ValueError as error:
                raise AssertionError("a stored seed cannot be played") from error


class Segments(Results):
    """A case is a results file, and then its first segment. The file gets that segment's true checksum."""

    def __init__(self):
        super().__init__()
        *old, newest = self.seeds[0].splitlines(keepends=True)
        listed = b'{"format": 1, "segments": {"1": "CHECKSUM"}}\n' + newest
        packed = gzip.compress(b"".join(old), mtime=0)
        self.seeds = [listed + b"SEGMENT" + packed, self.seeds[0] + b"SEGMENT" + packed]  # a roll cut short

    def spoil(self, random, case):
        live, mark, packed = case.partition(b"SEGMENT")
        with suppress(Exception):  # it is too spoilt to be taken apart
            if (kind := random.randrange(3)) == 0:
                return live + mark + gzip.compress(spoil_lines(random, gzip.decompress(packed)), mtime=0)
            if kind == 1:
                return spoil_lines(random, live) + mark + packed
        return live + mark + spoil_bytes(random, packed)

    def read(self, case):
        live, _, packed = case.partition(b"SEGMENT")
        for old in self.folder.iterdir():
            old.unlink()
        self.saved("results.0001.jsonl.gz", packed)
        super().read(live.replace(b"CHECKSUM", hashlib.sha256(packed).hexdigest()[:16].encode()))
