"""A seat is one side's place at a match: it gets that side's actions, and keeps its record."""

from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

import msgspec

from astorids_gym.competition.agents.link import Link
from astorids_gym.competition.agents.protocol import Request, encode, read_reply
from astorids_gym.competition.match.result import Stats
from astorids_gym.competition.text import one_line
from astorids_gym.core.game import Array, Policy

if TYPE_CHECKING:
    from astorids_gym.competition.match.runner import Match


class Seat:
    # What happened in this step.
    message: Any = None  # the action applied, as it was sent, if it came as JSON
    late = False
    error: str | None = None
    rejections: Sequence[str] = ()
    ms = 0.0

    def __init__(self, side: int) -> None:
        self.side, self.stats = side, Stats()

    def decide(self, match: "Match", action: Array) -> None:
        """Fill the zeroed `action` with what this side does in this step."""
        raise NotImplementedError

    def _applied(self, seconds: float) -> None:
        stats, ms = self.stats, 1000 * seconds
        self.ms = ms
        stats.actions += 1
        stats.total_ms += ms
        if ms > stats.max_ms:
            stats.max_ms = ms


class PolicySeat(Seat):
    """A built-in policy, which needs no JSON and is never late."""

    def __init__(self, side: int, policy: Policy, label: str) -> None:
        super().__init__(side)
        self._policy, self.stats.agent_type = policy, label

    def prepare(self, match: "Match") -> None:
        view = match.game.view(match.state, self.side)
        self._policy.act(self._policy.start(view), view)  # compiles, off the clock
        self._memory = self._policy.start(view)

    def decide(self, match: "Match", action: Array) -> None:
        started = perf_counter()
        self._memory, actions = self._policy.act(self._memory, match.game.view(match.state, self.side))
        action[:] = actions[0]
        self._applied(perf_counter() - started)


class AgentSeat(Seat):
    """An agent behind a link. It is sent a new view only once it has answered the last."""

    def __init__(self, side: int, link: Link) -> None:
        super().__init__(side)
        self.link = link
        self.view = msgspec.Raw()  # the last one sent
        self.asked_at_step = 0
        self._object_id: Any = None

    def create(self) -> None:
        self.link.send(encode(Request("init", class_name="Agent")))

    def invoke(self, method: str, *args: Any) -> None:
        self.link.send(encode(Request("invoke", method=method, object_id=self._object_id, args=list(args))))

    def end(self) -> None:
        self.link.send(encode(Request("end", object_id=self._object_id)))

    @property
    def free(self) -> bool:
        """Whether it has an agent that can take a request."""
        return self._object_id is not None and not self.link.waiting and not self.link.failure

    def note_created(self, seconds: float) -> None:
        result = self._required_result("init", seconds)
        self._object_id = result.get("objectId") if isinstance(result, dict) else None
        if not isinstance(self._object_id, str | int) or not str(self._object_id).isprintable():
            self._object_id = None
            self.stats.forfeit = self.stats.forfeit or 'its reply to init has no "objectId"'

    def note_prepared(self, seconds: float) -> None:
        name = self._required_result("prepareToPlayAs", seconds)
        self.stats.agent_type = one_line(name, 80) if isinstance(name, str) else ""

    def _required_result(self, call: str, seconds: float) -> Any:
        if self.link.reply is None:
            self.stats.forfeit = self.link.failure or f"did not answer {call} within {seconds:g} s"
            self.link.abandon()
            return None
        reply = read_reply(self.link.reply)
        if reply.error:
            self.stats.forfeit = f"{call} failed: {reply.error}"
        return reply.result

    def ask(self, match: "Match") -> None:
        if not self.link.waiting:
            self.view, self.asked_at_step = match.encoded_view(self.side), match.steps
            self.invoke("getAction", self.view)

    def decide(self, match: "Match", action: Array) -> None:
        link, stats = self.link, self.stats
        self.message, self.late, self.error, self.rejections, self.ms = None, link.waiting, None, (), 0.0
        if link.waiting:
            if match.terms.realtime:
                stats.late += 1
            else:
                stats.forfeit = f"was silent for {match.patience:g} s"
                link.abandon()
        elif link.reply is None:
            stats.forfeit = link.failure
        else:
            self.message, self.error = read_reply(link.reply)
            link.reply = None
            if self.error:
                stats.errors += 1
                stats.first_error = stats.first_error or self.error
                return
            self._applied(link.seconds)
            if rejections := match.game.messages.read_action(self.message, self.side, action):
                self.rejections = rejections
                stats.rejected += len(rejections)
                stats.first_rejection = stats.first_rejection or one_line(rejections[0])

    def note_hang(self) -> None:
        seconds = perf_counter() - self.link.sent_at
        self.stats.hang = f"had not answered step {self.asked_at_step} after {seconds:.0f} s"
        if self.link.failure:
            self.stats.hang += f", and then {self.link.failure}"
        self.link.abandon()
