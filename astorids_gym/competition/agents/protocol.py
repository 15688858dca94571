"""The wire protocol, without any I/O. One JSON request gets one JSON reply, in order."""

import json
import sys
import traceback
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from astorids_gym.competition.text import one_line
from astorids_gym.core.agent import Agent
from astorids_gym.core.values import plain_value

MAX_MESSAGE_BYTES = 4 * 2**20
NO_TEXT = "an error with no text"
METHODS = {
    "getAgentType": "get_agent_type",
    "prepareToPlayAs": "prepare_to_play_as",
    "getAction": "get_action",
    "processGameOver": "process_game_over",
}


class Request(msgspec.Struct, rename="camel"):
    request_type: str
    target: str | None = "agent"
    class_name: str | None = None
    method: str | None = ""
    object_id: Any = None
    args: Any = []


class _Received(Request):
    args: list[msgspec.Raw] | None = []  # read once the agent is known


class Reply(NamedTuple):
    result: Any = None
    error: str | None = None


encode = msgspec.json.Encoder(enc_hook=plain_value).encode
_decode_request = msgspec.json.Decoder(_Received).decode


def _read_json(message: bytes) -> Any:
    try:
        return msgspec.json.decode(message)
    except ValueError:  # the slower parser reads NaN, which then costs only its own command
        return json.loads(message)


def read_reply(message: bytes) -> Reply:
    """An untrusted reply. Anything but a well-formed "ok" is an error with a text."""
    try:
        reply = _read_json(message)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict) or "status" not in reply:
        start = message[:80].decode(errors="replace")
        return Reply(error=one_line(f'the reply is not a JSON object with a "status": {start}'))
    if reply["status"] == "ok":
        return Reply(reply.get("result"))
    text = reply.get("error")
    return Reply(error=(isinstance(text, str) and one_line(text)) or NO_TEXT)


class BadRequest(Exception):
    """The client's mistake, not the agent's."""


class Session:
    """The serving end of one connection, which owns the agents made through it."""

    def __init__(self, new_agent: Callable[[], Agent]) -> None:
        self._new_agent = new_agent
        self._agents: dict[str, Agent] = {}
        self._shown_traceback = False

    def answer(self, message: bytes) -> bytes:
        try:
            return encode({"status": "ok", "result": self._perform(message), "error": None})
        except BadRequest as error:
            text = str(error)
        except (Exception, SystemExit) as error:
            if type(error).__name__ == "BdbQuit":  # the user quit the debugger
                raise KeyboardInterrupt from None
            self._show_first_traceback(error)
            text = f"{type(error).__name__}: {error}"
        return encode({"status": "error", "result": None, "error": one_line(text)})

    def _perform(self, message: bytes) -> Any:
        try:
            request = _decode_request(message)
        except (ValueError, RecursionError) as error:
            raise BadRequest(f"Not a request: {error}") from None
        key = str(request.object_id)
        match request.request_type:
            case "invoke":
                if key not in self._agents:
                    raise BadRequest(f"No such agent: {key}")
                return _invoke(self._agents[key], request.method or "", request.args or [])
            case "init":
                key = str(uuid.uuid4())
                self._agents[key] = self._new_agent()
                return {"objectId": key}
            case "end":
                return {
                    "message": "No such agent" if self._agents.pop(key, None) is None else "Agent removed"
                }
        raise BadRequest(f"Unknown requestType: {request.request_type}")

    def _show_first_traceback(self, error: BaseException) -> None:
        if not self._shown_traceback:
            self._shown_traceback = True
            frames = error.__traceback__
            while frames and frames.tb_frame.f_code.co_filename == __file__:
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames, file=sys.stderr)


def _invoke(agent: Agent, method: str, encoded: list[msgspec.Raw]) -> Any:
    name = METHODS.get(method, method)
    if name not in METHODS.values():
        raise BadRequest(f"Unknown method: {method}. The methods are {', '.join(METHODS)}.")
    try:
        kind = agent.state_type if name == "get_action" else Any
        args: list[Any] = [msgspec.json.decode(argument, type=kind) for argument in encoded]
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"Not an argument of {method}: {error}") from None
    for argument in args:
        if isinstance(argument, dict):
            argument.pop("type", None)  # the class name that Kotlin clients add
    if name == "prepare_to_play_as":
        agent.take_side(*args[:2])
        agent.prepare_to_play_as(*args)
        return agent.get_agent_type()
    result = getattr(agent, name)(*args)
    return None if name == "process_game_over" else result
