"""A battle in memory: one row of bytes that holds its settings, board, ships, asteroids and bullets.

A batch is a uint8 array with one such row a battle. Rows of any size have the same Numba type, so every
config runs the same compiled code, and copying a battle is copying bytes.
"""

import math
import struct
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array
from astorids_gym.core.jit import inlined
from astorids_gym.core.records import record_type
from astorids_gym.games.astorids.bodies import Asteroid, Bullet, Ship
from astorids_gym.games.astorids.config import Config

Record: TypeAlias = Any  # one element of a record array

MAX_BULLETS = 10_000
CAUSES = ("enemy_bullet", "friendly_bullet", "asteroid", "ram")
ENEMY_BULLET, FRIENDLY_BULLET, ASTEROID_CRASH, RAM = range(len(CAUSES))
EDGES, HALVES = range(2)
TURN, THRUST, FIRE = range(3)


def _mirror(kind: type[msgspec.Struct]) -> tuple[np.dtype[Any], struct.Struct]:
    """A struct's fields as a record type, with the packer that moves values in and out of it."""
    codes: dict[type, str] = {msgspec.inspect.FloatType: "d", msgspec.inspect.BoolType: "?"}
    described: Any = msgspec.inspect.type_info(kind)
    fields = [(field.name, codes.get(type(field.type), "q")) for field in described.fields]
    return record_type(fields), struct.Struct("".join(code for _, code in fields) + "0q")


CONFIG, CONFIG_PACKER = _mirror(Config)
SHIP, SHIP_PACKER = _mirror(Ship)
BULLET, BULLET_PACKER = _mirror(Bullet)
ASTEROID, ASTEROID_PACKER = _mirror(Asteroid)
BOARD = record_type(
    [
        ("time", "d"),
        ("score", "q", 2),
        ("points", "d", 2),
        ("lives", "q", 2),
        ("reinforcements", "q", 2),
        ("bullet_count", "q"),
        ("asteroid_count", "q"),
        ("asteroid_room", "q"),
        ("stream", "Q"),
        ("losses", "q", (2, len(CAUSES))),
    ]
)
BOARD_PACKER = struct.Struct("d2q2d2q2qqqqQ")  # all but the losses
SHIP_EVENTS = record_type(
    [
        (name, "i")
        for name in (
            *("shots", "overheats", "hits_taken", "hits_dealt", "team_hits", "kills", "deaths", "crashes"),
            *("deaths_by_ram", "deaths_by_teammate"),
        )
    ]
)

BOARD_START = CONFIG.itemsize
SHIPS_START = BOARD_START + BOARD.itemsize
SHIP_BYTES, ASTEROID_BYTES, BULLET_BYTES = SHIP.itemsize, ASTEROID.itemsize, BULLET.itemsize


class Battle(NamedTuple):
    """Records over one row. The board says how many of the asteroids and bullets are in use."""

    config: Record
    board: Record
    ships: Array
    asteroids: Array
    bullets: Array


class View(NamedTuple):
    """Astorids hides nothing but its random stream, which no policy reads."""

    battles: Array
    side: int


@inlined
def open_battle(row: Array) -> Battle:
    config = row[:BOARD_START].view(CONFIG)[0]
    board = row[BOARD_START:SHIPS_START].view(BOARD)[0]
    asteroids = SHIPS_START + 2 * config.team_size * SHIP_BYTES
    bullets = asteroids + board.asteroid_room * ASTEROID_BYTES
    end = len(row) - (len(row) - bullets) % BULLET_BYTES
    return Battle(
        config,
        board,
        row[SHIPS_START:asteroids].view(SHIP),
        row[asteroids:bullets].view(ASTEROID),
        row[bullets:end].view(BULLET),
    )


def boards(battles: Array) -> Array:
    """Each battle's board, for Python to read and write."""
    return battles[:, BOARD_START:SHIPS_START].view(BOARD)[:, 0]


def asteroid_room(config: Config, present: int) -> int:
    """An asteroid becomes at most four, and one is added only while there are few."""
    return 4 * max(present, config.asteroid_count, config.min_asteroids)


def blank_row(config: Config, asteroids: int = 0, bullets: int = 0) -> bytearray:
    """A row with only its settings, and room for all that can follow from so many asteroids and bullets."""
    return bytearray(_packed(config)).ljust(
        SHIPS_START
        + 2 * config.team_size * SHIP_BYTES
        + asteroid_room(config, asteroids) * ASTEROID_BYTES
        + (bullets + bullet_room(config)) * BULLET_BYTES,
        b"\0",
    )


@lru_cache(maxsize=64)
def _packed(config: Config) -> bytes:
    # Kernels check no bounds, and a Config that was built by hand has not been checked yet.
    params = Config.from_params(config.params()).params()
    params["spawns"] = HALVES if config.spawns == "halves" else EDGES
    return CONFIG_PACKER.pack(*params.values())


def bullet_room(config: Config) -> int:
    in_flight_from_one_gun = math.ceil(config.bullet_life / max(config.fire_cooldown, config.dt)) + 2
    room = 2 * config.team_size * in_flight_from_one_gun
    if room > MAX_BULLETS:
        raise UsageError(
            f"These settings allow {room:,} bullets at once, and the limit is {MAX_BULLETS:,}. "
            "Lower bullet_life or team_size, or raise fire_cooldown."
        )
    return room
