"""Errors that a person can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_EXCERPT = 300
DISK_FULL = "no space left on device"


class AstoridsError(Exception):
    """The message names the cause, and is all that the user needs to see."""


class UsageError(AstoridsError, ValueError):
    """Something that the user typed, saved or passed in is wrong."""


class HostFault(AstoridsError):
    """The machine failed, not an agent, so the match in hand has no result."""


def excerpt(text: object) -> str:
    """One short line, for a message that quotes untrusted input. Of a long text it keeps both ends."""
    line, half = str(text), MAX_EXCERPT // 2
    line = line if len(line) <= MAX_EXCERPT else f"{line[:half]}…{line[-half:]}"
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """An error for a name that is not among the choices, offering the nearest ones."""
    by_folded = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_folded):
        hint = f" Did you mean {' or '.join(by_folded[choice] for choice in nearest)}?"
    else:
        hint = f" The choices are: {', '.join(by_folded.values())}." if by_folded else ""
    return UsageError(f"Unknown {kind} {name!r}.{hint}")
