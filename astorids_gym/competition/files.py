"""Reading what users save, and writing so that a crash leaves the old file whole."""

import os
from pathlib import Path

from astorids_gym.core.errors import UsageError

MAX_TEXT_BYTES = 4 * 2**20


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UsageError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def make_room_for(path: Path) -> None:
    """Fail now, not after the work, if a file cannot go at this path."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder, and a file name is needed.")
    path.parent.mkdir(parents=True, exist_ok=True)


def replace_text(path: Path, text: str) -> None:
    make_room_for(path)
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_text(text, encoding="utf-8")
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
