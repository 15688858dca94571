"""How strong a run's levels are: a round robin, and each trained level under each condition."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from threadpoolctl import threadpool_limits

from astorids_gym.core.curriculum import curriculum_of
from astorids_gym.core.duel import winners
from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import DRAW, Game
from astorids_gym.core.model import Model

ROUND_ROBIN = "round robin"


class Fixture(NamedTuple):
    table: str
    player: str
    column: str
    rival: str
    overrides: Mapping[str, Any]


class Cell(NamedTuple):
    """`player` takes the first side, and every cell is played on the same seeds."""

    table: str
    player: str
    column: str  # its opponent in the round robin, and otherwise the condition
    wins: int
    losses: int
    ties: int

    @property
    def score(self) -> float:
        return (self.wins + self.ties / 2) / (self.wins + self.losses + self.ties)


class Exam(msgspec.Struct):
    """A line of a run's metrics. Only those of exams have win rates."""

    stage: str
    generation: int
    win_rates: dict[str, float] = {}


class Report:
    def __init__(self, game: Game, run: Path | None = None) -> None:
        """`run` is a run's folder; by default, the game's own trained levels."""
        curriculum = curriculum_of(game)
        if not run and not hasattr(game, "curriculum"):
            raise UsageError(
                f"{game.name} has no evolved levels of its own. Name a run's folder, or a --game."
            )
        run = run or game.learning.trained
        trained = {s.name: Model.load(run / f"{s.name}.npz", game).policy(game) for s in curriculum.stages}
        self.game, self.exams = game, _read_exams(run / "metrics.jsonl")
        self.policies = {title: game.bots[spec] for title, spec in curriculum.levels.items()} | trained
        self.fixtures = [
            Fixture(ROUND_ROBIN, player, rival, rival, {})
            for player, rival in product(self.policies, repeat=2)
        ]
        self.fixtures += [
            Fixture(f"against {judge}", player, title, judge, overrides)
            for judge, player in product(curriculum.judges, trained)
            for title, overrides in curriculum.conditions.items()
        ]

    def play(self, matches: int, threads: int) -> Iterator[Cell]:
        def play_cell(fixture: Fixture) -> Cell:
            table, player, column, rival, overrides = fixture
            settings = [self.game.settings(seed, True, overrides) for seed in range(matches)]
            won = winners(self.game, (self.policies[player], self.policies[rival]), settings, range(matches))
            return Cell(table, player, column, *(int((won == side).sum()) for side in (0, 1, DRAW)))

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as executor:
            yield from executor.map(play_cell, self.fixtures)


def score_tables(cells: Sequence[Cell]) -> dict[str, dict[str, dict[str, float]]]:
    """Scores by table, player and column. A last column holds each row's mean, but for playing itself."""
    tables: dict[str, dict[str, dict[str, float]]] = {}
    for cell in cells:
        tables.setdefault(cell.table, {}).setdefault(cell.player, {})[cell.column] = cell.score
    for rows in tables.values():
        for player, row in rows.items():
            others = [score for column, score in row.items() if column != player]
            row["mean"] = sum(others) / len(others)
    return tables


def counts_csv(cells: Sequence[Cell]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Cell._fields, *cells])
    return text.getvalue()


def _read_exams(metrics: Path) -> list[Exam]:
    try:
        lines = msgspec.json.Decoder(Exam).decode_lines(metrics.read_bytes())
    except msgspec.DecodeError as error:
        raise UsageError(f"{metrics} is damaged, or is not from `train es`: {error}.") from None
    return [line for line in lines if line.win_rates]
