"""One connection to an agent that is being checked. The first thing to go wrong is raised as a `Fault`."""

from typing import Any

import numpy as np

from astorids_gym.competition.agents.entry import Host
from astorids_gym.competition.agents.link import wait
from astorids_gym.competition.agents.protocol import NO_TEXT, read_reply
from astorids_gym.competition.match.runner import FAREWELL_SECONDS, READY_SECONDS
from astorids_gym.competition.match.seats import AgentSeat
from astorids_gym.competition.text import one_line
from astorids_gym.core.game import Array, Game, Json, Settings

PATIENCE_SECONDS = FAREWELL_SECONDS
COSTS = {"init": "the match", "prepareToPlayAs": "the match", "getAction": "the step"}


class Fault(Exception):
    """Something to mend, and how."""

    def __init__(self, problem: str, fix: str) -> None:
        self.problem, self.fix = problem, fix


class FailedCall(Fault):
    """The agent's own output may say why."""


class LostCall(FailedCall):
    """The agent may be dead or stuck, so further trials would tell nothing."""


class Visit:
    def __init__(self, host: Host, game: Game, side: int) -> None:
        self._game, self.side = game, side
        self._link = host.connect(PATIENCE_SECONDS)
        self._seat = AgentSeat(side, self._link)
        self.decision_ms: list[float] = []
        self.rejections: list[str] = []

    def close(self) -> None:
        self._link.close()

    def create(self, alone: bool) -> None:
        """Beside another connection, silence is more likely a queue than a slow start."""
        self._seat.create()
        self._result("init", READY_SECONDS if alone else PATIENCE_SECONDS)
        self._seat.note_created(READY_SECONDS)
        if self._seat.stats.forfeit:
            raise Fault(self._seat.stats.forfeit, 'Answer init with the result {"objectId": "1"}.')

    def call(self, method: str, *args: Json, seconds: float = PATIENCE_SECONDS) -> Any:
        self._seat.invoke(method, *args)
        return self._result(method, seconds)

    def prepare(self, settings: Settings) -> None:
        self._shape = self._game.action_shape(settings)
        params = self._game.messages.write_params(settings)
        self.call("prepareToPlayAs", self._game.sides[self.side], params, "Anon", seconds=READY_SECONDS)

    def act(self, view: Json) -> Array:
        message, action = self.call("getAction", view), np.zeros(self._shape)
        self.decision_ms.append(1000 * self._link.seconds)
        self.rejections += map(one_line, self._game.messages.read_action(message, self.side, action))
        return action

    def finish(self, view: Json) -> None:
        try:
            self.call("processGameOver", view)
        except FailedCall as fault:
            if not fault.problem.endswith(NO_TEXT):  # a Kotlin server's way to return nothing
                raise
        self._seat.end()
        self._result("end", PATIENCE_SECONDS)

    def _result(self, call: str, seconds: float) -> Any:
        link = self._link
        wait([link], seconds)
        if link.waiting:
            fix = "Look for an endless loop, or for a request that gets no reply."
            raise LostCall(f"it did not answer {call} within {seconds:g} s", fix)
        if link.failure or link.reply is None:
            fix = "Keep the connection open, and answer each request with exactly one message."
            raise LostCall(f"at {call}, it {link.failure}", fix)
        result, error = read_reply(link.reply)
        if error:
            cost = COSTS.get(call, "nothing, but it may hide a fault")
            raise FailedCall(f"{call} failed: {error}", f"Remove the cause. In a league this costs {cost}.")
        return result
