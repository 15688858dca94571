"""A small network whose one forward pass runs on NumPy to play and on JAX to learn."""

import math
from collections.abc import Mapping
from itertools import pairwise
from types import ModuleType
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np

from astorids_gym.core.game import Array

Weights: TypeAlias = Mapping[str, Any]  # a layer is `name` (inputs, outputs) and `name_bias`
Size = Annotated[int, msgspec.Meta(ge=1, le=16_384)]

HEADS, TOKEN = 4, 32


class Network(msgspec.Struct, frozen=True):
    """Dense layers. With `entities`, the things that end the input are first pooled by attention."""

    inputs: Size
    hidden: tuple[Size, ...]
    outputs: Size
    activation: Literal["relu", "tanh"] = "relu"
    entities: tuple[tuple[Size, Size], ...] = ()  # (slots, values) of each kind

    def shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        width = self.inputs
        if self.entities:
            width = self._own_inputs + HEADS * TOKEN
            shapes |= {"query": (self._own_inputs, HEADS * TOKEN), "query_bias": (HEADS * TOKEN,)}
        for kind, (slots, values) in enumerate(self.entities):
            # A bias for each slot tells attention which thing is the nearest.
            shapes |= {f"embed{kind}": (values, TOKEN), f"embed{kind}_bias": (slots, TOKEN)}
        for layer, shape in enumerate(pairwise((width, *self.hidden, self.outputs))):
            shapes |= {f"dense{layer}": shape, f"dense{layer}_bias": shape[1:]}
        return shapes

    def initial(self, random: np.random.Generator, output_gain: float) -> dict[str, Array]:
        """Orthogonal matrices and zero biases."""
        weights = {name: np.zeros(shape, np.float32) for name, shape in self.shapes().items()}
        for name, matrix in weights.items():
            if not name.endswith("_bias"):
                left, _, right = np.linalg.svd(random.normal(size=matrix.shape), full_matrices=False)
                matrix[:] = left @ right * (output_gain if name == self._last else math.sqrt(2))
        return weights

    def forward(self, xp: ModuleType, weights: Weights, inputs: Any) -> Any:
        """`xp` is `numpy` or `jax.numpy`. `inputs` may have any leading axes.

        The weights of several dense networks may be stacked. The inputs' first axis is then the stack's.
        """
        x = inputs.reshape(*weights[self._last].shape[:-2], -1, self.inputs)
        if self.entities:
            x = self._attend(xp, weights, x)
        for layer in range(len(self.hidden)):
            x = self._activate(xp, _dense(weights, f"dense{layer}", x))
        return _dense(weights, self._last, x).reshape(*inputs.shape[:-1], self.outputs)

    def _attend(self, xp: ModuleType, weights: Weights, x: Any) -> Any:
        own, at = x[:, : self._own_inputs], self._own_inputs
        embedded, present = [], []
        for kind, (slots, values) in enumerate(self.entities):
            things = x[:, at : at + slots * values].reshape(-1, slots, values)
            embedded.append(self._activate(xp, _dense(weights, f"embed{kind}", things)))
            present.append(things[:, None, :, 0] != 0)
            at += slots * values
        tokens, mask = xp.concatenate(embedded, axis=1), xp.concatenate(present, axis=2)
        queries = _dense(weights, "query", own).reshape(-1, HEADS, TOKEN)
        match = queries @ tokens.swapaxes(1, 2) / math.sqrt(TOKEN)
        attention = xp.exp(xp.clip(match, -30, 30)) * mask
        pooled = attention @ tokens / (1 + attention.sum(axis=2, keepdims=True))  # the 1 attends to nothing
        return xp.concatenate([own, pooled.reshape(-1, HEADS * TOKEN)], axis=1)

    def _activate(self, xp: ModuleType, x: Any) -> Any:
        return xp.tanh(x) if self.activation == "tanh" else xp.maximum(x, 0)

    @property
    def _own_inputs(self) -> int:
        return self.inputs - sum(slots * values for slots, values in self.entities)

    @property
    def _last(self) -> str:
        return f"dense{len(self.hidden)}"


def _dense(weights: Weights, name: str, x: Any) -> Any:
    bias = weights[f"{name}_bias"]
    return x @ weights[name] + (bias[:, None] if weights[name].ndim == 3 else bias)
