"""Random numbers as a hash of a key and a counter, which is much quicker than `jax.random` on a CPU."""

import math
from typing import Any

import jax.numpy as jnp
import numpy as np

from astorids_gym.games.soccer.maths import column


def absorb(bits: Any, more: Any) -> Any:
    """uint32 bits that depend on all of these and on another whole number, by MurmurHash3's last stage."""
    bits = (bits ^ jnp.asarray(more).astype(jnp.uint32)) + np.uint32(0x9E3779B9)
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


def uniform(bits: Any, *shape: int) -> Any:
    """Independent values in [−1, 1), with this shape before that of `bits`."""
    drawn = absorb(bits, column(np.arange(math.prod(shape)), like=bits))
    return ((drawn >> 8).astype(jnp.float32) / 2**23 - 1).reshape(*shape, *bits.shape)
