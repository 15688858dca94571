"""PPO as one compiled program, for a game that JAX can trace.

A block of generations never leaves the device. Between blocks, Python draws each arena's next opponent. Every
block begins fresh matches, so a resumed run goes on exactly as an unbroken one would.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from astorids_gym.core.game import Policy, View
from astorids_gym.core.model import Model
from astorids_gym.core.network import Weights
from astorids_gym.envs.traced import Matches, TracedArena, TracedModel
from astorids_gym.training.learner import METRICS, Learner, Parameters, Progress, Rollout
from astorids_gym.training.lessons import Lessons, Taught

MATCHES_PER_BLOCK = 3  # one after another in each place
MAX_GENERATIONS = 32  # in a block, however long a match is: a block cannot be interrupted


def teach(lessons: Lessons, progress: Progress, samples: int) -> Iterator[Taught]:
    """Yields after each block."""
    task, _, options, pool, partners, snapshots = lessons
    batch = options.arenas * options.matches * task.action_shape[0] * options.rollout
    match_steps = task.game.artist.scene(task.settings([0])[0]).max_steps
    per_block = min(
        MAX_GENERATIONS, math.ceil(MATCHES_PER_BLOCK * match_steps / (task.repeat * options.rollout))
    )
    program = None
    while samples < options.samples:
        random = np.random.default_rng([options.seed, samples])
        names = [pool.draw(random, options.self_play) for _ in range(options.arenas)]
        choices = np.array(
            [list(partners).index(name) if name in partners else len(partners) for name in names]
        )
        pasts = [progress.parameters.actor if name in partners else snapshots(name).weights for name in names]
        generations = min(per_block, math.ceil((options.samples - samples) / batch))
        remaining = 1 - (samples + batch * np.arange(per_block, dtype=np.float64)) / options.samples
        stacked = jax.tree.map(lambda *arrays: np.stack(arrays), *pasts)
        arguments = progress, int(random.integers(2**31)), choices, stacked, generations, remaining

        began, row = time.perf_counter(), {}
        if program is None:
            program = jax.jit(partial(_block, lessons)).lower(*arguments).compile()
            row["compile_seconds"], began = round(time.perf_counter() - began, 2), time.perf_counter()
        progress, *results = program(*arguments)
        metrics, (points, played) = jax.device_get(results)
        row |= {"run_seconds": round(time.perf_counter() - began, 4), "run_samples": generations * batch}

        for name, won, count in zip(names, points, played, strict=True):
            if count:
                pool.report(name, float(won / count))
        samples += generations * batch
        yield progress, samples, {name: float(value) for name, value in metrics.items()} | row


@dataclass(frozen=True)
class Lineup:
    """A different policy in each match. A policy that no match uses costs nothing."""

    policies: Sequence[Policy]
    choices: Any  # (n,)
    version: str = "unknown"

    def start(self, view: View) -> list[Any]:
        return [policy.start(view) for policy in self.policies]

    def act(self, memory: list[Any], view: View) -> tuple[list[Any], Any]:
        memories, actions = [], jnp.zeros_like(self.policies[0].act(memory[0], view)[1])
        nothing = actions
        for index, (policy, own) in enumerate(zip(self.policies, memory, strict=True)):
            used = self.choices == index
            own, answer = jax.lax.cond(used.any(), policy.act, lambda own, _: (own, nothing), own, view)
            memories.append(own)
            actions = _where(used, answer, actions)
        return memories, actions


def _block(
    lessons: Lessons,
    progress: Progress,
    seed: Any,
    choices: Any,
    pasts: Weights,
    generations: Any,
    remaining: Any,
) -> tuple[Progress, dict[str, Any], Any]:
    """Gives the last generation's metrics, and for each arena the learner's points and finished matches."""
    task, learner, options, _, partners, _ = lessons
    past_selves = TracedModel(task.game, Model(lessons.header, pasts))
    policies = [*partners.values(), *[past_selves] * bool(options.self_play)]
    arena = TracedArena(task, Lineup(policies, choices.repeat(options.matches)), side=0)
    start_key, key = jax.random.split(jax.random.key(seed))

    def generation(index: Any, carried: tuple[Any, ...]) -> tuple[Any, ...]:
        progress, matches, _, record = carried
        play_key, learn_key = jax.random.split(jax.random.fold_in(key, index))
        matches, rollout, tallies = _play(
            arena, learner, progress.parameters, matches, play_key, options.rollout
        )
        progress, losses = learner.update(progress, learn_key, rollout, remaining[index])
        by_arena = tallies.reshape(2, options.arenas, -1).sum(axis=2)
        return progress, matches, {"reward": rollout.rewards.mean(), **losses}, record + by_arena

    matches = _begin(arena, start_key, options.arenas * options.matches)
    metrics = dict.fromkeys(("reward", *METRICS), jnp.float32(0))
    outset = progress, matches, metrics, jnp.zeros((2, options.arenas), jnp.float32)
    progress, _, metrics, record = jax.lax.fori_loop(0, generations, generation, outset)
    return progress, metrics, record


def _play(
    arena: TracedArena, learner: Learner, parameters: Parameters, matches: Matches, key: Any, length: int
) -> tuple[Matches, Rollout, Any]:
    """Also gives, for each place, the learner's points and the number of matches that ended."""
    seen = arena.observe(matches)
    noise_key, restart_key = jax.random.split(key)
    noises = learner.distribution.traced_noise(noise_key, (length, *seen.shape[:2], learner.actor.outputs))

    def restart(matches: Matches, seen: Any, ended: Any, step: Any) -> tuple[Matches, Any, Any]:
        fresh = _begin(arena, jax.random.fold_in(restart_key, step), len(ended))
        state = arena.game.choose(ended, fresh.state, matches.state)
        matches = Matches(state, jax.tree.map(partial(_where, ended), fresh.memory, matches.memory))
        return matches, arena.observe(matches), learner.value(parameters, seen)

    def play_on(matches: Matches, seen: Any, *_: Any) -> tuple[Matches, Any, Any]:
        return matches, seen, jnp.zeros(seen.shape[:2], jnp.float32)

    def act(carried: tuple[Matches, Any], given: tuple[Any, Any]) -> tuple[tuple[Matches, Any], Any]:
        (matches, seen), (step, noise) = carried, given
        outputs = learner.actor.forward(jnp, parameters.actor, seen)
        sample, actions = learner.distribution.sample(jnp, outputs, parameters.spread, noise)
        matches, outcome, _ = arena.step(matches, actions)
        after = matches, arena.observe(matches), outcome.ended, step
        matches, next_seen, final_values = jax.lax.cond(outcome.ended.any(), restart, play_on, *after)
        return (matches, next_seen), (seen, outputs, sample, outcome, final_values)

    (matches, last), steps = jax.lax.scan(act, (matches, seen), (jnp.arange(length), noises))
    seen, outputs, samples, outcome, final_values = steps
    values = jax.lax.map(partial(learner.value, parameters), jnp.concatenate([seen, last[None]]))
    log_chances, _ = learner.distribution.judge(outputs, parameters.spread, samples)
    terminated, ended = (
        jnp.broadcast_to(flag[..., None], values[1:].shape) for flag in (outcome.terminated, outcome.ended)
    )
    next_values = jnp.where(ended, final_values, values[1:])
    fields = seen, samples, log_chances, values[:-1], outcome.rewards, next_values, terminated, ended
    rollout = Rollout(*(field.reshape(length, -1, *field.shape[3:]) for field in fields))
    tallies = jnp.stack([outcome.scores * outcome.ended, outcome.ended], dtype=jnp.float32).sum(axis=1)
    return matches, rollout, tallies


def _begin(arena: TracedArena, key: Any, count: int) -> Matches:
    return arena.begin(jax.random.bits(key, (count, 2), jnp.uint32))


def _where(mask: Any, chosen: Any, otherwise: Any) -> Any:
    """By the first axis."""
    return jnp.where(mask.reshape(-1, *[1] * (chosen.ndim - 1)), chosen, otherwise)
