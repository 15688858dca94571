"""Gymnasium's ids, registered without importing it, whether it comes before this package or after."""

import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def register_environments(games_by_id: Mapping[str, str]) -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium, games_by_id)
    else:
        sys.meta_path.insert(0, _AfterGymnasium(games_by_id))


def _register(gymnasium: ModuleType, games_by_id: Mapping[str, str]) -> None:
    for env_id, game in games_by_id.items():
        gymnasium.register(
            env_id,
            entry_point="astorids_gym.envs.single:TeamEnv",
            vector_entry_point="astorids_gym.envs.vector:TeamVectorEnv",
            kwargs={"game": game},
        )


class _AfterGymnasium:
    """An import finder that finds only Gymnasium, and registers the ids once that has run."""

    def __init__(self, games_by_id: Mapping[str, str]) -> None:
        self.games_by_id = games_by_id

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name) if name == "gymnasium" else None
        if spec:
            run = spec.loader.exec_module

            def run_and_register(module: ModuleType) -> None:
                run(module)
                _register(module, self.games_by_id)

            spec.loader.exec_module = run_and_register
        return spec
