"""The arena as pure JAX functions, for a game that can be traced. It is under Jumanji and compiled PPO."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from astorids_gym.core.duel import scores
from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Game, Memory, Policy, State, View
from astorids_gym.core.model import Model
from astorids_gym.core.traced import Traced
from astorids_gym.envs.arena import Outcome, Task
from astorids_gym.envs.policies import load_model, load_policy, names_a_model


def traced_part(game: Any) -> Traced:
    if not hasattr(game, "traced"):
        raise UsageError(f"{game.name} is not written in JAX, so it cannot run inside a compiled program.")
    return game.traced


def traced_policy(game: Game, spec: object) -> Policy:
    """A bot or an `.npz` model, by its spec."""
    if not isinstance(spec, str) or spec.lower().endswith(".zip"):
        raise UsageError(
            f"An opponent inside a compiled program must be a bot or an .npz model, not {spec!r}."
        )
    bots = traced_part(game).bots
    if names_a_model(game, spec):
        return TracedModel(game, load_model(game, spec))
    policy = load_policy(game, spec)  # which reads the spec, or refuses it
    return next(bots[name] for name, bot in game.bots.items() if bot is policy)


class TracedModel:
    """Its memory is the steps left to hold a decision, and that decision."""

    version = "unknown"

    def __init__(self, game: Game, model: Model) -> None:
        self._game, self._model = model.variant_of(game), model

    def start(self, view: View) -> tuple[Any, Any]:
        held = jnp.zeros_like(self._decide(view))
        return jnp.zeros((len(held), 1, 1), jnp.int32), held

    def act(self, memory: tuple[Any, Any], view: View) -> tuple[tuple[Any, Any], Any]:
        (wait, held), header = memory, self._model.header
        held = jnp.where(wait == 0, self._decide(view), held)
        return ((wait - 1) % header.repeat, held), _actions(self._game, view, held, header.continuous)

    def _decide(self, view: View) -> Any:
        return self._model.decide(self._game.learning.choices, traced_part(self._game).observe(view), jnp)


def _actions(game: Game, view: View, decision: Any, continuous: bool) -> Any:
    """(n, seats, values), from values or menu choices in that order."""
    seats, values = game.action_shape(game.settings(0, True, {}))
    if continuous:
        return decision.reshape(-1, seats, values)
    return traced_part(game).controls(view, decision.reshape(-1, seats, len(game.learning.choices)))


class Matches(NamedTuple):
    state: State
    memory: Memory  # the opponent's


class TracedArena:
    """As `Arena`, but the caller holds the matches."""

    def __init__(self, task: Task, opponent: Policy, side: int) -> None:
        self.task, self.opponent, self.side = task, opponent, side
        self.game, self.settings = traced_part(task.game), task.settings([0])[0]

    def begin(self, keys: Any) -> Matches:
        state = self.game.start(self.settings, keys)
        return Matches(state, self.opponent.start(self.game.view(state, 1 - self.side)))

    def observe(self, matches: Matches) -> Any:
        return self.game.observe(self.game.view(matches.state, self.side))

    def step(self, matches: Matches, decision: Any) -> tuple[Matches, Outcome, dict[str, Any]]:
        """Hold a decision for `task.repeat` steps. Also gives the game's `info`."""
        game, task = self.game, self.task

        def advance(matches: Matches, _: None) -> tuple[Matches, Any]:
            memory, answer = self.opponent.act(matches.memory, game.view(matches.state, 1 - self.side))
            own = _actions(task.game, game.view(matches.state, self.side), decision, task.continuous)
            state, events = game.step(
                matches.state, jnp.stack([answer, own] if self.side else [own, answer], 1)
            )
            return Matches(state, memory), (game.reward(events, self.side, task.rewards), events)

        matches, steps = jax.lax.scan(advance, matches, length=task.repeat)
        rewards, events = jax.tree.map(lambda values: values.sum(axis=0), steps)
        terminated, truncated, winner, _ = game.status(matches.state)
        score = scores(winner, self.side)
        rewards += ((terminated | truncated) * task.rewards.win * (2 * score - 1))[:, None]
        outcome = Outcome(rewards.astype(jnp.float32), terminated, truncated, score)
        return matches, outcome, game.info(matches.state, [events], self.side)
