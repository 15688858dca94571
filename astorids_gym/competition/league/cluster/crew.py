"""A cluster's workers, and what each may do next without making another's matches unfair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from astorids_gym.competition.league.schedule import Bout


class Stage(Enum):
    NEW = auto()
    SPARE = auto()
    DUE = auto()  # it has tables, and waits for its turn to prepare
    PREPARING = auto()
    READY = auto()
    LEFT_OUT = auto()


@dataclass(eq=False)
class Member:
    """A Dask worker. A table is a place for one match at a time."""

    address: str
    threads: int
    stage: Stage = Stage.NEW
    machine: str = ""
    cores: int = 0
    tables: int = 0
    dealt: dict[int, list[Bout]] = field(default_factory=dict)  # by table
    appetite: int = 1  # bouts to a task
    faults: int = 0
    token: str = ""
    ticket: Any = None  # a future, which keeps its outpost open
    tasks: dict[int, Any] = field(default_factory=dict)  # the latest future of each table

    def __str__(self) -> str:
        return f"the worker {self.address}" + f" on {self.machine}" * bool(self.machine)


class Crew:
    """`fair_matches` gives the most that a machine with so many cores may play at once, in real time."""

    def __init__(self, fair_matches: Callable[[int], int] | None) -> None:
        self.members: dict[str, Member] = {}
        self._fair_matches = fair_matches

    def at(self, *stages: Stage) -> list[Member]:
        return [member for member in self.members.values() if member.stage in stages]

    @property
    def playing(self) -> int:
        return sum(len(member.dealt) for member in self.members.values())

    def to_prepare(self) -> Iterator[Member]:
        """Those that may now begin to build, which are marked as preparing."""
        for member in self.at(Stage.SPARE):
            member.tables = min(member.threads, self._room_for(member))
            if member.tables > 0:
                member.stage = Stage.DUE
        for member in self.at(Stage.DUE):
            neighbours = self._on(member.machine)
            stages = {each.stage for each in neighbours}
            # The first on a machine compiles and builds for all.
            first_is_building = Stage.PREPARING in stages and Stage.READY not in stages
            if not first_is_building and not (self._fair_matches and any(each.dealt for each in neighbours)):
                member.stage = Stage.PREPARING
                yield member

    def free_tables(self) -> Iterator[tuple[Member, int]]:
        """In real time, a machine plays nothing while one of its workers builds or waits to."""
        building = {member.machine for member in self.at(Stage.DUE, Stage.PREPARING)}
        for member in self.at(Stage.READY):
            if not (self._fair_matches and member.machine in building):
                yield from ((member, table) for table in range(member.tables) if table not in member.dealt)

    def _room_for(self, member: Member) -> int:
        if not self._fair_matches:
            return member.threads
        neighbours = self._on(member.machine)
        return self._fair_matches(max(each.cores for each in neighbours)) - sum(e.tables for e in neighbours)

    def _on(self, machine: str) -> list[Member]:
        return [member for member in self.members.values() if member.machine == machine]
