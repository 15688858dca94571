"""Many networks of one shape, each playing its own matches of a batch."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import kernel
from astorids_gym.core.network import Network, Weights


def flatten(network: Network, weights: Weights) -> Array:
    return np.concatenate([weights[name].ravel() for name in network.shapes()])


def unflatten(network: Network, vectors: Array) -> dict[str, Array]:
    """The float32 weights in one vector, or those in a stack of vectors with the stack's axis first."""
    weights, at = {}, 0
    for name, shape in network.shapes().items():
        part = vectors[..., at : (at := at + math.prod(shape))]
        weights[name] = part.reshape(*vectors.shape[:-1], *shape).astype(np.float32)
    return weights


class Crowd:
    """Network `i` of `vectors` plays the matches listed in row `i` of `matches`."""

    def __init__(self, network: Network, vectors: Array, matches: Array) -> None:
        self._network, self._weights, self._matches = network, unflatten(network, vectors), matches

    def act(self, observations: Array, actions: Array) -> None:
        """Write this crowd's rows of `actions`, given every match's observations."""
        if self._matches.size:
            inputs = observations.take(self._matches, axis=0)
            actions[self._matches] = quick_tanh(self._network.forward(QUICK_NUMPY, self._weights, inputs))

    def drop(self, over: Array) -> None:
        """Stop working on finished matches, but for those that pad a row to the length of the longest."""
        finished = over[self._matches]
        playing = (~finished).sum(axis=1)
        order = finished.argsort(axis=1, kind="stable")[:, : playing.max(initial=0)]
        self._matches = np.take_along_axis(self._matches, order, axis=1)
        if not playing.all():
            self._matches = self._matches[playing > 0]
            self._weights = {name: stack[playing > 0] for name, stack in self._weights.items()}


def quick_tanh(values: Array) -> Array:
    """Overwrites contiguous float32 values. It is within 0.0001 of NumPy's, and eight times as fast."""
    _tanh(values.reshape(-1))
    return values


QUICK_NUMPY: Any = SimpleNamespace(tanh=quick_tanh)  # all that a dense network asks of its array module


@kernel
def _tanh(values: Array) -> None:
    """Lambert's continued fraction, cut short where it reaches 1. With no branch, it compiles to vectors."""
    single = np.float32
    for index in range(len(values)):
        x = min(max(values[index], single(-4.97)), single(4.97))
        square = x * x
        above = single(135135) + square * (single(17325) + square * (single(378) + square))
        below = single(135135) + square * (single(62370) + square * (single(3150) + square * single(28)))
        values[index] = x * above / below
