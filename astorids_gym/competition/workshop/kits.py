"""Writes a starter kit as an entry that builds with nothing around it."""

import shutil
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.registry import DEFAULT_GAME

LANGUAGES = ("python", "rust", "javascript")
PACKAGE = Path(__file__).parents[2]
# A wheel carries the few files of the repository that a kit is made from.
CARRIED = PACKAGE / "repository"
REPOSITORY = CARRIED if CARRIED.is_dir() else PACKAGE.parent
PLATFORM_FILES = ("pyproject.toml", "constraints.txt")
PLATFORM_README = "A copy of the Astorids platform, which this entry's Dockerfile installs.\n"
LEFT_OUT = ("__pycache__", "node_modules", "target", "runs", "*.lock", "package-lock.json", CARRIED.name)


def write_kit(folder: Path, language: str, game: str) -> None:
    """`folder` may hold other things, such as a `.git`, but nothing is ever overwritten."""
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    starter = REPOSITORY / "entry" / ("my_agent.py" if game == DEFAULT_GAME else f"{game}_agent.py")
    if not (starter.is_file() if language == "python" else game == DEFAULT_GAME):
        raise UsageError(f"There is no {language} kit for {game}.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a folder is needed.")
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(scratch)
        if language == "python":
            _gather_python(kit, starter, game)
        else:
            _copy(REPOSITORY / "entry" / language, kit)
        parts = sorted(kit.iterdir())
        if taken := [p.name for p in parts if (folder / p.name).exists() or (folder / p.name).is_symlink()]:
            raise UsageError(f"{folder} already has {', '.join(taken)}. Choose a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for part in parts:
            shutil.move(part, folder)


def _gather_python(kit: Path, starter: Path, game: str) -> None:
    """The platform is on no package index, so the entry carries a copy, laid out as the repository is."""
    _copy(Path(__file__).with_name("python_kit"), kit)
    installed = distribution("astorids-gym")
    option = "" if game == DEFAULT_GAME else f" --game {game}"
    extra = f"[{game}]" if game in installed.metadata.get_all("Provides-Extra", []) else ""
    for template in (kit / "Dockerfile", kit / "README.md"):
        _write(template, template.read_text("utf-8").format(game=game, option=option, extra=extra))
    _write(kit / "my_agent.py", starter.read_text("utf-8").replace(f"entry/{starter.name}", "my_agent.py"))
    shutil.copyfile(REPOSITORY / "entry" / "requirements.txt", kit / "requirements.txt")
    platform = kit / "astorids-gym"
    _copy(PACKAGE, platform / PACKAGE.name)
    _copy(REPOSITORY / "entry", platform / "entry")
    for name in PLATFORM_FILES:
        shutil.copyfile(REPOSITORY / name, platform / name)
    _write(platform / "README.md", PLATFORM_README)
    _write(platform / "LICENSE", installed.read_text("licenses/LICENSE") or "")


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _copy(source: Path, target: Path) -> None:
    ignore = shutil.ignore_patterns(*LEFT_OUT)
    shutil.copytree(source, target, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True)
