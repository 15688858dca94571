"""What one ship sees. Vectors are (ahead, right) of its own nose, so both sides see the same kind of world.

The clock is left out, which makes the end of time a true truncation for a learner.
"""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.core.jit import compiled, kernel
from astorids_gym.core.learning import OBSERVATION_LIMIT
from astorids_gym.core.records import record_type
from astorids_gym.games.astorids.bots import team_size
from astorids_gym.games.astorids.bots.piloting import NOBODY, gun_range, to_zone
from astorids_gym.games.astorids.bots.sights import closest_pass, passing, shot_at
from astorids_gym.games.astorids.geometry import clip, in_zone, length, offset
from astorids_gym.games.astorids.learning.controls import way_home
from astorids_gym.games.astorids.learning.ranking import RANKED, clear, rank, rank_targets
from astorids_gym.games.astorids.records import Battle, Record, View, open_battle
from astorids_gym.games.astorids.rules import total


def floats(names: str) -> Any:
    return record_type([(name, "f") for name in names.split()])


PLACE = "present ahead right nearness speed_ahead speed_right "
ENEMY = floats(PLACE + "aim fine_aim on_target reach its_aim its_on_target hp gun_wait protection")
ALLY = floats(PLACE + "hp in_line_of_fire")
ASTEROID = floats(PLACE + "radius danger")
BULLET = floats("present urgency danger miss_ahead miss_right course_ahead course_right")
OWN = floats(
    "alive respawn hp gun_wait heat protection speed_ahead speed_right speed "
    "zone_ahead zone_right zone_distance zone_depth homing_ahead homing_right half_ahead half_right "
    "zone_lead ship_lead score_lead lives enemy_lives flight zone_radius gun_range asteroid_count"
)
ENTITIES = ((4, len(ENEMY)), (4, len(ALLY)), (3, len(BULLET)), (2, len(ASTEROID)))
ENEMY_START, ALLY_START, BULLET_START, ASTEROID_START, SIZE = accumulate(
    (slots * values for slots, values in ENTITIES), initial=len(OWN)
)

LIMIT = np.float32(OBSERVATION_LIMIT)
SPEED = 150.0
BULLET_MARGIN = 70.0  # a bullet that will pass farther off than this is not seen
Nose = tuple[float, float]


def observe(view: View) -> Array:
    seen = np.zeros((len(view.battles), team_size(view.battles), SIZE), np.float32)
    _observe(view.battles, view.side, seen, np.empty(4, RANKED))
    return seen


@kernel
def _observe(battles: Array, team: int, seen: Array, ranking: Array) -> None:
    for index in range(len(battles)):
        battle = open_battle(battles[index])
        zone_lead, ship_lead = head_counts(battle, team)
        for seat in range(seen.shape[1]):
            ship, row = battle.ships[team * seen.shape[1] + seat], seen[index, seat]
            own = row[:ENEMY_START].view(OWN)[0]
            own.zone_lead, own.ship_lead = zone_lead / 1.5, ship_lead / 2
            see_match(battle, team, own)
            if ship.alive:
                nose = math.cos(ship.angle), math.sin(ship.angle)
                see_self(battle.config, ship, nose, own)
                see_enemies(battle, ship, nose, row[ENEMY_START:ALLY_START].view(ENEMY), ranking)
                see_allies(battle, ship, nose, row[ALLY_START:BULLET_START].view(ALLY), ranking)
                see_bullets(battle, ship, nose, row[BULLET_START:ASTEROID_START].view(BULLET), ranking)
                see_asteroids(battle, ship, nose, row[ASTEROID_START:].view(ASTEROID), ranking)
            else:
                own.respawn = max(ship.respawn, 0.0) / 2
            for value in range(len(row)):
                row[value] = max(-LIMIT, min(LIMIT, row[value]))


@compiled
def head_counts(battle: Battle, team: int) -> tuple[int, int]:
    """By how many ships a team leads inside the zone, and in all."""
    in_the_zone, in_all = 0, 0
    for ship in battle.ships:
        sign = ship.alive * (1 if ship.team == team else -1)
        in_the_zone += sign * (battle.config.zone and in_zone(battle.config, ship))
        in_all += sign
    return in_the_zone, in_all


