"""Proximal policy optimisation with self-play, for any game."""

import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import jax
import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from astorids_gym.core.duel import duel
from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.game import Game, Policy
from astorids_gym.core.model import Model
from astorids_gym.core.network import Network, Weights
from astorids_gym.core.xla import keep_programs
from astorids_gym.envs.arena import Task
from astorids_gym.envs.policies import load_model, load_policy
from astorids_gym.envs.traced import traced_policy
from astorids_gym.training import compiled, rollouts
from astorids_gym.training.curve import draw_curve
from astorids_gym.training.distributions import Gaussian, Menus
from astorids_gym.training.learner import Learner
from astorids_gym.training.lessons import Lessons
from astorids_gym.training.options import Options
from astorids_gym.training.pool import Pool
from astorids_gym.training.run_folder import RunFolder

MAY_CHANGE = ("samples", "snapshot_every", "evaluate_every")  # when a run is resumed
CHECKPOINT_SECONDS = 10


class Ledger(msgspec.Struct):
    """What a checkpoint holds besides the learner's arrays."""

    pool: Pool
    samples: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    best_score: float = -1.0


def train(options: Options, out: Path) -> Iterator[dict[str, Any]]:
    """Train into the folder `out`, or resume the run that is there, yielding each update's metrics."""
    game = options.load_game()
    task = Task.of(
        game, options.rewards, options.continuous, options.repeat, options.fixed, options.overrides
    )
    learner, folder = make_learner(task, options), RunFolder(out)
    load, teach = (
        (traced_policy, compiled.teach) if hasattr(game, "traced") else (load_policy, rollouts.teach)
    )
    partners = {spec: load(game, spec) for spec in sparring_partners(game, options)}
    first_weights = head_start(game, options.start_from, learner.actor)

    keep_programs()
    # Rollouts multiply small matrices, where NumPy's threads would only take the cores from JAX.
    with folder.claim(options, MAY_CHANGE), threadpool_limits(1, "blas"):
        ledger, outset = (
            Ledger(Pool.of(partners)),
            learner.begin(np.random.default_rng(options.seed), first_weights),
        )
        if saved := folder.resume(Ledger):
            ledger, outset = saved[0], jax.tree.unflatten(jax.tree.structure(outset), saved[1])
        history = [row for row in folder.rewind(ledger.samples) if "score" in row]
        began, cpu_began = time.perf_counter() - ledger.seconds, time.process_time() - ledger.cpu_seconds
        checkpointed = ledger.seconds
        snapshots = lru_cache(maxsize=32)(lambda name: Model.load(folder.snapshot(name), game))
        lessons = Lessons(task, learner, options, ledger.pool, partners, snapshots)

        for progress, samples, row in teach(lessons, outset, ledger.samples):
            if not np.isfinite(list(row.values())).all():
                raise UsageError(
                    "Training diverged. Start afresh with a lower learning_rate or smaller rewards."
                )

            before, ledger.samples = ledger.samples, samples
            finished = ledger.samples >= options.samples
            model = Model(lessons.header, jax.device_get(progress.parameters.actor))
            if before // options.snapshot_every < ledger.samples // options.snapshot_every:
                name = f"{ledger.samples:012}"
                folder.write(folder.snapshot(name), model)
                ledger.pool.add_snapshot(name)
            if finished or before // options.evaluate_every < ledger.samples // options.evaluate_every:
                row |= evaluate(task, model.policy(game), options)
                if row["score"] >= ledger.best_score:
                    ledger.best_score = row["score"]
                    folder.write(folder.best, model)

            ledger.seconds, ledger.cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
            row = {
                "samples": ledger.samples,
                "seconds": round(ledger.seconds, 2),
                "cpu_seconds": round(ledger.cpu_seconds, 2),
            } | row
            folder.log(row)
            if "score" in row:
                history.append(row)
                folder.write(folder.curve, draw_curve(history))
            if "score" in row or ledger.seconds > checkpointed + CHECKPOINT_SECONDS:
                checkpointed = ledger.seconds
                folder.write(folder.latest, model)
                folder.save(ledger, jax.device_get(jax.tree.leaves(progress)))
            yield row


def make_learner(task: Task, options: Options) -> Learner:
    learning, (seats, values) = task.game.learning, task.action_shape
    if options.network == "attention" and not learning.entities:
        raise UsageError(f"The observation of {task.game.name} has no list of things to attend over.")
    if options.minibatches > (batch := options.arenas * options.matches * seats * options.rollout):
        raise UsageError(f"A batch of {batch} samples cannot make {options.minibatches} minibatches.")
    distribution = Gaussian(values) if task.continuous else Menus(learning.choices)
    entities = learning.entities if options.network == "attention" else ()
    actor = Network(
        learning.observation_size, options.hidden, distribution.outputs, options.activation, entities
    )
    return Learner(actor, distribution, options)


def head_start(game: Game, spec: str | None, actor: Network) -> Weights | None:
    if spec is None:
        return None
    model = load_model(game, spec)
    if model.header.observation_version != game.learning.observation_version:
        raise UsageError(f"Only one of {spec} and this run is --per-seat. They must be alike.")
    if model.header.network != actor:
        raise UsageError(f"{spec} is a {model.header.network}, and this run trains a {actor}.")
    return model.weights


def sparring_partners(game: Game, options: Options) -> list[str]:
    specs = options.opponents or [spec for spec in game.bots if spec.startswith("bots")]
    for spec in options.hold_out:
        if spec not in specs:
            raise unknown("opponent to hold out", spec, specs)
    if not (kept := [spec for spec in specs if spec not in options.hold_out]):
        raise UsageError("Every opponent is held out, so there is nobody to play.")
    return kept


def evaluate(task: Task, policy: Policy, options: Options) -> dict[str, Any]:
    """Win rates on the first few seeds, which training does not draw, and their mean as `score`."""
    game, seeds = task.game, range(options.evaluation_matches)
    win_rates = {
        spec: float(duel(game, policy, game.bots[spec], task.settings(seeds), seeds).mean())
        for spec in game.learning.examiners
    }
    return {"score": sum(win_rates.values()) / len(win_rates), "win_rates": win_rates}
