"""Values from users' Python code, where a number is as likely to be NumPy's as Python's."""

import math
from typing import Annotated, Any

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError, excerpt

NUMBERS: Any = (float, int, np.floating, np.integer)
# A number in a view or a result. The limit keeps out NaN, and all whose square overflows a float32.
Real = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]


def is_finite(value: Any) -> bool:
    """Whether an untrusted value is a finite number. True and false are not numbers."""
    return isinstance(value, NUMBERS) and type(value) is not bool and -math.inf < value < math.inf


def plain_value(value: Any) -> Any:
    """msgspec's hook for NumPy, JAX and torch values."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def convert(value: object, kind: Any, strict: bool = True) -> Any:
    """`msgspec.convert`, for plain and NumPy values alike. Raises `msgspec.ValidationError`."""
    try:
        try:
            return msgspec.convert(value, kind, strict=strict)
        except msgspec.ValidationError:
            plain = msgspec.to_builtins(value, enc_hook=lambda odd: getattr(odd, "tolist", odd.__repr__)())
            return msgspec.convert(plain, kind, strict=strict)
    except (ValueError, TypeError, RecursionError) as error:  # such as half a surrogate pair in a key
        raise msgspec.ValidationError(excerpt(error)) from None


def read_message(message: object, kind: Any, title: str) -> Any:
    """`convert`, raising a `UsageError` that says it is no `title` message."""
    try:
        return convert(message, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"This is not a {title} message: {error}.") from None
