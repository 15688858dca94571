"""PPO's arithmetic as pure JAX functions, so that it serves rollouts on the host and compiled ones alike."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
import optax
from jax import Array

from astorids_gym.core.network import Network, Weights
from astorids_gym.training.distributions import Gaussian, Menus
from astorids_gym.training.options import Update

METRICS = ("policy_loss", "value_loss", "entropy", "kl")
MUON_STEP = 6  # in learning rates: an orthogonal step has much smaller entries than one of Adam's


class Parameters(NamedTuple):
    actor: Weights
    critic: Weights
    spread: Any  # used by Gaussian actions only


class Progress(NamedTuple):
    parameters: Parameters
    optimiser: Any


class Rollout(NamedTuple):
    """Every field starts with the axes (time, seats of all matches)."""

    observations: Any
    samples: Any
    log_chances: Any
    values: Any
    rewards: Any
    next_values: Any  # of what was observed after the step and before any restart
    terminated: Any
    ended: Any  # terminated or truncated
    importance: Any = 1.0  # each sample's weight, if slightly older parameters drew it


def advantages(rollout: Rollout, gamma: float, gae_lambda: float) -> Array:
    """Generalised advantage estimates. A truncated match has a future, and a terminated one has none."""
    errors = rollout.rewards + gamma * jnp.where(rollout.terminated, 0, rollout.next_values) - rollout.values

    def back(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        error, ended = step
        advantage = error + gamma * gae_lambda * jnp.where(ended, 0, later)
        return advantage, advantage

    return jax.lax.scan(back, jnp.zeros_like(errors[0]), (errors, rollout.ended), reverse=True)[1]


def _shuffled(shape: tuple[int, ...], key: Array) -> Array:
    """Every sample's index once, so that a stretch of them holds random seats from each step.

    A plain permutation sorts them all, which takes a CPU a fifth as long as the learning does.
    """
    (steps, seats), (order_key, shift_key) = shape, jax.random.split(key)
    shifted = jax.random.permutation(order_key, seats)[:, None] + jax.random.randint(
        shift_key, (steps,), 0, seats
    )
    return (shifted % seats + seats * jnp.arange(steps)).ravel()


@dataclass(frozen=True)
class Learner:
    """An actor and a separate critic of the same build."""

    actor: Network
    distribution: Menus | Gaussian
    options: Update

    @property
    def critic(self) -> Network:
        return msgspec.structs.replace(self.actor, outputs=1)

    @property
    def optimiser(self) -> optax.GradientTransformation:
        def label(weights: Array) -> str:
            large = weights.ndim == 2 and min(weights.shape) >= 64
            return "muon" if self.options.muon and large else "adam"

        as_matrices = partial(jax.tree.map, lambda _: optax.contrib.MuonDimensionNumbers())
        muon = optax.contrib.scale_by_muon(beta=0.9, weight_dimension_numbers=as_matrices)
        steps = {"muon": optax.chain(muon, optax.scale(MUON_STEP)), "adam": optax.scale_by_adam(eps=1e-5)}
        clip = optax.clip_by_global_norm(self.options.max_gradient_norm)
        return optax.chain(clip, optax.partition(steps, partial(jax.tree.map, label)))

    def begin(self, random: np.random.Generator, actor: Weights | None = None) -> Progress:
        spread = np.full(self.actor.outputs, np.log(self.options.noise), np.float32)
        parameters = Parameters(
            actor or self.actor.initial(random, 0.01), self.critic.initial(random, 1.0), spread
        )
        return Progress(parameters, self.optimiser.init(parameters))

    def value(self, parameters: Parameters, observations: Array) -> Array:
        return self.critic.forward(jnp, parameters.critic, observations)[..., 0]

    def update(
        self, progress: Progress, key: Array, rollout: Rollout, remaining: float
    ) -> tuple[Progress, dict[str, Array]]:
        """Learn from one rollout. `remaining` is the share of the run that is still to come."""
        options = self.options
        boldness = remaining if options.anneal else 1.0
        advantage = advantages(rollout, options.gamma, options.gae_lambda)
        standardised = rollout.importance * (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        batch = jax.tree.map(
            lambda array: array.reshape(-1, *array.shape[2:]),
            (
                rollout.observations,
                rollout.samples,
                rollout.log_chances,
                rollout.values,
                advantage,
                standardised,
            ),
        )

        def descend(progress: Progress, rows: Array) -> tuple[Progress, dict[str, Array]]:
            minibatch = jax.tree.map(lambda array: array[rows], batch)
            gradient, metrics = jax.grad(self._loss, has_aux=True)(progress.parameters, boldness, *minibatch)
            direction, optimiser = self.optimiser.update(gradient, progress.optimiser)
            change = optax.tree.scale(-options.learning_rate * boldness, direction)
            return Progress(optax.apply_updates(progress.parameters, change), optimiser), metrics

        size = advantage.size // options.minibatches
        orders = jax.vmap(partial(_shuffled, advantage.shape))(jax.random.split(key, options.epochs))
        minibatches = orders[:, : size * options.minibatches].reshape(-1, size)
        progress, metrics = jax.lax.scan(descend, progress, minibatches)
        return progress, jax.tree.map(jnp.mean, metrics)

    def _loss(
        self,
        parameters: Parameters,
        boldness: float,
        observations: Array,
        samples: Array,
        old_log_chances: Array,
        old_values: Array,
        advantage: Array,
        standardised: Array,
    ) -> tuple[Array, dict[str, Array]]:
        options = self.options
        outputs = self.actor.forward(jnp, parameters.actor, observations)
        log_chances, entropy = self.distribution.judge(outputs, parameters.spread, samples)
        ratio = jnp.exp(log_chances - old_log_chances)
        clipped = jnp.clip(ratio, 1 - options.clip, 1 + options.clip)
        policy_loss = -jnp.minimum(ratio * standardised, clipped * standardised).mean()

        change = self.value(parameters, observations) - old_values
        errors = (change - advantage) ** 2
        if options.value_clip is not None:
            held = jnp.clip(change, -options.value_clip, options.value_clip)
            errors = jnp.maximum(errors, (held - advantage) ** 2)
        value_loss = errors.mean() / 2

        loss = (
            policy_loss
            + options.value_weight * value_loss
            - options.entropy_weight * boldness * entropy.mean()
        )
        divergence = (ratio - 1 - log_chances + old_log_chances).mean()
        return loss, dict(zip(METRICS, (policy_loss, value_loss, entropy.mean(), divergence), strict=True))
