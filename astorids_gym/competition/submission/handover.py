"""The folder that a job which ran entrants' code leaves for one that can write. Nothing in it is trusted."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from astorids_gym.competition.agents.entry import EntryFailure
from astorids_gym.competition.files import read_text, replace_text
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.results import ResultsFile
from astorids_gym.competition.league.schedule import MAX_SHARDS, WHOLE, Shard
from astorids_gym.competition.match.result import MAX_SEED, Result, Stats
from astorids_gym.competition.text import one_line, tail
from astorids_gym.core.errors import AstoridsError, UsageError
from astorids_gym.core.registry import load_game

MAX_RESULTS_BYTES = 500 * 10**6  # with its segments: millions of matches
MAX_FIGURE = 1e9


class Failure(msgspec.Struct):
    name: str
    stage: Literal["fetch", "build", "start", "play"]
    reason: str
    log: str


class Outcome(msgspec.Struct):
    failures: list[Failure] = []
    fault: str | None = "The job stopped before it had finished."


class Handover:
    def __init__(self, folder: Path) -> None:
        self.results, self.replays = folder / "results.jsonl", folder / "replays"
        self._outcome = folder / "outcome.json"

    @classmethod
    def of_shard(cls, folder: Path, shard: Shard) -> Self:
        """Shards have folders of their own, so that those of several jobs can be put together."""
        return cls(folder if shard == WHOLE else folder / f"shard-{shard.number}")

    @classmethod
    def all_in(cls, folder: Path) -> list[Self]:
        parts = [folder / f"shard-{number}" for number in range(1, MAX_SHARDS + 1)]
        return [cls(part) for part in (folder, *parts) if part.is_dir()]

    @contextmanager
    def reporting(self) -> Iterator[dict[str, EntryFailure]]:
        """However the block ends, record that, with the failures that it put in the dict."""
        outcome, failures = Outcome(), dict[str, EntryFailure]()
        try:
            yield failures
            outcome.fault = None
        except (AstoridsError, OSError) as error:
            outcome.fault = str(error)
            raise
        finally:
            outcome.failures = [Failure(*failure.args) for failure in failures.values()]
            replace_text(self._outcome, msgspec.json.encode(outcome).decode())

    def outcome(self) -> tuple[dict[str, EntryFailure], str | None]:
        """The entries that failed, and the fault of the host if there was one."""
        try:
            outcome = msgspec.json.decode(read_text(self._outcome), type=Outcome)
        except (OSError, ValueError, RecursionError):
            outcome = Outcome()
        failures = {f.name: EntryFailure(f.name, f.stage, f.reason, f.log) for f in outcome.failures}
        return failures, outcome.fault and one_line(outcome.fault)

    def copy_scheduled(self, league: League) -> tuple[int, int]:
        """Record the results that the league is waiting for. Gives how many were taken, and how many not."""
        file = ResultsFile(self.results)
        if sum(path.stat().st_size for path in file.paths() if path.exists()) > MAX_RESULTS_BYTES:
            raise UsageError(f"{self.results} is over the limit of {MAX_RESULTS_BYTES // 10**6} MB.")
        game, taken, left = load_game(league.terms.game), 0, 0
        summary = game.summary(game.start([league.terms.settings(0)], [0]))
        for record in file.read(summaries=True):
            if isinstance(record, Result) and _is_scheduled(record, league) and _is_sound(record, summary):
                league.record(_cleaned(record))
                taken += 1
            else:
                left += 1
        return taken, left


def _is_scheduled(result: Result, league: League) -> bool:
    ledger = league.ledger
    if (
        result.terms != league.terms
        or tuple(result.names) != ledger.sides
        or not 0 <= result.seed <= MAX_SEED
    ):
        return False
    first, second = result.names.values()
    settings = league.terms.settings(result.seed)
    return (
        first != second
        and league.challenger in (None, first, second)
        and all(ledger.versions.get(name) == result.versions[side] for side, name in result.names.items())
        and 0 <= result.round < league.rounds
        and ledger.lacks(result)
        and result.drawn == {name: getattr(settings, name) for name in load_game(result.game).drawn}
    )


def _is_sound(result: Result, summary: dict[str, Any]) -> bool:
    tallies = [v for stats in result.stats.values() for v in msgspec.structs.astuple(stats) if _is_number(v)]
    return (
        _is_like(result.summary, summary)
        and _in_range(result.score.values(), -MAX_FIGURE)
        and _in_range([*tallies, result.steps, result.wall_seconds], 0)
    )


def _is_like(value: Any, model: Any) -> bool:
    """Whether a game's summary has the keys and kinds of value that the game itself gives."""
    if isinstance(model, dict):
        same_keys = isinstance(value, dict) and value.keys() == model.keys()
        return same_keys and all(_is_like(value[key], model[key]) for key in model)
    if _is_number(model):
        return _is_number(value) and _in_range([value], -MAX_FIGURE)
    return isinstance(value, str | None) and value == (value and one_line(value))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _in_range(figures: Iterable[float], lowest: float) -> bool:
    return all(lowest <= figure <= MAX_FIGURE for figure in figures)


def _cleaned(result: Result) -> Result:
    for stats in result.stats.values():
        for name in Stats.__struct_fields__:
            if isinstance(text := getattr(stats, name), str):
                setattr(stats, name, tail(text) if name == "log" else one_line(text))
    return result
