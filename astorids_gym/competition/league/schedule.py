"""Which matches are still to be played, and on which seeds."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from astorids_gym.competition.league.ledger import Ledger
from astorids_gym.core.errors import UsageError

MAX_GAMES = 100_000
Pair = tuple[str, str]


class Bout(NamedTuple):
    """One seed between two entries, with the seatings that are missing: normally both."""

    round: int
    seed: int
    seatings: tuple[Pair, ...]

    @property
    def names(self) -> Pair:
        return self.seatings[0]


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


def missing_bouts(ledger: Ledger, pairs: Sequence[Pair], rounds: int, league_seed: int) -> Iterator[Bout]:
    """Round by round, so that a league that is cut short is still even."""
    unfinished = [pair for pair in pairs if not ledger.has_played(pair, rounds)]
    for round in range(rounds):
        for first, second in unfinished:
            seeds = {names: ledger.seed_of(names, round) for names in [(first, second), (second, first)]}
            if seatings := tuple(names for names, seed in seeds.items() if seed is None):
                recorded = [seed for seed in seeds.values() if seed is not None]
                yield Bout(
                    round, recorded[0] if recorded else match_seed(league_seed, seatings[0], round), seatings
                )
