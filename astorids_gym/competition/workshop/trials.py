"""What a running agent is put through. A trial says how it went, or raises a `Fault`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from itertools import count
from statistics import median
from time import monotonic
from typing import Any

import msgspec
import numpy as np

from astorids_gym.competition.agents.entry import Host
from astorids_gym.competition.match.result import Terms
from astorids_gym.competition.text import one_line
from astorids_gym.competition.workshop.visit import FailedCall, Fault, LostCall, Visit
from astorids_gym.core.game import Json, Settings, State
from astorids_gym.core.registry import load_game

PLAY_SECONDS = 8.0  # shared by the matches; each is cut short when its share is spent
SHARED_STEPS, SHARED_SECONDS = 30, 1.0
FIRST_STEP_BUDGETS = 5  # cold caches may cost a few steps, but loading a model costs many
LATE_SHARE = 0.05

Trial = Callable[[], str]


class Untried(Exception):
    """An earlier failure left nothing to judge."""


class Trials:
    def __init__(self, host: Host, terms: Terms, seed: int) -> None:
        self._host, self._terms, self._seed = host, terms, seed
        self._game, self._settings = load_game(terms.game), terms.settings(seed)
        self._visits: list[Visit] = []

    def all(self) -> Iterator[tuple[str, Trial]]:
        """Each trial with its title, in the order in which they must be run."""
        yield "Every request type", self._requests
        yield "The first step", self._first_step
        variants = self._variants()
        for side, name in enumerate(self._game.sides):
            for label, changes in variants.items():
                seconds = PLAY_SECONDS / (2 * len(variants))
                yield f"As {name}{label}", partial(self._match, side, changes, seconds)
        for title, view in self._game.messages.rare_views(msgspec.to_builtins(self._first_view()), 0).items():
            yield title, partial(self._rare_position, view)
        yield "Two connections at once", self._two_connections
        yield "Rejected commands", self._rejections
        yield "Decision times", self._times

    def _variants(self) -> dict[str, dict[str, bool]]:
        """Each switch that a league draws, on and off."""
        drawn = [name for name in self._game.drawn if name not in self._terms.overrides]
        switches = [name for name in drawn if isinstance(getattr(self._settings, name), bool)]
        variants = {
            f", {name} {'on' if on else 'off'}": {name: on} for name in switches for on in (True, False)
        }
        return variants or {"": {}}

    @contextmanager
    def _visit(self, side: int, settings: Settings, alone: bool = True) -> Iterator[Visit]:
        """A connection with an agent on it that is ready to play."""
        with closing(Visit(self._host, self._game, side)) as visit:
            self._visits.append(visit)
            visit.create(alone)
            visit.prepare(settings)
            yield visit

    def _opening(self) -> State:
        return self._game.start([self._settings], [self._seed])

    def _view(self, state: State, side: int) -> Json:
        return self._game.messages.write_view(self._game.view(state, side))

    def _first_view(self) -> Json:
        return self._view(self._opening(), 0)

    def _requests(self) -> str:
        with self._visit(0, self._settings) as visit:
            visit.act(self._first_view())
            name = visit.call("getAgentType")
            visit.finish(self._first_view())
        return f"it calls itself {one_line(repr(name), 80)}"

    def _first_step(self) -> str:
        if not self._visits[0].decision_ms:
            raise Untried
        ms, budget = self._visits[0].decision_ms[0], self._settings.decision_ms
        if ms > FIRST_STEP_BUDGETS * budget:
            raise Fault(
                f"it took {ms:,.0f} ms, which would miss {ms // budget:.0f} steps",
                "Load models and warm up at start-up or in prepareToPlayAs, which may take 30 s.",
            )
        return f"{ms:.1f} ms"

    def _match(self, side: int, changes: Mapping[str, Any], seconds: float) -> str:
        game = self._game
        settings = game.settings(self._seed, self._terms.fixed, {**self._terms.overrides, **changes})
        state, rival = game.start([settings], [self._seed]), next(iter(game.bots.values()))
        memory = rival.start(game.view(state, 1 - side))
        actions = np.zeros((1, 2, *game.action_shape(settings)))
        with self._visit(side, settings) as visit:
            deadline = monotonic() + seconds
            for steps in count(1):
                actions[0, side] = visit.act(self._view(state, side))
                memory, actions[:, 1 - side] = rival.act(memory, game.view(state, 1 - side))
                state, _ = game.step(state, actions)
                if game.over(state)[0]:
                    visit.finish(self._view(state, side))
                    return f"a whole match of {steps:,} steps"
                if monotonic() > deadline:
                    break
        return f"the first {steps:,} steps of a match"

    def _rare_position(self, view: Json) -> str:
        with self._visit(0, self._settings) as visit:
            visit.act(self._first_view())  # an agent may count on seeing the opening first
            visit.act(view)
        return "answered"

    def _two_connections(self) -> str:
        """It plays itself, which shows up a server that takes one client, or keeps one side for all."""
        fix = "Serve connections side by side, and keep the side and settings in each agent, not in a global."
        clean_alone = not any(visit.rejections for visit in self._visits)
        with self._visit(0, self._settings) as first:
            try:
                with self._visit(1, self._settings, alone=False) as second:
                    state, deadline = self._opening(), monotonic() + SHARED_SECONDS
                    for _ in range(SHARED_STEPS):
                        actions = [visit.act(self._view(state, visit.side)) for visit in (first, second)]
                        state, _ = self._game.step(state, np.array([actions]))
                        if monotonic() > deadline:
                            break
            except LostCall as fault:
                raise FailedCall(f"with two open, {fault.problem}", fix) from None
            finally:
                del self._visits[-2:]  # the other trials judge how it does alone
        if clean_alone and (rejections := first.rejections + second.rejections):
            raise Fault(f"only with two open, {rejections[0]}", fix)
        return "it played itself"

    def _rejections(self) -> str:
        rejections = [reason for visit in self._visits for reason in visit.rejections]
        decisions = sum(len(visit.decision_ms) for visit in self._visits)
        if not decisions:
            raise Untried
        if rejections:
            raise Fault(
                f"{len(rejections):,} in {decisions:,} decisions, the first because {rejections[0]}",
                "A rejected command does nothing. `astorids schema action` shows what an action may hold.",
            )
        return f"none in {decisions:,} decisions"

    def _times(self) -> str:
        times = [ms for visit in self._visits for ms in visit.decision_ms][1:]
        if not times:
            raise Untried
        budget = self._settings.decision_ms
        late = sum(ms > budget for ms in times) / len(times)
        summary = f"median {median(times):.1f} ms, slowest {max(times):.1f} ms, {late:.1%} over {budget:g} ms"
        if late > LATE_SHARE:
            raise Fault(
                summary, "Do less in each step. A side whose answer is late does nothing until it comes."
            )
        return summary
