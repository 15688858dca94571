"""Entrants' text stays text: in terminals, in workflow logs and in Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MAX_LINE = 300
MAX_LOG = 2000
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
WORKFLOW_COMMAND = re.compile(r"(?m)(?<=##)(?=\[)|(?<!\S:)(?<=:)(?=:)")
HARMLESS_NAME = re.compile(r"[A-Za-z0-9]+(?:[-_:/ ][A-Za-z0-9]+)*")


def plain(text: str) -> str:
    """Text without control characters, and without what a GitHub runner would take for a command."""
    lines = COLOUR.sub("", text).expandtabs().splitlines()
    return WORKFLOW_COMMAND.sub(" ", "\n".join("".join(filter(str.isprintable, line)) for line in lines))


def one_line(text: str, limit: int = MAX_LINE) -> str:
    line = " ".join(plain(text[: 4 * limit]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def tail(text: str, limit: int = MAX_LOG) -> str:
    """The end of a log."""
    return plain(text.expandtabs()[-limit:]).strip("\n")


def code(text: str) -> str:
    """A Markdown code span, fit for a table cell. Mentions and links are inert inside it."""
    return "`" + (one_line(text).replace("`", "'").replace("|", "¦") or " ") + "`"


def cell(name: str) -> str:
    """A name in Markdown: bare where nothing in it can be markup."""
    return name if HARMLESS_NAME.fullmatch(name) else code(name)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


class Table(NamedTuple):
    """Cells that are ready to show. Only those in the `names` column may come from entrants."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 0

    def markdown(self) -> str:
        rule = [":--" if column == self.names else "--:" for column in range(len(self.header))]
        rows = [
            [cell(text) if at == self.names else text for at, text in enumerate(row)] for row in self.rows
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in [self.header, rule, *rows])
