"""A battle as the frames of its scene."""

import math

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.core.scene import Scene
from astorids_gym.games.astorids import scenery
from astorids_gym.games.astorids.config import Config
from astorids_gym.games.astorids.events import Events
from astorids_gym.games.astorids.geometry import in_zone, normalised
from astorids_gym.games.astorids.records import SHIP_EVENTS, Battle, Record, open_battle
from astorids_gym.games.astorids.rules import total

NO_EVENTS = np.zeros(0, SHIP_EVENTS)


class Artist:
    def scene(self, settings: Config) -> Scene:
        return scenery.scene(settings)

    def draw(self, state: Array, events: Events | None, index: int, frame: Array) -> None:
        _draw(state[index], NO_EVENTS if events is None else events.by_ship[index], frame)


@kernel
def _draw(row: Array, events: Array, frame: Array) -> None:
    battle = open_battle(row)
    config, board, at = battle.config, battle.board, 0
    for team in range(2):
        at = put(frame, at, (total(battle, team),))
        if config.zone:
            at = put(frame, at, (float(board.score[team]), board.points[team]))
        if config.team_lives:
            at = put(frame, at, (float(board.lives[team]),))
    at = pose(frame, at, zone_sprite(battle), 0, config.width / 2, config.height / 2, 0.0, 0)

    for slot in range(board.asteroid_count):
        rock = battle.asteroids[slot]
        name = fingerprint(rock.spin)
        outline = scenery.ROCK + (rock["size"] - 1) * scenery.OUTLINES + name % scenery.OUTLINES
        pose(frame, at + 6 * slot, outline, name, rock.x, rock.y, normalised(rock.angle), 0)
    at += 6 * board.asteroid_room

    for ship in battle.ships:
        sprite = (scenery.SHIP if ship.alive else scenery.WRECK) + ship.team
        moment = fate(events[ship.id]) if len(events) else 0
        at = pose(frame, at, sprite, ship.id, ship.x, ship.y, ship.angle, moment)
        at = put(frame, at, (float(ship.hp * ship.alive), ship.vx, ship.vy, ship.heat, 1.0 * ship.overheated))
        at = put(frame, at, (max(ship.cooldown, 0.0), max(ship.invuln, 0.0), max(ship.respawn, 0.0)))
        at = put(frame, at, (int(ship.thrusting), ship.kills, ship.deaths))

    for bullet in battle.bullets[: board.bullet_count]:
        name, heading = fingerprint(bullet.vx + bullet.vy), math.atan2(bullet.vy, bullet.vx)
        at = pose(frame, at, scenery.BULLET + bullet.team, name, bullet.x, bullet.y, heading, 0)


@compiled
def put(frame: Array, at: int, numbers: tuple[float, ...]) -> int:
    for number in numbers:
        if at < len(frame):  # a kernel checks no bounds of its own
            frame[at] = number
        at += 1
    return at


@compiled
def pose(frame: Array, at: int, sprite: int, name: int, x: float, y: float, angle: float, moment: int) -> int:
    return put(frame, at, (float(sprite), float(name), x, y, angle, float(moment)))


@compiled
def fingerprint(constant: float) -> int:
    """Asteroids and bullets have no ids, but each has a random number that never changes."""
    return int(abs(constant) * 1e6 % 30_011)


@compiled
def zone_sprite(battle: Battle) -> int:
    if not battle.config.zone:
        return 0
    red_lead = 0
    for ship in battle.ships:
        if ship.alive and in_zone(battle.config, ship):
            red_lead += 1 if ship.team else -1
    return scenery.FREE_ZONE if red_lead == 0 else scenery.HELD_ZONE + int(red_lead > 0)


@compiled
def fate(events: Record) -> int:
    if events.deaths_by_ram:
        return scenery.RAMMED
    if events.crashes:
        return scenery.CRASHED
    if events.deaths_by_teammate:
        return scenery.BETRAYED
    if events.deaths:
        return scenery.SHOT_DOWN
    return scenery.HIT if events.hits_taken else 0
