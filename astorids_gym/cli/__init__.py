"""The `astorids` command. A module a command: it parses, calls and prints.

Commands import the platform only when they run, so that `--help` is quick.
"""

import errno
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from astorids_gym.cli.output import fail
from astorids_gym.core.errors import AstoridsError, HostFault, UsageError

COMMANDS = [
    "new",
    "match",
    "check",
    "compare",
    "evaluate",
    "league",
    "serve",
    "train",
    "watch",
    "play",
    "site",
    "arcade",
    "schema",
    "submission",
    "contest",
]

app = typer.Typer(
    help="Play, evaluate and rank agents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    _command = getattr(import_module(f"{__name__}.{_name}"), _name)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name, short_help=_command.info.help)
    else:
        app.command(_name, short_help=_command.__doc__)(_command)  # or the list would cut it short


def _show_version(asked: bool) -> None:
    if asked:
        print(f"astorids-gym {version('astorids-gym')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None: ...


def main() -> None:
    """Exits with 1 if an entry fails, 2 for bad input, 3 for a fault of this machine and 130 when stopped."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clear up as after Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="astorids")
    except AstoridsError as error:
        fail(str(error), 2 if isinstance(error, UsageError) else 3 if isinstance(error, HostFault) else 1)
    except OSError as error:
        code = 3 if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO) else 2
        fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), code)