@compiled
def see_match(battle: Battle, team: int, own: Record) -> None:
    config, lives = battle.config, battle.board.lives
    own.score_lead = clip((total(battle, team) - total(battle, 1 - team)) / 15, 1.0)
    own.lives = min(lives[team], 30) / 30 if config.team_lives else 1.0
    own.enemy_lives = min(lives[1 - team], 30) / 30 if config.team_lives else 1.0
    own.flight = 1.0 if config.flight else -1.0
    own.zone_radius = config.zone * config.zone_radius / 60 - 2
    own.gun_range = gun_range(config) / 96 - 4
    own.asteroid_count = config.asteroid_count / 10


@compiled
def see_self(config: Record, ship: Record, nose: Nose, own: Record) -> None:
    own.alive, own.heat = 1.0, 2 * ship.heat
    own.hp, own.gun_wait, own.protection = health(config, ship), gun_wait(config, ship), max(ship.invuln, 0.0)
    own.speed_ahead, own.speed_right = turned(nose, ship.vx, ship.vy, 1.5 / SPEED)
    own.speed = length(ship.vx, ship.vy) / SPEED
    dx, dy = to_zone(config, ship)
    apart = length(dx, dy)
    own.zone_ahead, own.zone_right = turned(nose, dx, dy, 2 / (apart + 80))
    own.zone_distance = apart / 250
    own.zone_depth = clip((config.zone_radius - apart) / 30, 1.0)
    dx, dy = way_home(config, ship)
    own.homing_ahead, own.homing_right = turned(nose, dx, dy, 2 / (length(dx, dy) + 80))
    own.half_ahead, own.half_right = turned(nose, 2.0 * ship.team - 1, 0.0, 0.5)


@compiled
def see_enemies(battle: Battle, ship: Record, nose: Nose, slots: Array, ranking: Array) -> None:
    config = battle.config
    rank_targets(battle, ship, nose[0], nose[1], ranking[: len(slots)])
    for at, slot in enumerate(slots):
        if ranking[at].index != NOBODY:
            enemy = battle.ships[ranking[at].index]
            dx, dy, vx, vy = see_place(config, ship, nose, enemy, 0.0, slot)
            ours = shot_at(config, ship.angle, dx, dy, vx, vy)
            theirs = shot_at(config, enemy.angle, -dx, -dy, -vx, -vy)
            slot.aim, slot.fine_aim = clip(ours.error, 1.5), clip(8 * ours.error, 1.0)
            slot.reach = clip(4 * (1 - ours.time / config.bullet_life), 1.0)
            slot.on_target = (1 + slot.reach) * closeness(ours.miss, 1.5 * config.ship_r)
            slot.its_aim = clip(theirs.error, 1.0)
            slot.its_on_target = (1 + slot.reach) * closeness(theirs.miss, 6 * config.ship_r)
            slot.hp, slot.gun_wait = health(config, enemy), gun_wait(config, enemy)
            slot.protection = min(max(2 * (enemy.invuln - ours.time), 0.0), 1.5)


@compiled
def see_allies(battle: Battle, ship: Record, nose: Nose, slots: Array, ranking: Array) -> None:
    config = battle.config
    clear(ranking)
    for ally in battle.ships[ship.team * config.team_size :][: config.team_size]:
        if ally.alive and ally.id != ship.id:
            dx, dy = offset(config, ship, ally)
            rank(ranking, dx * dx + dy * dy, ally.id)
    for at, slot in enumerate(slots):
        if ranking[at].index != NOBODY:
            ally = battle.ships[ranking[at].index]
            dx, dy, vx, vy = see_place(config, ship, nose, ally, 0.0, slot)
            vx, vy = vx - config.bullet_speed * nose[0], vy - config.bullet_speed * nose[1]
            _, miss_x, miss_y = closest_pass(dx, dy, vx, vy, config.bullet_life)
            slot.hp = health(config, ally)
            slot.in_line_of_fire = 2 * closeness(length(miss_x, miss_y), 2 * config.ship_r)


