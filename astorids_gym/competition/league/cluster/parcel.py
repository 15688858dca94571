"""Entries, packed for a machine that does not share the coordinator's disk.

A Python agent or a build context travels as files. Any other entry is whole in its pickle: a model holds its
arrays, and a commit is fetched where it is built.
"""

import ipaddress
import os
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from astorids_gym.competition.agents.containers.images import (
    FolderEntry,
    ImageEntry,
    build_image,
    tag_for,
    tagged_image,
)
from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.python import PlayerEntry, PythonEntry
from astorids_gym.competition.agents.sources import PLATFORM
from astorids_gym.core.errors import HostFault, UsageError
from astorids_gym.core.registry import load_game

MAX_BYTES, MAX_FILES = 10**9, 50_000
NOT_AN_AGENTS = (".*", "__pycache__", "node_modules", "runs", PLATFORM, "*.jsonl.gz", "*.key", "*.pem")
TOOL_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")  # of a virtual environment, or a build cache
IGNORE_FILES = (".dockerignore", "Dockerfile.dockerignore")
Place = tuple[str, ...]  # a path under the folder that a parcel is unpacked in


class File(NamedTuple):
    mode: int
    content: bytes | str | None  # a link has its target, and a folder has none


class Remade(NamedTuple):
    """An entry to make again from its files."""

    name: str
    spec: str
    game: str
    version: str
    target: Place | str  # a build context, a Python file, or a module's name
    class_name: str | None  # None for a build context


class Parcel:
    def __init__(self, entries: Sequence[Entry], results: Path) -> None:
        self._origin, self._home = socket.gethostname(), _mirrored(Path.cwd())
        self._files: dict[Place, File] = {}
        self._bytes = 0
        self._entries = [self._pack(entry, results.resolve()) for entry in entries]

    def _pack(self, entry: Entry, results: Path) -> Entry | Remade:
        facts = entry.name, entry.spec, entry.game, entry.version
        if isinstance(entry, FolderEntry):
            top = ("contexts", entry.version)
            ignores = [name for name in IGNORE_FILES if (entry.folder / name).is_file()]
            self._add(entry, (((*top, *n.split("/")), entry.folder / n) for n in entry.context() + ignores))
            return Remade(*facts, top, None)
        if isinstance(entry, PythonEntry):
            paths = (path for path in _agent_files(entry) if path != results)
            self._add(entry, ((_mirrored(path), path.resolve()) for path in paths))
            return Remade(*facts, _mirrored(entry.file) if entry.file else entry.target, entry.class_name)
        return entry

    def _add(self, entry: Entry, files: Iterable[tuple[Place, Path]]) -> None:
        for place, path in files:
            if place in self._files:
                continue
            facts = path.lstat()
            self._bytes += facts.st_size
            if self._bytes > MAX_BYTES or len(self._files) == MAX_FILES:
                raise UsageError(
                    f"With {entry.name}'s {path}, the entries are over the {MAX_BYTES // 10**9} GB "
                    f"or {MAX_FILES:,} files that go to a cluster. Give the entry a folder of its own."
                )
            link = str(path.readlink()) if path.is_symlink() else None
            self._files[place] = File(
                facts.st_mode, path.read_bytes() if path.is_file() and not link else link
            )

    def home(self, folder: Path) -> Path:
        """What stands for the coordinator's working folder."""
        return folder.joinpath(*self._home)

    def unpack(self, folder: Path) -> list[Entry]:
        """The entries at the coordinator's versions, or else a `HostFault`. It changes the working folder."""
        self.home(folder).mkdir(parents=True)
        for place, (mode, content) in self._files.items():
            path = folder.joinpath(*place)
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content)
                path.chmod(mode)
        os.chdir(self.home(folder))
        try:
            return [_remake(e, folder) if isinstance(e, Remade) else self._adopt(e) for e in self._entries]
        except UsageError as error:
            raise HostFault(f"It lacks what the coordinator has. {error}") from None

    def _adopt(self, entry: Entry) -> Entry:
        if entry.shared_address and socket.gethostname() != self._origin and _is_local(entry.shared_address):
            raise HostFault(f"To it, {entry.shared_address} is not the coordinator's {entry.name}.")
        if isinstance(entry, ImageEntry):
            _require_version(entry.name, entry.find_version(), entry.version)
        return entry


class _SentFolder(FolderEntry):
    def make_image(self) -> str:
        """Its folder is new in each run and on each worker, so its image is known by its version."""
        tag = tag_for(self.version)
        return tagged_image(tag) or build_image(self.name, self.folder, tag)


def _remake(packed: Remade, folder: Path) -> Entry:
    name, spec, game, version, target, class_name = packed
    target = target if isinstance(target, str) else str(folder.joinpath(*target))
    entry: Entry
    if class_name is None:
        entry = _SentFolder(name, f"docker:{target}", game)
    elif spec in load_game(game).players:
        entry = PlayerEntry(name, spec, game)
    else:
        entry = PythonEntry(name, spec, game, target, class_name)
    _require_version(name, entry.version, version)
    return entry


def _require_version(name: str, here: str, wanted: str) -> None:
    if here != wanted:
        raise HostFault(f"Its {name} is version {here}, and the coordinator's is {wanted}.")


def _mirrored(path: Path) -> Place:
    """Agents keep their places, so that an import or a relative path finds what it does at home."""
    return "disk", *path.parts[1:]


def _agent_files(entry: PythonEntry) -> Iterator[Path]:
    """Its local modules, and all that is in their folders, since it may read any of it."""
    roots = [Path(root) for root in entry.roots]
    local = [
        path
        for module, path in entry.sources().items()
        if module.partition(".")[0] != PLATFORM
        and any(root / module.partition(".")[0] in (path.with_suffix(""), *path.parents) for root in roots)
    ]
    yield from filter(None, [entry.file, *local])
    for top in sorted({path.parent for path in filter(None, [entry.file, *local])}):
        for folder, folders, names in os.walk(top, followlinks=True):
            folders[:] = [name for name in folders if _may_be_read(Path(folder, name))]
            paths = (Path(folder, name) for name in names)
            yield from (path for path in paths if path.is_file() and _may_be_read(path))


def _may_be_read(path: Path) -> bool:
    return not any(map(path.match, NOT_AN_AGENTS)) and not any((path / mark).exists() for mark in TOOL_MARKS)


def _is_local(address: str) -> bool:
    host = address.rpartition(":")[0]
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback or ipaddress.ip_address(host).is_unspecified
    return host == "localhost"
