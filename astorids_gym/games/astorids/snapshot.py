"""One battle's row to and from plain objects."""

from typing import Any

import msgspec
import numpy as np
from msgspec.structs import astuple

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.core.values import convert
from astorids_gym.games.astorids.bodies import SIDES, Asteroid, Bullet, ByTeam, Ship, StateMessage
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.records import (
    ASTEROID_BYTES,
    ASTEROID_PACKER,
    BOARD_PACKER,
    BOARD_START,
    BULLET_BYTES,
    BULLET_PACKER,
    CONFIG,
    CONFIG_PACKER,
    SHIP_BYTES,
    SHIP_PACKER,
    SHIPS_START,
    asteroid_room,
    blank_row,
)

TEAM_SIZE, DT = (list(CONFIG.names or ()).index(name) for name in ("team_size", "dt"))
_set = msgspec.structs.force_setattr


class Snapshot:
    """The first battle of a batch as Python values. Valid until the battle's next step."""

    def __init__(self, battles: Array) -> None:
        self._bytes = battles.data.cast("B")
        config, board = (
            CONFIG_PACKER.unpack_from(self._bytes),
            BOARD_PACKER.unpack_from(self._bytes, BOARD_START),
        )
        self.time: float = board[0]
        self.tick: int = round(self.time / config[DT])
        self.score, self.points, self.lives, self.reinforcements = (
            board[1:3],
            board[3:5],
            board[5:7],
            board[7:9],
        )
        self._bullet_count, self._asteroid_count, room = board[9:12]
        self._asteroids_start = SHIPS_START + 2 * config[TEAM_SIZE] * SHIP_BYTES
        self._bullets_start = self._asteroids_start + room * ASTEROID_BYTES

    def ships(self) -> list[Ship[Any]]:
        packed = self._bytes[SHIPS_START : self._asteroids_start]
        return [Ship(*values) for values in SHIP_PACKER.iter_unpack(packed)]

    def asteroids(self) -> list[Asteroid]:
        packed = self._bytes[self._asteroids_start :][: self._asteroid_count * ASTEROID_BYTES]
        return [Asteroid(*values) for values in ASTEROID_PACKER.iter_unpack(packed)]

    def bullets(self) -> list[Bullet[Any]]:
        packed = self._bytes[self._bullets_start :][: self._bullet_count * BULLET_BYTES]
        return [Bullet(*values) for values in BULLET_PACKER.iter_unpack(packed)]

    def message(self) -> StateMessage:
        ships, bullets = self.ships(), self.bullets()
        for body in ships + bullets:
            _set(body, "team", SIDES[body.team])
        return StateMessage(
            self.tick,
            self.time,
            ByTeam(*self.score),
            ByTeam(*self.points),
            ByTeam(*self.lives),
            ByTeam(*self.reinforcements),
            ships,
            bullets,
            self.asteroids(),
        )


def restore(message: object, config: Config, seed: int = 0) -> Array:
    """A batch of one from a state's JSON. Raises `UsageError` if it is not a state under this config."""
    try:
        state = convert(message, StateMessage)
    except msgspec.ValidationError as error:
        raise UsageError(f"This is not an Astorids state: {error}.") from None
    ships, asteroids, bullets, team_size = state.ships, state.asteroids, state.bullets, config.team_size
    if [ship.id for ship in ships] != list(range(2 * team_size)):
        raise UsageError(
            f"With team_size {team_size}, a state lists ships 0 to {2 * team_size - 1} in order."
        )

    row, room = blank_row(config, len(asteroids), len(bullets)), asteroid_room(config, len(asteroids))
    teams = (
        astuple(state.score) + astuple(state.points) + astuple(state.lives) + astuple(state.reinforcements)
    )
    BOARD_PACKER.pack_into(
        row, BOARD_START, state.time, *teams, len(bullets), len(asteroids), room, seed % 2**64
    )
    packed = []
    for ship in ships:
        _set(ship, "team", ship.id // team_size)
        packed.append(SHIP_PACKER.pack(*astuple(ship)))
    packed += [ASTEROID_PACKER.pack(*astuple(asteroid)) for asteroid in asteroids]
    packed.append(bytes((room - len(asteroids)) * ASTEROID_BYTES))
    for bullet in bullets:
        if not 0 <= bullet.owner < len(ships):
            raise UsageError(f"A bullet's owner is {bullet.owner}, and there is no such ship.")
        _set(bullet, "team", bullet.owner // team_size)
        packed.append(BULLET_PACKER.pack(*astuple(bullet)))
    bodies = b"".join(packed)
    row[SHIPS_START : SHIPS_START + len(bodies)] = bodies
    return np.ndarray((1, len(row)), np.uint8, row)
