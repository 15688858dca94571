"""Random streams for kernels (SplitMix64). A stream is the uint64 field `stream` of any record."""

from typing import Any

import numpy as np

from astorids_gym.core.jit import compiled

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def absorb(owner: Any, number: float) -> None:
    """Make the rest of the stream depend on a number."""
    owner.stream = scramble(owner.stream + GOLDEN + np.float64(number).view(np.uint64))


@compiled
def uniform(owner: Any, low: float, high: float) -> float:
    owner.stream += GOLDEN
    return low + (high - low) * float(scramble(owner.stream) >> np.uint64(11)) * 2.0**-53


@compiled
def chance(owner: Any, probability: float) -> bool:
    return uniform(owner, 0.0, 1.0) < probability
