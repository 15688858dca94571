"""Optional dependencies."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path

from astorids_gym.core.errors import UsageError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports that an extra provides: a missing one becomes a line that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"This needs {error.name}, from the {extra} extra. Install it with: {_install_command(extra)}"
        ) from None


def _install_command(extra: str) -> str:
    """One that works from any folder, and installs into the Python that is running."""
    installed = distribution("astorids-gym")
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    by_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"  # its environments have no pip
    install = f"uv pip install --python {python}" if by_uv else f"{python} -m pip install"
    if json.loads(installed.read_text("direct_url.json") or "{}").get("dir_info", {}).get("editable"):
        return f'{install} -e "{Path(__file__).parents[2]}[{extra}]"'
    # The wheel may be gone, a git URL may have moved on, and no index has this package: name its needs.
    needs = [need.partition(";") for need in installed.requires or ()]
    return " ".join([install, *(f'"{name}"' for name, _, marker in needs if f"'{extra}'" in marker)])
