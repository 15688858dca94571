"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from astorids_gym.core.errors import UsageError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports that an extra provides: a missing one becomes a line that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(f"This needs {error.name}. Install it with: pip install -e '.[{extra}]'") from None
