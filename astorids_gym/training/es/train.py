"""The trainer: each stage's generations, with an exam, a snapshot and a checkpoint every so often."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from astorids_gym.core.curriculum import Stage, curriculum_of
from astorids_gym.core.duel import scores, winners
from astorids_gym.core.game import Policy, Settings
from astorids_gym.core.learning import learned_shape
from astorids_gym.core.model import Header, Model
from astorids_gym.core.network import Network
from astorids_gym.core.registry import load_game
from astorids_gym.training.es import strategy
from astorids_gym.training.es.crowd import flatten, unflatten
from astorids_gym.training.es.options import Options, task_of
from astorids_gym.training.es.strategy import Adam
from astorids_gym.training.es.trials import Scenario, play_trials
from astorids_gym.training.pool import Pool
from astorids_gym.training.run_folder import RunFolder

# Training, exams and reports each have seeds of their own.
EXAM_SEEDS, TRAINING_SEEDS = 2**31, (2**32, 2**53)
NEWEST, NEWEST_SHARE = 3, 0.4  # of the games against snapshots; the rest go by the pool's priorities
TRUST = 0.2  # in one generation's score against an opponent


class Ledger(msgspec.Struct):
    pool: Pool
    generation: int = 0  # of all stages together
    samples: int = 0  # matches
    stage: str = ""
    best_score: float = 0.0  # in this stage
    passed: bool = False  # by the network with that score
    retaken: list[str] = []
    seconds: float = 0.0
    cpu_seconds: float = 0.0


def train(options: Options, out: Path, threads: int | None = None) -> Iterator[dict[str, Any]]:
    """Train into the folder `out`, or resume the run that is there, yielding each generation's metrics.

    The same options give the same models, however many threads there are and however often it is stopped.
    """
    folder = RunFolder(out)
    with folder.claim(options, ()), threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as executor:
        yield from Evolution(options, folder, executor).run()


class Evolution:
    def __init__(self, options: Options, folder: RunFolder, threads: Executor) -> None:
        self.options, self.folder, self.threads = options, folder, threads
        self.game = game = load_game(options.game)
        learning, settings = game.learning, game.settings(0, True, options.overrides)
        _, values = learned_shape(game, settings)
        self.network = Network(learning.observation_size, options.hidden, values, "tanh")
        self.header = Header(game.name, learning.observation_version, self.network, True, learning.repeat)
        self.tasks = {stage.name: task_of(game, stage, options.overrides) for stage in options.stages}
        self.conditions = curriculum_of(game).conditions
        self.max_steps = game.artist.scene(settings).max_steps
        self.snapshot = cache(lambda name: Model.load(folder.snapshot(name), game))

        first = flatten(self.network, self.network.initial(np.random.default_rng(options.seed), 1.0))
        self.ledger, arrays = folder.resume(Ledger) or (Ledger(Pool({})), Adam.at(first))
        self.adam = Adam(*arrays)
        folder.rewind(self.ledger.samples)

    def run(self) -> Iterator[dict[str, Any]]:
        ledger = self.ledger
        began, cpu_began = time.perf_counter() - ledger.seconds, time.process_time() - ledger.cpu_seconds
        while ledger.generation < len(schedule := self._schedule()):
            stage, step = schedule[ledger.generation]
            if step == 1:
                self._begin(stage)
            row = self._evolve(stage, step)
            ledger.generation += 1
            ledger.samples += stage.population * stage.scenarios
            if examined := step % stage.exam_every == 0 or step == stage.generations:
                row |= self._examine(stage, step)
            ledger.seconds, ledger.cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
            place = {"stage": stage.name, "generation": ledger.generation, "planned": len(schedule)}
            row = place | {"samples": ledger.samples} | row
            row |= {"seconds": round(ledger.seconds, 2), "cpu_seconds": round(ledger.cpu_seconds, 2)}
            self.folder.log(row)
            if examined:
                self.folder.save(ledger, self.adam)
            yield row

    def _schedule(self) -> list[tuple[Stage, int]]:
        return [
            (stage, step)
            for stage in self.options.stages
            for _ in range(1 + self.ledger.retaken.count(stage.name))
            for step in range(1, stage.generations + 1)
        ]

    def _begin(self, stage: Stage) -> None:
        """Go on from the best network so far, with a fresh Adam. That of a finished stage joins the pool."""
        ledger, past = self.ledger, list(self.ledger.pool.snapshots)
        if ledger.stage:
            model = Model.load(self.folder.level(ledger.stage), self.game)
            centre = flatten(self.network, model.weights)
            centre[-(self.network.hidden[-1] + 1) * self.network.outputs :] *= stage.loosen
            self.adam = Adam.at(centre)
            if ledger.stage != stage.name:
                self.folder.write(self.folder.snapshot(ledger.stage), model)
                past.append(ledger.stage)
                ledger.best_score = 0.0
        ledger.stage, ledger.pool = stage.name, Pool({})
        for name in past:
            ledger.pool.add_snapshot(name)

    def _evolve(self, stage: Stage, step: int) -> dict[str, Any]:
        pool, centre, progress = self.ledger.pool, self.adam.centre, (step - 1) / stage.generations
        random = np.random.default_rng([self.options.seed, self.ledger.generation])
        noise = random.standard_normal((stage.population // 2, len(centre)))
        names = [self._draw_opponent(stage, random) for _ in range(stage.scenarios)]
        seeds = random.integers(*TRAINING_SEEDS, stage.scenarios).tolist()
        scenarios = [self._scenario(stage, name, seed) for name, seed in zip(names, seeds, strict=True)]
        members = strategy.population(centre, noise, stage.sigma)
        trials = play_trials(self.tasks[stage.name], self.network, members, scenarios, self.threads)

        fitness = strategy.match_values(trials, stage, progress, self.max_steps).mean(axis=1)
        slope = strategy.gradient(fitness, noise, stage.sigma) - stage.weight_decay * centre
        rate = stage.learning_rate * (1 - (1 - stage.final_rate) * progress)
        self.adam = self.adam.climb(slope, rate, step)
        for name in pool.snapshots.keys() & names:
            pool.report(name, float(trials.scores[:, np.array(names) == name].mean()), TRUST)
        means = {"fitness": fitness.mean(), "ties": (trials.scores == 0.5).mean()}
        return {name: round(float(mean), 4) for name, mean in means.items()}

    def _draw_opponent(self, stage: Stage, random: np.random.Generator) -> str:
        pool = self.ledger.pool
        if not pool.snapshots or random.random() >= stage.self_play:
            return str(random.choice(stage.opponents))
        if random.random() < NEWEST_SHARE:
            return str(random.choice(list(pool.snapshots)[-NEWEST:]))
        return pool.draw(random, snapshot_share=1)

    def _examine(self, stage: Stage, step: int) -> dict[str, Any]:
        """Play the stage's opponents on fixed seeds, and keep the best network so far."""
        ledger, folder, model = self.ledger, self.folder, self._model()
        policy = model.policy(self.game)
        win_rates = {name: self._win_rate(stage, policy, name) for name in dict.fromkeys(stage.opponents)}
        score = sum(win_rates.values()) / len(win_rates)
        if score >= ledger.best_score:
            ledger.best_score, ledger.passed = score, min(win_rates.values()) >= stage.pass_mark
            folder.write(folder.level(stage.name), model)
            folder.write(folder.best, model)
        folder.write(folder.latest, model)
        if stage.self_play:
            name = f"{stage.name}-{ledger.generation}"
            folder.write(folder.snapshot(name), model)
            ledger.pool.add_snapshot(name)
        if (
            step == stage.generations
            and not ledger.passed
            and ledger.retaken.count(stage.name) < stage.retakes
        ):
            ledger.retaken.append(stage.name)
        return {"score": round(score, 4), "win_rates": win_rates}

    def _win_rate(self, stage: Stage, policy: Policy, opponent: str) -> float:
        game, name = self.game, opponent.partition("@")[0]
        rival = game.bots.get(name) or self.snapshot(name).policy(game)
        seeds = range(EXAM_SEEDS, EXAM_SEEDS + stage.exam_matches)
        settings = [self._settings(stage, opponent, seed) for seed in seeds]
        return round(float(scores(winners(game, (policy, rival), settings, seeds), 0).mean()), 4)

    def _scenario(self, stage: Stage, opponent: str, seed: int) -> Scenario:
        name = opponent.partition("@")[0]
        rival = name if name in self.game.bots else flatten(self.network, self.snapshot(name).weights)
        return Scenario(self._settings(stage, opponent, seed), seed, rival)

    def _settings(self, stage: Stage, opponent: str, seed: int) -> Settings:
        condition = self.conditions.get(opponent.partition("@")[2], {})
        return self.game.settings(seed, stage.fixed, condition | self.options.overrides)

    def _model(self) -> Model:
        return Model(self.header, unflatten(self.network, self.adam.centre))
