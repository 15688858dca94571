"""Record arrays, in which kernels keep their state."""

from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any  # one element of a record array


def record_type(fields: list[tuple[Any, ...]]) -> np.dtype[Any]:
    """A dtype whose elements read as `body.x`, in Python as well as in Numba."""
    return np.dtype((np.record, np.dtype(fields, align=True)), align=True)
