"""Which matches are still to be played, and on which seeds."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from astorids_gym.competition.league.ledger import Ledger
from astorids_gym.core.errors import UsageError

MAX_GAMES = 100_000
MAX_SHARDS = 256
ROUNDS_TOGETHER = 5  # a shard gets a pair's rounds in runs, so that it has fewer entries to build
Pair = tuple[str, str]


class Bout(NamedTuple):
    """One seed between two entries, with the seatings that are missing: normally both."""

    round: int
    seed: int
    seatings: tuple[Pair, ...]
    begun: bool = False  # its other side was played in this run, so no time limit stops it

    @property
    def names(self) -> Pair:
        return self.seatings[0]


class Shard(NamedTuple):
    """One of `of` parts of a league. A round's part depends on nothing but its number and the two names."""

    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS:
            raise UsageError(
                f"A shard is I/N, as in 2/4, with I from 1 to N and N up to {MAX_SHARDS}, not {text!r}."
            )
        return cls(int(found[1]), int(found[2]))

    def rounds(self, pair: Pair, rounds: int) -> list[range]:
        """Its part of a pair's rounds."""
        if self.of == 1:
            return [range(rounds)]
        first = (self.number + match_seed(0, pair, -1)) % self.of * ROUNDS_TOGETHER
        return [range(first + at, rounds, self.of * ROUNDS_TOGETHER) for at in range(ROUNDS_TOGETHER)]


WHOLE = Shard()


def rounds_for(games: int, option: str) -> int:
    if games % 2 or not 2 <= games <= MAX_GAMES:
        nearest = f" Try {games - 1} or {games + 1}." if 2 < games < MAX_GAMES else ""
        raise UsageError(
            f"{option} must be an even number from 2 to {MAX_GAMES:,}, because each seed is played from "
            f"both sides, not {games}.{nearest}"
        )
    return games // 2


def match_seed(league_seed: int, pair: Pair, round: int) -> int:
    """53 bits, which every JSON reader keeps exactly. No other entry, and no list order, affects it."""
    digest = hashlib.sha256(json.dumps([league_seed, sorted(pair), round]).encode()).digest()
    return int.from_bytes(digest[:8]) >> 11


def count_missing(ledger: Ledger, pairs: Iterable[Pair], rounds: int, shard: Shard = WHOLE) -> Counter[Pair]:
    """The number of matches left, for each pair that has any."""
    left = {
        pair: sum(2 * len(part) - ledger.played(pair, part) for part in shard.rounds(pair, rounds))
        for pair in pairs
    }
    return +Counter(left)


def missing_bouts(
    ledger: Ledger, pairs: Iterable[Pair], rounds: int, league_seed: int, shard: Shard = WHOLE
) -> Iterator[Bout]:
    """Round by round, so that a league that is cut short is still even."""
    parts = {pair: shard.rounds(pair, rounds) for pair in pairs}
    for round in range(rounds):
        for (first, second), ours in parts.items():
            if not any(round in part for part in ours):
                continue
            seeds = {names: ledger.seed_of(names, round) for names in [(first, second), (second, first)]}
            if seatings := tuple(names for names, seed in seeds.items() if seed is None):
                recorded = [seed for seed in seeds.values() if seed is not None]
                yield Bout(
                    round, recorded[0] if recorded else match_seed(league_seed, seatings[0], round), seatings
                )