@compiled
def see_bullets(battle: Battle, ship: Record, nose: Nose, slots: Array, ranking: Array) -> None:
    config = battle.config
    clear(ranking)
    for index, bullet in enumerate(battle.bullets[: battle.board.bullet_count]):
        if bullet.owner != ship.id and (config.friendly_fire or bullet.team != ship.team):
            time, miss_x, miss_y = passing(config, ship, bullet, bullet.life)
            miss = length(miss_x, miss_y)
            if time > max(ship.invuln, 0.0) and miss < BULLET_MARGIN:
                rank(ranking, miss + 40 * time, index)
    for at, slot in enumerate(slots):
        if ranking[at].index != NOBODY:
            bullet = battle.bullets[ranking[at].index]
            time, miss_x, miss_y = passing(config, ship, bullet, bullet.life)
            miss = length(miss_x, miss_y)
            slot.present, slot.urgency = 1.0, 2 * closeness(time, 0.3)
            slot.danger = 2 * closeness(miss, 1.5 * config.ship_r)
            slot.miss_ahead, slot.miss_right = turned(nose, miss_x, miss_y, 2 / (miss + config.ship_r))
            slot.course_ahead, slot.course_right = turned(
                nose, bullet.vx - ship.vx, bullet.vy - ship.vy, 1 / config.bullet_speed
            )


@compiled
def see_asteroids(battle: Battle, ship: Record, nose: Nose, slots: Array, ranking: Array) -> None:
    config = battle.config
    clear(ranking)
    for index, rock in enumerate(battle.asteroids[: battle.board.asteroid_count]):
        dx, dy = offset(config, ship, rock)  # taken from a little way along the ship's course
        rank(ranking[: len(slots)], length(dx - 0.4 * ship.vx, dy - 0.4 * ship.vy) - rock.r, index)
    for at, slot in enumerate(slots):
        if ranking[at].index != NOBODY:
            rock = battle.asteroids[ranking[at].index]
            dx, dy, vx, vy = see_place(config, ship, nose, rock, rock.r, slot)
            time, miss_x, miss_y = closest_pass(dx, dy, vx, vy, 1.5)
            clearance = max(length(miss_x, miss_y) - rock.r, 0.0)
            slot.radius = rock.r / 48
            slot.danger = 3 * closeness(clearance, 2 * config.ship_r) * closeness(time, 1.0)


@compiled
def see_place(
    config: Record, ship: Record, nose: Nose, body: Record, radius: float, slot: Record
) -> tuple[float, float, float, float]:
    """Fill the values that every solid thing has, and give its offset and relative velocity."""
    dx, dy = offset(config, ship, body)
    vx, vy, apart = body.vx - ship.vx, body.vy - ship.vy, length(dx, dy)
    slot.present, slot.nearness = 1.0, 2 * closeness(max(apart - radius, 0.0), 170.0)
    weight = 0.5 + 0.5 * slot.nearness  # what is far off should weigh less
    slot.ahead, slot.right = turned(nose, dx, dy, weight / (apart + 1e-9))
    slot.speed_ahead, slot.speed_right = turned(nose, vx, vy, weight / SPEED)
    return dx, dy, vx, vy


@compiled
def turned(nose: Nose, x: float, y: float, scale: float) -> tuple[float, float]:
    return scale * (x * nose[0] + y * nose[1]), scale * (y * nose[0] - x * nose[1])


@compiled
def closeness(amount: float, half_at: float) -> float:
    """1 at nothing, falling smoothly to 0."""
    return half_at * half_at / (half_at * half_at + amount * amount)


@compiled
def health(config: Record, ship: Record) -> float:
    return 2 * ship.hp / config.ship_hp - 1


@compiled
def gun_wait(config: Record, ship: Record) -> float:
    """Rises with the time until the ship can fire, and is 0 when it can."""
    locked = (ship.heat - config.heat_resume) / max(config.heat_cooling, 1e-6) if ship.overheated else 0.0
    seconds = max(ship.cooldown, locked, 0.0)
    return 2 * seconds / (seconds + 0.4)
