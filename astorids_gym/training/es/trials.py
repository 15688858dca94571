"""A generation's matches: every member of a population plays the same scenarios, as the first side."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from astorids_gym.core.duel import scores
from astorids_gym.core.game import Array, Settings
from astorids_gym.core.network import Network
from astorids_gym.envs.arena import Task
from astorids_gym.training.es.crowd import Crowd

BATCH_MATCHES = 1024  # about what fits a core's cache
DROP_EVERY = 8  # steps between two clear-outs of finished matches


class Scenario(NamedTuple):
    settings: Settings
    seed: int
    opponent: str | Array  # a bot's spec, or the vector of a network


class Trials(NamedTuple):
    """Each field has shape (members, scenarios)."""

    scores: Array  # 1, 0.5 or 0
    steps: Array
    rewards: Array  # the game's own, summed


def play_trials(
    task: Task, network: Network, members: Array, scenarios: Sequence[Scenario], threads: Executor
) -> Trials:
    # A network's last digits depend on its batch, so the batches must not depend on the number of threads.
    batches = np.array_split(
        members, min(len(members), math.ceil(len(members) * len(scenarios) / BATCH_MATCHES))
    )
    parts = threads.map(partial(_play_batch, task, network, scenarios), batches)
    return Trials(*map(np.concatenate, zip(*parts, strict=True)))


def _play_batch(task: Task, network: Network, scenarios: Sequence[Scenario], members: Array) -> Trials:
    game, learning = task.game, task.game.learning
    settings, seeds, opponents = zip(*scenarios, strict=True)
    state = game.start(settings * len(members), seeds * len(members))
    matches = np.arange(len(members) * len(scenarios)).reshape(len(members), len(scenarios))

    specs = np.array([opponent if isinstance(opponent, str) else "" for opponent in opponents])
    bots = {spec: matches[:, specs == spec].ravel() for spec in set(specs) - {""}}
    memories = {spec: game.bots[spec].start(game.view(state, 1)) for spec in bots}
    crowds = [Crowd(network, members, matches)]
    if vectors := [opponent for opponent in opponents if not isinstance(opponent, str)]:
        crowds.append(Crowd(network, np.array(vectors), matches.T[specs == ""]))

    actions = np.zeros((matches.size, 2, *game.action_shape(settings[0])))
    learned_actions = actions.reshape(matches.size, 2, *task.action_shape)  # the same memory
    steps, rewards, over = np.zeros(matches.size), np.zeros(learned_actions.shape[::2]), game.over(state)
    for step in count():
        if step % DROP_EVERY == 0:
            if over.all():
                break
            for crowd in crowds:
                crowd.drop(over)
            bots = {spec: places for spec, places in bots.items() if not over[places].all()}
        if step % task.repeat == 0:
            for side, crowd in enumerate(crowds):
                crowd.act(learning.observe(game.view(state, side)), learned_actions[:, side])
        for spec, places in bots.items():
            memories[spec], answers = game.bots[spec].act(memories[spec], game.view(state, 1))
            actions[places, 1] = answers[places]
        state, events = game.step(state, actions)
        steps += ~over
        rewards += learning.reward(events, 0, task.rewards)
        over = game.over(state)
    results = scores(game.status(state).winner, 0), steps, rewards.mean(axis=1)
    return Trials(*(result.reshape(matches.shape) for result in results))
