"""What can be asked of an evolution run."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from astorids_gym.core.curriculum import Stage, curriculum_of
from astorids_gym.core.errors import unknown
from astorids_gym.core.game import Game
from astorids_gym.core.settings import check_fields, check_overrides
from astorids_gym.envs.arena import Task

QUICK = {
    "generations": 6,
    "population": 16,
    "scenarios": 8,
    "exam_every": 3,
    "exam_matches": 16,
    "retakes": 0,
}


class Options(msgspec.Struct, frozen=True):
    game: str
    seed: int
    hidden: tuple[int, ...]
    stages: tuple[Stage, ...]
    overrides: dict[str, Any]

    @classmethod
    def of(
        cls, game: Game, seed: int = 0, changes: Mapping[str, Any] = {}, overrides: Mapping[str, Any] = {}
    ) -> Self:
        """The game's curriculum, changed. A change is to every stage's `field`, or to one `stage.field`."""
        curriculum = curriculum_of(game)
        stages = {stage.name.lower(): stage for stage in curriculum.stages}
        for key, value in changes.items():
            only, _, field = key.lower().rpartition(".")
            if only and only not in stages:
                raise unknown("stage", only, [stage.name for stage in curriculum.stages])
            if field not in (tunable := set(Stage.__struct_fields__) - {"name"}):
                raise unknown("option", field, sorted(tunable))
            change = check_fields(Stage, "option", {field: _parsed(field, value)})
            stages |= {name: replace(stages[name], **change) for name in ([only] if only else stages)}

        rivals = list(game.bots)
        for name, stage in stages.items():
            opponents = [_opponent(each, rivals, curriculum.conditions) for each in stage.opponents]
            stages[name] = replace(stage, opponents=tuple(opponents))
            rivals.append(stage.name)
            task_of(game, stage, overrides)
        return cls(
            game.name, seed, curriculum.hidden, tuple(stages.values()), check_overrides(game, overrides)
        )


def task_of(game: Game, stage: Stage, overrides: Mapping[str, Any]) -> Task:
    return Task.of(game, stage.rewards, continuous=True, repeat=None, fixed=stage.fixed, overrides=overrides)


def _opponent(text: str, rivals: Collection[str], conditions: Collection[str]) -> str:
    rival, at, title = text.partition("@")
    return _spelled("opponent", rival, rivals) + (at and at + _spelled("condition", title, conditions))


def _spelled(kind: str, name: str, choices: Collection[str]) -> str:
    for choice in choices:
        if choice.lower() == name.lower():
            return choice
    raise unknown(kind, name, choices)


def _parsed(field: str, value: Any) -> Any:
    """As typed, opponents are `a,b` and rewards are `name:weight,name:weight`."""
    if not isinstance(value, str) or field not in ("opponents", "rewards"):
        return value
    items = [item.strip() for item in value.split(",")]
    return items if field == "opponents" else dict(item.partition(":")[::2] for item in items)
