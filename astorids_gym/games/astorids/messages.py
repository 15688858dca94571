"""The JSON that agents are sent, and the checking of what they send back."""

import reprlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.values import NUMBERS, is_finite
from astorids_gym.games.astorids.bodies import MAX_COMMANDS, SIDES, ActionMessage, StateMessage
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.records import View
from astorids_gym.games.astorids.snapshot import Snapshot, restore

FLAGS = {False: 0.0, True: 1.0}  # 0, 1 and NumPy's booleans hash to the same keys


def ship_command(ship_id: int, turn: float = 0.0, thrust: bool = False, fire: bool = False) -> dict[str, Any]:
    """One item of an action's `ships`. `turn` runs from -1 to 1, and positive is clockwise on screen."""
    return {"id": ship_id, "turn": turn, "thrust": thrust, "fire": fire}


class Messages:
    same_for_both_sides = True

    @property
    def types(self) -> dict[str, Any]:
        return {"params": Config, "state": StateMessage, "action": ActionMessage}

    def write_params(self, settings: Config) -> dict[str, Any]:
        return settings.params()

    def read_params(self, params: Mapping[str, Any]) -> Config:
        return Config.from_params(params)

    def write_view(self, view: View) -> StateMessage:
        return Snapshot(view.battles).message()

    def read_view(self, message: object, settings: Config, side: int) -> View:
        return View(restore(message, settings), side)

    def write_action(self, action: Array, side: int) -> dict[str, Any]:
        commands = enumerate(action.tolist(), side * len(action))
        return {
            "ships": [ship_command(i, turn, thrust > 0, fire > 0) for i, (turn, thrust, fire) in commands]
        }

    def read_action(self, message: object, side: int, action: Array) -> list[str]:
        return read_commands(message, side, len(action), action.reshape(-1).data)

    def rare_views(self, message: dict[str, Any], side: int) -> dict[str, dict[str, Any]]:
        def without(team: str) -> dict[str, Any]:
            wreck = {"alive": False, "hp": 0, "invuln": 0.0, "respawn": 1.0, "deaths": 1}
            return message | {"ships": [s | wreck if s["team"] == team else s for s in message["ships"]]}

        return {
            "All its ships dead": without(SIDES[side]),
            "All its enemies dead": without(SIDES[1 - side]),
            "No asteroids": message | {"asteroids": []},
        }


def read_commands(message: object, side: int, team_size: int, values: Any) -> list[str]:
    """Write a team's accepted commands into the flat `values`, and give a reason for each rejection."""
    commands = message.get("ships") if isinstance(message, dict) else None
    if not isinstance(commands, (list, tuple)):
        return [f'an action must be an object with a "ships" list, not {reprlib.repr(message)}']
    if len(commands) > MAX_COMMANDS:
        return [f"an action may hold {MAX_COMMANDS} commands, not {len(commands)}"]
    uncommanded, rejections = _offsets(side, team_size).copy(), []
    for command in commands:
        try:
            ship, turn = command["id"], command.get("turn", 0.0)
            thrust, fire = FLAGS[command.get("thrust", False)], FLAGS[command.get("fire", False)]
            if type(turn) is not float or turn - turn:  # only a finite number less itself is 0
                turn = _finite(turn)
            at = uncommanded.pop(ship if type(ship) is int else _finite(ship))
        except (AttributeError, LookupError, TypeError):
            rejections.append(_reason(command, list(_offsets(side, team_size))))
        else:
            values[at] = -1.0 if turn < -1.0 else 1.0 if turn > 1.0 else turn
            values[at + 1], values[at + 2] = thrust, fire
    return rejections


@cache
def _offsets(side: int, team_size: int) -> dict[float, int]:
    """Where each of a team's ships has its values, by id."""
    return {side * team_size + seat: 3 * seat for seat in range(team_size)}


def _finite(value: Any) -> Any:
    if not is_finite(value):
        raise TypeError
    return value


def _reason(command: object, ids: list[float]) -> str:
    if not isinstance(command, dict) or "id" not in command:
        return f'a command must be an object with an "id", not {reprlib.repr(command)}'
    ship, turn = command["id"], command.get("turn", 0.0)
    if not is_finite(ship) or ship not in ids:
        return f"id {reprlib.repr(ship)} is not one of this team's ships, {ids[0]} to {ids[-1]}"
    if not is_finite(turn):
        return f"the turn of ship {ship} must be a finite number, not {reprlib.repr(turn)}"
    for name in ("thrust", "fire"):
        if not isinstance(flag := command.get(name, False), (*NUMBERS, np.bool_)) or flag not in FLAGS:
            return f"the {name} of ship {ship} must be true or false, not {reprlib.repr(flag)}"
    return f"ship {ship} has more than one command"
