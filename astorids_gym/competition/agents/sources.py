"""Finding a Python agent's source, and the local modules that it imports, without running any of it."""

import ast
import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path

PLATFORM = "astorids_gym"


def find_files(module: str, roots: Sequence[str]) -> list[tuple[str, Path]] | None:
    """The files that importing a module runs, its packages' first, or None if there is no such module."""
    files, name = [], ""
    for part in module.split("."):
        name = f"{name}.{part}" if name else part
        spec: ModuleSpec | None = PathFinder.find_spec(part, list(roots))
        if spec is None:
            return None
        if spec.origin:
            files.append((name, Path(spec.origin)))
        roots = [str(folder) for root in roots if (folder := Path(root, part)).is_dir()]
    return files


def with_imports(files: list[tuple[str, Path]], roots: Sequence[str]) -> dict[str, Path]:
    """These modules, and all that they import from under `roots` or from their own package."""
    own_package = files[0][0].partition(".")[0]
    sources: dict[str, Path] = {}
    pending = list(files)
    while pending:
        name, path = pending.pop()
        if name in sources:
            continue
        sources[name] = path
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        for imported in _imports(path.read_bytes(), package):
            top = imported.partition(".")[0]
            if top != PLATFORM:
                pending += find_files(imported, [*roots, *sys.path] if top == own_package else roots) or []
    return sources


def source_hash(sources: Mapping[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, path in sorted(sources.items()):
        source = b"\n".join(path.read_bytes().splitlines())  # the same after a Windows checkout
        digest.update(f"{name} {len(source)}\n".encode() + source)
    return digest.hexdigest()[:16]


def _imports(source: bytes, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return  # loading it will show the error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in node.names)
