"""The one loop that plays every match, for any game, in real time or turn by turn."""

from collections.abc import Sequence
from time import perf_counter

import msgspec
import numpy as np

from astorids_gym.competition.agents.entry import Entry
from astorids_gym.competition.agents.link import SocketLink, wait
from astorids_gym.competition.agents.protocol import encode
from astorids_gym.competition.match.result import MatchResult, Result, Terms
from astorids_gym.competition.match.seats import AgentSeat, PolicySeat, Seat
from astorids_gym.core.game import DRAW, Events
from astorids_gym.core.registry import load_game

READY_SECONDS = 30.0
TURN_SECONDS = 60.0
FAREWELL_SECONDS = 5.0


class Observer:
    """Watches a match between its steps, off both agents' clocks. It must change nothing."""

    def start(self, match: "Match") -> None:
        """The state is the opening one."""

    def step(self, match: "Match", events: Events) -> None:
        """A step was played with `match.actions`."""

    def finish(self, match: "Match", result: Result) -> None: ...


class Match:
    def __init__(self, terms: Terms, entries: Sequence[Entry], seed: int, round: int = 0) -> None:
        self.terms, self.entries, self.seed, self.round = terms, entries, seed, round
        self.game = load_game(terms.game)
        self.settings = terms.settings(seed)
        self.params = self.game.messages.write_params(self.settings)
        self.actions = np.zeros((1, 2, *self.game.action_shape(self.settings)))
        self.patience = self.settings.decision_ms / 1000 if terms.realtime else TURN_SECONDS
        self.steps = 0
        self.seats: Sequence[Seat] = ()
        self._encoded: dict[int, msgspec.Raw] = {}
        self.game.step(self.game.start([self.settings], [seed]), self.actions)  # compiles, off the clock
        self.state = self.game.start([self.settings], [seed])

    def play(self, seats: Sequence[Seat], observers: Sequence[Observer] = ()) -> None:
        self.seats = seats
        self._agents = [seat for seat in seats if isinstance(seat, AgentSeat)]
        self._sockets = [seat.link for seat in self._agents if isinstance(seat.link, SocketLink)]
        started = perf_counter()
        try:
            self._get_ready()
            for observer in observers:
                observer.start(self)
            self._play_steps(observers)
            self._wall_seconds = perf_counter() - started
            self._say_farewell()
        finally:
            for seat in self._agents:
                seat.link.close()

    def encoded_view(self, side: int) -> msgspec.Raw:
        messages = self.game.messages
        side = 0 if messages.same_for_both_sides else side
        if side not in self._encoded:
            self._encoded[side] = msgspec.Raw(encode(messages.write_view(self.game.view(self.state, side))))
        return self._encoded[side]

    def answer_pings(self) -> None:
        """For an observer that holds the match for long: a server hangs up if its pings go unanswered."""
        for link in self._sockets:
            if not link.failure:
                link.receive()

    def _get_ready(self) -> None:
        for policy in self.seats:
            if isinstance(policy, PolicySeat):
                policy.prepare(self)
        for seat in self._agents:
            seat.create()
        wait(self._sockets, READY_SECONDS)
        for seat in self._agents:
            seat.note_created(READY_SECONDS)
        created = [seat for seat in self._agents if not seat.stats.forfeit]
        for seat in created:
            opponent = self.entries[1 - seat.side].name
            seat.invoke("prepareToPlayAs", self.game.sides[seat.side], self.params, opponent)
        wait(self._sockets, READY_SECONDS)
        for seat in created:
            seat.note_prepared(READY_SECONDS)

    def _play_steps(self, observers: Sequence[Observer]) -> None:
        game, actions, (first, second) = self.game, self.actions, self.seats
        first_action, second_action = actions[0]
        while not (first.stats.forfeit or second.stats.forfeit or game.over(self.state)[0]):
            if self._agents:
                self._ask_agents()
            actions.fill(0)
            first.decide(self, first_action)
            second.decide(self, second_action)
            if first.stats.forfeit or second.stats.forfeit:
                return
            self.state, events = game.step(self.state, actions)
            self.steps += 1
            for observer in observers:
                observer.step(self, events)

    def _ask_agents(self) -> None:
        self._encoded.clear()
        # The side that is asked first has a head start of some microseconds, so the sides take turns.
        swapped = self.terms.realtime and self.steps % 2
        for seat in reversed(self._agents) if swapped else self._agents:
            seat.ask(self)
        wait(self._sockets, self.patience)

    def _say_farewell(self) -> None:
        """Nothing that happens from here on costs an agent anything."""
        behind = [seat for seat in self._agents if seat.link.waiting]
        wait(self._sockets, FAREWELL_SECONDS)
        for seat in behind:
            if seat.link.reply is None:
                seat.note_hang()
        self._encoded.clear()
        for seat in self._agents:
            if seat.free and self.steps:
                seat.invoke("processGameOver", self.encoded_view(seat.side))
        wait(self._sockets, FAREWELL_SECONDS)
        for seat in self._agents:
            if seat.free:
                seat.end()
        wait(self._sockets, 1.0)

    def result(self) -> Result:
        sides, status = self.game.sides, self.game.status(self.state)
        stats = [seat.stats for seat in self.seats]
        for record in stats:
            record.mean_ms = round(record.total_ms / max(record.actions, 1), 3)
            record.total_ms, record.max_ms = round(record.total_ms, 3), round(record.max_ms, 3)
        winner = int(status.winner[0])
        if any(record.forfeit for record in stats):
            winner = next((side for side, record in enumerate(stats) if not record.forfeit), DRAW)
        return MatchResult(
            names={side: entry.name for side, entry in zip(sides, self.entries, strict=True)},
            versions={side: entry.version for side, entry in zip(sides, self.entries, strict=True)},
            winner="draw" if winner == DRAW else sides[winner],
            score=dict(zip(sides, status.totals[0].tolist(), strict=True)),
            stats=dict(zip(sides, stats, strict=True)),
            steps=self.steps,
            seed=self.seed,
            round=self.round,
            drawn={name: getattr(self.settings, name) for name in self.game.drawn},
            wall_seconds=round(self._wall_seconds, 3),
            summary=self.game.summary(self.state),
            **msgspec.structs.asdict(self.terms),
        )
