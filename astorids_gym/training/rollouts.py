"""Samples from games that step on the host, against opponents drawn from a pool."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.envs.arena import SEED_LIMIT, Arena
from astorids_gym.training.learner import Learner, Parameters, Progress, Rollout
from astorids_gym.training.lessons import Lessons, Taught

MAX_IMPORTANCE = 2.0


def teach(lessons: Lessons, progress: Progress, samples: int) -> Iterator[Taught]:
    """Yields after each update. JAX learns in the background, while the weights of before play on."""
    learner, options = lessons.learner, lessons.options

    @jax.jit
    def update(progress: Progress, experience: Experience, seed: int, remaining: float) -> Any:
        rollout = experience.appraised(learner, progress.parameters)
        return learner.update(progress, jax.random.key(seed), rollout, remaining)

    random = np.random.default_rng([options.seed, samples])
    collector = Collector(lessons, random)
    experience = collector.collect(jax.device_get(progress.parameters))
    while samples < options.samples:
        playing, rewards = jax.device_get(progress.parameters), experience.rewards
        progress, losses = update(progress, experience, random.integers(2**31), 1 - samples / options.samples)
        experience = collector.collect(playing)
        samples += rewards.size
        metrics = {"reward": rewards.mean(), **losses}
        yield progress, samples, {name: float(value) for name, value in metrics.items()}


class Experience(NamedTuple):
    """A rollout before the critic has seen it. Apart from `spread`, the axes start (time, seats)."""

    spread: Any
    observations: Any  # one more than there are steps
    outputs: Any
    samples: Any
    rewards: Any
    final_values: Any  # where a match ended, the value of its last observation
    terminated: Any
    ended: Any

    def appraised(self, learner: Learner, parameters: Parameters) -> Rollout:
        """As seen by newer parameters than those that played.

        PPO must clip around the newer ones: clipping around the older would undo the last update.
        """

        def forward(seen: Any) -> tuple[Any, Any]:
            return learner.actor.forward(jnp, parameters.actor, seen), learner.value(parameters, seen)

        outputs, values = jax.lax.map(forward, self.observations)
        now, _ = learner.distribution.judge(outputs[:-1], parameters.spread, self.samples)
        then, _ = learner.distribution.judge(self.outputs, self.spread, self.samples)
        return Rollout(
            observations=self.observations[:-1],
            samples=self.samples,
            log_chances=now,
            values=values[:-1],
            rewards=self.rewards,
            next_values=jnp.where(self.ended, self.final_values, values[1:]),
            terminated=self.terminated,
            ended=self.ended,
            importance=jnp.minimum(jnp.exp(now - then), MAX_IMPORTANCE),
        )


class Bout:
    """An arena against one opponent, until the first match in each of its places has ended.

    Only those first matches are scored: counting later ones too would favour short matches.
    """

    def __init__(self, name: str, arena: Arena, steps_left: float) -> None:
        self.name, self.arena, self.steps_left = name, arena, steps_left
        self.scores = np.full(len(arena.seeds), np.nan)

    def note(self, ended: Array, scores: Array) -> None:
        first = ended & np.isnan(self.scores)
        self.scores[first] = scores[first]

    @property
    def complete(self) -> bool:
        return not np.isnan(self.scores).any()


class Collector:
    def __init__(self, lessons: Lessons, random: np.random.Generator) -> None:
        self.task, self.learner, self.options, self.pool, self.partners, self.snapshots = lessons
        options, self.random = self.options, random
        # The first bouts are cut short, so that a batch holds every stage of a match.
        self.bouts = [self._bout(steps_left=(1 + at) * options.rollout) for at in range(options.arenas)]
        self.seen = np.stack([bout.arena.observe() for bout in self.bouts])  # (arenas, matches, seats, size)

    def _bout(self, steps_left: float = np.inf) -> Bout:
        name = self.pool.draw(self.random, self.options.self_play)
        seeds = self.random.integers(SEED_LIMIT, size=self.options.matches).tolist()
        opponent = self.partners.get(name) or self.snapshots(name).policy(self.task.game)
        return Bout(name, Arena(self.task, opponent, int(self.random.integers(2)), seeds), steps_left)

    def collect(self, parameters: Parameters) -> Experience:
        """`parameters` are NumPy arrays. Nothing here waits for JAX, so an update can run meanwhile."""
        learner, length, places = self.learner, self.options.rollout, self.seen.shape[:-1]
        observations = np.empty((length + 1, *self.seen.shape), np.float32)
        rewards, final_values = np.zeros((2, length, *places), np.float32)
        terminated, ended = np.zeros((2, length, *places), np.bool_)
        observations[0], outputs, samples = self.seen, [], []

        for step in range(length):
            output = learner.actor.forward(np, parameters.actor, observations[step])
            noise = learner.distribution.noise(self.random, output.shape)
            sample, actions = learner.distribution.sample(np, output, parameters.spread, noise)
            outputs.append(output)
            samples.append(sample)
            for at, bout in enumerate(self.bouts):
                outcome = bout.arena.step(actions[at])
                rewards[step, at], seen = outcome.rewards, bout.arena.observe()
                bout.steps_left -= 1
                if outcome.ended.any() or bout.steps_left == 0:
                    final_values[step, at] = learner.critic.forward(np, parameters.critic, seen)[..., 0]
                    terminated[step, at] = outcome.terminated[:, None]
                    ended[step, at] = self._move_on(at, outcome.ended, outcome.scores)[:, None]
                    seen = self.bouts[at].arena.observe()
                observations[step + 1, at] = seen

        self.seen = observations[-1]
        fields = observations, np.stack(outputs), np.stack(samples), rewards, final_values, terminated, ended
        return Experience(parameters.spread, *(f.reshape(len(f), -1, *f.shape[4:]) for f in fields))

    def _move_on(self, at: int, over: Array, scores: Array) -> Array:
        """Restart a bout's finished matches, or replace the whole bout. Gives the places that changed."""
        bout = self.bouts[at]
        bout.note(over, scores)
        if bout.complete:
            self.pool.report(bout.name, float(bout.scores.mean()))
        elif bout.steps_left > 0:
            bout.arena.restart(over)
            return over
        self.bouts[at] = self._bout()
        return np.ones_like(over)
