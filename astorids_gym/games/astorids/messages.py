"""The JSON that agents are sent, and the checking of what they send back."""

import math
import reprlib
from collections.abc import Mapping
from numbers import Real
from typing import Any

from astorids_gym.core.game import Array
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
    first = side * team_size
    ids, commanded, rejections = range(first, first + team_size), set(), []
    for command in commands:
        try:
            ship, turn = command["id"], command.get("turn", 0.0)
            thrust, fire = FLAGS[command.get("thrust", False)], FLAGS[command.get("fire", False)]
        except (AttributeError, LookupError, TypeError):
            rejections.append(_malformed(command))
            continue
        if (type(ship) is not int and not _is_number(ship)) or ship not in ids:
            rejections.append(
                f"id {reprlib.repr(ship)} is not one of this team's ships, {first} to {ids[-1]}"
            )
        elif ship in commanded:
            rejections.append(f"ship {ship} has more than one command")
        elif (type(turn) is not float and not _is_number(turn)) or not -math.inf < turn < math.inf:
            rejections.append(f"the turn of ship {ship} must be a finite number, not {reprlib.repr(turn)}")
        else:
            commanded.add(ship)
            at = 3 * (int(ship) - first)
            values[at] = -1.0 if turn < -1.0 else 1.0 if turn > 1.0 else turn
            values[at + 1], values[at + 2] = thrust, fire
    return rejections


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _malformed(command: object) -> str:
    if isinstance(command, dict) and "id" in command:
        return f"thrust and fire must be true or false in {reprlib.repr(command)}"
    return f'a command must be an object with an "id", not {reprlib.repr(command)}'
