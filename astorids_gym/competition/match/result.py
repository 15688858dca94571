"""The terms that a match is played under, and what it leaves behind."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Settings
from astorids_gym.core.registry import DEFAULT_GAME, load_game
from astorids_gym.core.settings import check_overrides
from astorids_gym.core.values import Real

FORMAT = 1
MAX_SEED = 2**63 - 1

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Seed = Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]


class Terms(msgspec.Struct, frozen=True):
    """Only matches under equal terms can be compared."""

    game: str
    rules_version: int
    realtime: bool
    fixed: bool
    overrides: dict[str, Any]

    @classmethod
    def of(cls, game: str, realtime: bool, fixed: bool = False, overrides: Mapping[str, Any] = {}) -> Self:
        """Checked terms, under today's rules."""
        rules = load_game(game)
        return cls(rules.name, rules.rules_version, realtime, fixed, check_overrides(rules, overrides))

    def settings(self, seed: int) -> Settings:
        if not 0 <= seed <= MAX_SEED:
            raise UsageError(f"A seed is a whole number from 0 to {MAX_SEED}, not {seed}.")
        return load_game(self.game).settings(seed, self.fixed, self.overrides)

    def flags(self) -> list[str]:
        """The options that give a command these terms, apart from its timing."""
        flags = ["--game", self.game] * (self.game != DEFAULT_GAME) + ["--fixed"] * self.fixed
        for name, value in self.overrides.items():
            flags += ["--set", f"{name}={value}".lower()]
        return flags

    def describe(self) -> str:
        parts = [
            "real time" if self.realtime else "turn-based",
            f"{'fixed' if self.fixed else 'drawn'} settings",
        ]
        return ", ".join(parts + [f"{name}={value}" for name, value in self.overrides.items()])


class Stats(msgspec.Struct, gc=False):
    """How one side's agent behaved. Times are those of the answers that were applied, late ones included."""

    agent_type: str = ""
    actions: Count = 0
    late: Count = 0
    errors: Count = 0
    rejected: Count = 0
    total_ms: Real = 0.0
    max_ms: Real = 0.0
    mean_ms: Real = 0.0
    forfeit: str | None = None
    hang: str | None = None
    first_error: str | None = None
    first_rejection: str | None = None
    log: str | None = None  # the end of its output, kept after a forfeit, a hang or an error

    def troubles(self) -> list[str]:
        """What went wrong, worst first."""
        kinds = {
            "forfeit": self.forfeit,
            "hang": self.hang,
            "first error": self.first_error,
            "first rejection": self.first_rejection,
        }
        return [f"{kind}: {text}" for kind, text in kinds.items() if text]

    @property
    def trouble(self) -> str:
        return next(iter(self.troubles()), "")


class Result(msgspec.Struct, kw_only=True, gc=False):
    """One line of a results file. `names`, `score`, `versions` and `stats` are by side."""

    format: int = FORMAT
    names: dict[str, str]
    winner: str  # a side, or "draw"
    score: dict[str, Real]
    steps: Count
    seed: Seed
    round: Count
    game: str
    rules_version: int
    realtime: bool
    fixed: bool
    overrides: dict[str, Any]
    versions: dict[str, str]
    drawn: dict[str, Any]
    stats: dict[str, Stats]
    wall_seconds: Real
    summary: dict[str, Any] = {}

    def __post_init__(self) -> None:
        sides = self.names.keys()
        if len(sides) != 2 or not sides == self.score.keys() == self.versions.keys() == self.stats.keys():
            raise ValueError("names, score, versions and stats must name the same two sides")
        if self.winner != "draw" and self.winner not in sides:
            raise ValueError("the winner must be a side or a draw")

    @property
    def terms(self) -> Terms:
        return Terms(self.game, self.rules_version, self.realtime, self.fixed, self.overrides)

    def side_of(self, name: str) -> str:
        return next(side for side, entry in self.names.items() if entry == name)

    def other(self, side: str) -> str:
        return next(other for other in self.names if other != side)

    def to_dict(self) -> dict[str, Any]:
        """As JSON, with the summary's fields at the top level."""
        fields = msgspec.to_builtins(self)
        summary = fields.pop("summary")
        return fields | summary

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        summary = {name: value for name, value in fields.items() if name not in cls.__struct_fields__}
        return msgspec.convert(fields | {"summary": summary}, cls)


class MatchResult(Result, gc=False):
    """The game's `summary` reads as attributes too, at a cost that a large results file could not bear."""

    def __getattr__(self, name: str) -> Any:
        if name == "summary" or name not in self.summary:
            raise AttributeError(f"A result has no {name!r}.")
        return self.summary[name]
