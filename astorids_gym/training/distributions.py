"""How a network's outputs become random actions. `spread` is a learned log standard deviation."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from types import ModuleType
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


@dataclass(frozen=True)
class Menus:
    """One independent choice from each menu."""

    lengths: tuple[int, ...]

    @property
    def outputs(self) -> int:
        return sum(self.lengths)

    def noise(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return -np.log(random.standard_exponential(shape, np.float32) + 1e-20)  # Gumbel

    traced_noise = staticmethod(partial(jax.random.gumbel, dtype=jnp.float32))

    def sample(self, xp: ModuleType, outputs: Any, spread: Any, noise: Any) -> tuple[Any, Any]:
        """A sample to learn from, and the action that it stands for. `xp` is `numpy` or `jax.numpy`."""
        choices = xp.stack([menu.argmax(-1) for menu in self._split(outputs + noise)], axis=-1)
        return choices, choices

    def judge(self, outputs: Array, spread: Array, sample: Array) -> tuple[Array, Array]:
        """A sample's log probability, and the entropy."""
        log_chances = jnp.concatenate([jax.nn.log_softmax(menu) for menu in self._split(outputs)], axis=-1)
        chosen = jnp.concatenate([jax.nn.one_hot(sample[..., i], n) for i, n in enumerate(self.lengths)], -1)
        return (log_chances * chosen).sum(-1), -(jnp.exp(log_chances) * log_chances).sum(-1)

    def _split(self, outputs: Any) -> list[Any]:
        return [outputs[..., first:end] for first, end in pairwise(accumulate(self.lengths, initial=0))]


@dataclass(frozen=True)
class Gaussian:
    """The game is sent a sample's tanh, and probabilities are those of the plain sample."""

    outputs: int

    def noise(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return random.standard_normal(shape, np.float32)

    traced_noise = staticmethod(partial(jax.random.normal, dtype=jnp.float32))

    def sample(self, xp: ModuleType, outputs: Any, spread: Any, noise: Any) -> tuple[Any, Any]:
        sample = outputs + xp.exp(spread) * noise
        return sample, xp.tanh(sample)

    def judge(self, outputs: Array, spread: Array, sample: Array) -> tuple[Array, Array]:
        log_chance = jax.scipy.stats.norm.logpdf(sample, outputs, jnp.exp(spread)).sum(-1)
        entropy = (spread + math.log(math.tau * math.e) / 2).sum()
        return log_chance, jnp.broadcast_to(entropy, log_chance.shape)
