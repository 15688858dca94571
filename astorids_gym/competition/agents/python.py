"""A user's Python agent: a class in a file or a module, or an object passed to `run_match`."""

import importlib
import importlib.util
import pickle
import pkgutil
import sys
import traceback
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import cloudpickle

from astorids_gym.competition.agents.entry import Entry, EntryFailure, Host
from astorids_gym.competition.agents.process import ProcessHost
from astorids_gym.competition.agents.sources import find_files, source_hash, with_imports
from astorids_gym.core.agent import Agent
from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.registry import games_behind, load_game

_agent_folders: set[Path] = set()


class PythonEntry(Entry):
    """`target` is a `.py` file or a dotted module name. With no class name, it must define one agent."""

    def __init__(self, name: str, spec: str, game: str, target: str, class_name: str) -> None:
        super().__init__(name, spec, game)
        self.target, self.class_name = target, class_name
        self.file = Path(target).resolve() if target.lower().endswith(".py") else None
        self.roots = [str(self.file.parent)] if self.file else []
        self.roots.append(str(Path.cwd()))
        self._files()

    def _files(self) -> list[tuple[str, Path]]:
        if self.file is None:
            return find_files(self.target, self.roots + sys.path) or self._installed_elsewhere()
        if not self.file.is_file():
            folder = Path(self.target).parent
            raise unknown("agent file", self.target, map(str, sorted(folder.glob("*.py"))))
        return [(self.file.stem, self.file)]

    def _installed_elsewhere(self) -> list[tuple[str, Path]]:
        """A package installed in editable mode may be on no search path."""
        package, dot, _ = self.target.rpartition(".")
        top = importlib.util.find_spec(self.target.partition(".")[0])
        if top and top.origin and top.has_location:
            root = Path(top.origin).parents[bool(top.submodule_search_locations)]
            if files := find_files(self.target, [str(root)]):
                self.roots.append(str(root))
                return files
        nearby = pkgutil.iter_modules([str(Path(*package.split(".")))], package + dot)
        raise unknown("module", self.target, (module.name for module in nearby))

    def sources(self) -> dict[str, Path]:
        """The modules that decide its version, by name."""
        return with_imports(self._files(), self.roots)

    def find_version(self) -> str:
        return f"{self.class_name}@{source_hash(self.sources())}".removeprefix("@")

    def check(self) -> None:
        host = self.host()
        try:
            host.launch()
        finally:
            host.stop()

    def host(self, echo: bool = False) -> Host:
        if self.find_version() != self.version:
            raise EntryFailure(self.name, "start", "its source changed during this run")
        return ProcessHost(self, echo)

    def factory(self) -> Callable[[], Agent]:
        sys.path[:] = [*self.roots, *(path for path in sys.path if path not in self.roots)]
        try:
            module = _run_file(self.file) if self.file else importlib.import_module(self.target)
        except (Exception, SystemExit) as error:
            reason = f"importing it raised {type(error).__name__}: {error}"
            raise EntryFailure(self.name, "start", reason, _users_traceback(error)) from None
        agent = self._agent_class(module)
        _check_game(self, agent)
        return agent

    def _agent_class(self, module: ModuleType) -> type[Agent]:
        agents = {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, type)
            and issubclass(value, Agent)
            and value.get_action is not Agent.get_action
        }
        if self.class_name in agents:
            return agents[self.class_name]
        if self.class_name and hasattr(module, self.class_name):
            raise UsageError(f"{self.spec} is not a subclass of Player with a get_action method.")
        if self.class_name:
            raise unknown(f"class in {self.target}:", self.class_name, agents)
        own = {name: agent for name, agent in agents.items() if agent.__module__ == module.__name__}
        if len(set(own.values())) == 1:
            return own.popitem()[1]
        if not agents:
            raise UsageError(f"{self.target} defines no subclass of Player with a get_action method.")
        raise UsageError(
            f"Name the class to play: {' or '.join(f'{self.target}:{n}' for n in own or agents)}."
        )


class PlayerEntry(PythonEntry):
    """One of a game's own Python agents. Only its own file decides its version."""

    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game, *load_game(game).players[spec].split(":"))

    def _files(self) -> list[tuple[str, Path]]:
        return super()._files()[-1:]


class ObjectEntry(Entry):
    """An agent or agent class from the caller. In another process, each match gets a copy of it."""

    def __init__(self, agent: Agent | type[Agent], game: str) -> None:
        name = agent.__name__ if isinstance(agent, type) else agent.get_agent_type()
        super().__init__(name, name, game)
        _check_game(self, agent if isinstance(agent, type) else type(agent))
        self._make: Callable[[], Agent] = agent if isinstance(agent, type) else lambda: agent

    def find_version(self) -> str:
        return "unknown"

    def factory(self) -> Callable[[], Agent]:
        return self._make

    def host(self, echo: bool = False) -> Host:
        try:
            self._make = partial(_call_pickled, cloudpickle.dumps(self._make))
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(
                f"In real time {self.name} runs in its own process, and cannot be copied there: {error}. "
                "Pass its class, or a spec."
            ) from None
        return ProcessHost(self, echo)


def _check_game(entry: Entry, agent: type[Agent]) -> None:
    """In the wrong game an agent would fail in every step, and lose for no reason that it could see."""
    game = load_game(entry.game).name
    if (own := games_behind(agent)) and game not in own:
        raise UsageError(f"{entry.spec} is a Player of {own[0]}, not of {game}. Use --game {own[0]}.")


def _call_pickled(make: bytes) -> Agent:
    return pickle.loads(make)()


def _forget_namesakes(folder: Path) -> None:
    """Two versions of an agent often have helper modules of the same name. Each must get its own."""
    for other in _agent_folders - {folder}:
        for name in list(sys.modules):
            theirs = find_files(name, [str(other)])
            loaded_from = getattr(sys.modules[name], "__file__", None) if theirs else None
            if theirs and str(theirs[-1][1]) == loaded_from and find_files(name, [str(folder)]):
                del sys.modules[name]
    _agent_folders.add(folder)


def _run_file(file: Path) -> ModuleType:
    _forget_namesakes(file.parent)
    module = ModuleType(file.stem if file.stem not in sys.modules else f"{file.stem}_{uuid.uuid4().hex[:8]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _users_traceback(error: BaseException) -> str:
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [f for f in trace.stack if f.filename != __file__ and "importlib" not in f.filename]
    return "".join(trace.format())
