"""Two policies played against each other on many seeds at once, with no clock and no JSON."""

from collections.abc import Iterator, Sequence

import numpy as np

from astorids_gym.core.game import DRAW, Array, Events, Game, Policy, Settings, State


def play_out(game: Game, state: State, policies: Sequence[Policy]) -> Iterator[tuple[State, Events]]:
    """Step a batch until every match is over, with one policy for each side."""
    memories = [policy.start(game.view(state, side)) for side, policy in enumerate(policies)]
    while not game.over(state).all():
        actions = []
        for side, policy in enumerate(policies):
            memories[side], action = policy.act(memories[side], game.view(state, side))
            actions.append(action)
        state, events = game.step(state, np.stack(actions, axis=1, dtype=np.float64))
        yield state, events


def scores(winner: Array, side: int) -> Array:
    """1 for a side's win, 0.5 for a draw and 0 for a loss."""
    return (winner == side) + 0.5 * (winner == DRAW)


def winners(
    game: Game, policies: Sequence[Policy], settings: Sequence[Settings], seeds: Sequence[int]
) -> Array:
    """The winner of each match, with one policy for each side."""
    last = game.start(settings, seeds)
    for state, _ in play_out(game, last, policies):
        last = state
    return game.status(last).winner


def duel(
    game: Game, policy: Policy, rival: Policy, settings: Sequence[Settings], seeds: Sequence[int]
) -> Array:
    """The policy's score in each match. It takes the two sides in turn."""
    result = np.empty(len(seeds))
    for side in range(min(2, len(seeds))):
        policies = (rival, policy) if side else (policy, rival)
        result[side::2] = scores(winners(game, policies, settings[side::2], seeds[side::2]), side)
    return result
