"""Printing. Nothing here reads markup, so entrants' text stays text."""

import sys
import textwrap
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from astorids_gym.competition.text import Table


def fail(message: str, code: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)


def show_table(table: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable

    drawn = RichTable(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1), pad_edge=False, show_edge=False)
    for column, title in enumerate(table.header):
        drawn.add_column(title, justify="left" if column == table.names else "right")
    for row in table.rows:
        drawn.add_row(*row)
    # A figure cut short to fit a narrow terminal would mislead, so the table keeps its own width.
    Console(markup=False, emoji=False, highlight=False, width=10_000).print("", drawn, "", sep="")


def show_problem(name: str, trouble: str, log: str | None) -> None:
    print(f"{name}: {trouble}")
    if log:
        print(textwrap.indent(log, "  | ", lambda _: True))
