"""The rules of a battle. Order matters throughout: each change is seen by all that follows it.

`commands` has (turn, thrust, fire) by team and seat, and `events` a record for each ship to count in.
"""

import math

import numpy as np

from astorids_gym.core.game import DRAW, Array
from astorids_gym.core.jit import compiled
from astorids_gym.games.astorids.flight import Air, air_of, fly
from astorids_gym.games.astorids.geometry import clip, in_zone, length, move, offset, within
from astorids_gym.games.astorids.records import (
    ASTEROID_CRASH,
    ENEMY_BULLET,
    FIRE,
    FRIENDLY_BULLET,
    RAM,
    THRUST,
    TURN,
    Battle,
    Record,
)
from astorids_gym.games.astorids.spawning import break_asteroid, respawn, top_up_asteroids

SHIP_CONTACT = 1.6  # in ship radii
ASTEROID_CONTACT = 0.7
BOUNCE_SPEED = 120.0
EPSILON = 1e-9
NOTHING = -1


@compiled
def play_step(battle: Battle, commands: Array, events: Array, zone_points: Array) -> None:
    if is_over(battle):
        return
    air = air_of(battle.config)
    for _ in range(battle.config.frame_skip):
        command_ships(battle, commands, events, air)
        collide_ships(battle, events)
        move_bullets(battle, events)
        move_asteroids(battle, events)
        score_zone(battle, zone_points)
        battle.board.time += battle.config.dt


@compiled
def command_ships(battle: Battle, commands: Array, events: Array, air: Air) -> None:
    config = battle.config
    for ship in battle.ships:
        if not ship.alive:
            await_respawn(battle, ship)
            continue
        ship.cooldown -= config.dt
        ship.invuln -= config.dt
        if config.heat:
            ship.heat = max(0.0, ship.heat - config.heat_cooling * config.dt)
            ship.overheated = ship.overheated and ship.heat > config.heat_resume
        command = commands[ship.team, ship.id - ship.team * config.team_size]
        turn = command[TURN]
        obeyed = math.isfinite(turn)
        thrust, fire = obeyed & (command[THRUST] > 0), obeyed & (command[FIRE] > 0)
        fly(config, ship, clip(turn, 1.0) if obeyed else 0.0, thrust, air)
        if ship.cooldown <= 0 and not ship.overheated and fire:
            shoot(battle, ship, events[ship.id])


@compiled
def await_respawn(battle: Battle, ship: Record) -> None:
    limited, lives = battle.config.team_lives > 0, battle.board.lives
    ship.respawn -= battle.config.dt
    if ship.respawn <= 0 and (not limited or lives[ship.team] > 0):
        if limited:
            lives[ship.team] -= 1
        respawn(battle, ship)


@compiled
def shoot(battle: Battle, ship: Record, events: Record) -> None:
    config = battle.config
    events.shots += 1
    ship.cooldown = config.fire_cooldown
    if config.heat:
        ship.heat += config.heat_per_shot
        if ship.heat >= 1:
            ship.overheated = True
            events.overheats += 1
    bullet = battle.bullets[battle.board.bullet_count]
    battle.board.bullet_count += 1
    nose_x, nose_y = math.cos(ship.angle), math.sin(ship.angle)
    bullet.x, bullet.y = ship.x + config.ship_r * nose_x, ship.y + config.ship_r * nose_y
    bullet.vx, bullet.vy = ship.vx + config.bullet_speed * nose_x, ship.vy + config.bullet_speed * nose_y
    bullet.life, bullet.team, bullet.owner = config.bullet_life, ship.team, ship.id


@compiled
def collide_ships(battle: Battle, events: Array) -> None:
    config, ships = battle.config, battle.ships
    contact = SHIP_CONTACT * config.ship_r
    for a in ships:
        if not a.alive:  # checked once, so a ship that dies in a ram finishes its turn
            continue
        for later in range(a.id + 1, len(ships)):
            b = ships[later]
            if b.alive and within(config, a, b, contact):
                closing_speed = bounce_apart(config, a, b, contact)
                if a.team != b.team and closing_speed > config.ram_speed:
                    hit(battle, a, b, RAM, events)
                    hit(battle, b, a, RAM, events)


@compiled
def bounce_apart(config: Record, a: Record, b: Record, contact: float) -> float:
    """Part two touching ships elastically, and give the speed at which they were closing."""
    dx, dy = offset(config, a, b)
    apart = length(dx, dy)
    if apart == 0:
        return 0.0
    nx, ny, push = dx / apart, dy / apart, (contact - apart) / 2
    move(config, a, -nx * push, -ny * push)
    move(config, b, nx * push, ny * push)
    closing = (a.vx - b.vx) * nx + (a.vy - b.vy) * ny
    if closing > 0:
        a.vx, a.vy = a.vx - closing * nx, a.vy - closing * ny
        b.vx, b.vy = b.vx + closing * nx, b.vy + closing * ny
    return closing


@compiled
def move_bullets(battle: Battle, events: Array) -> None:
    config, kept = battle.config, 0
    for index in range(battle.board.bullet_count):
        bullet = battle.bullets[index]
        move(config, bullet, bullet.vx * config.dt, bullet.vy * config.dt)
        bullet.life -= config.dt
        if (
            bullet.life > 0
            and not strike_ship(battle, bullet, events)
            and not strike_asteroid(battle, bullet)
        ):
            battle.bullets[kept] = bullet
            kept += 1
    battle.board.bullet_count = kept


@compiled
def strike_ship(battle: Battle, bullet: Record, events: Array) -> bool:
    config = battle.config
    for ship in battle.ships:
        if ship.alive and within(config, bullet, ship, config.ship_r) and ship.id != bullet.owner:
            friendly = ship.team == bullet.team
            if config.friendly_fire or not friendly:
                hit(
                    battle,
                    ship,
                    battle.ships[bullet.owner],
                    FRIENDLY_BULLET if friendly else ENEMY_BULLET,
                    events,
                )
                return True
    return False


@compiled
def strike_asteroid(battle: Battle, bullet: Record) -> bool:
    index = touched_asteroid(battle, bullet, 0.0)
    if index == NOTHING:
        return False
    battle.asteroids[index].hp -= 1
    if battle.asteroids[index].hp <= 0:
        break_asteroid(battle, index)
    return True


@compiled
def touched_asteroid(battle: Battle, body: Record, reach: float) -> int:
    """The index of the newest asteroid that a body touches."""
    for index in range(battle.board.asteroid_count - 1, -1, -1):
        rock = battle.asteroids[index]
        if within(battle.config, body, rock, rock.r + reach):
            return index
    return NOTHING


@compiled
def move_asteroids(battle: Battle, events: Array) -> None:
    config = battle.config
    for index in range(battle.board.asteroid_count):
        rock = battle.asteroids[index]
        move(config, rock, rock.vx * config.dt, rock.vy * config.dt)
        rock.angle += rock.spin * config.dt
    for ship in battle.ships:
        index = touched_asteroid(battle, ship, ASTEROID_CONTACT * config.ship_r) if ship.alive else NOTHING
        if index == NOTHING:
            continue
        if ship.invuln <= 0:
            destroy(battle, ship, ASTEROID_CRASH, events[ship.id])
            break_asteroid(battle, index)
        else:
            dx, dy = offset(config, battle.asteroids[index], ship)
            apart = length(dx, dy) or 1.0
            ship.vx, ship.vy = BOUNCE_SPEED * dx / apart, BOUNCE_SPEED * dy / apart
    top_up_asteroids(battle)


@compiled
def hit(battle: Battle, victim: Record, attacker: Record, cause: int, events: Array) -> None:
    if not victim.alive or victim.invuln > 0:
        return
    victim.hp -= 1
    events[victim.id].hits_taken += 1
    if cause == FRIENDLY_BULLET:
        events[attacker.id].team_hits += 1
    else:
        events[attacker.id].hits_dealt += 1
    if victim.hp <= 0:
        destroy(battle, victim, cause, events[victim.id])
        if cause != FRIENDLY_BULLET:
            battle.board.score[attacker.team] += 1
            attacker.kills += 1
            events[attacker.id].kills += 1


@compiled
def destroy(battle: Battle, ship: Record, cause: int, events: Record) -> None:
    ship.alive, ship.respawn = False, battle.config.respawn_time
    ship.deaths += 1
    battle.board.losses[ship.team, cause] += 1
    events.deaths += 1
    events.crashes += cause in (ASTEROID_CRASH, RAM)
    events.deaths_by_ram += cause == RAM
    events.deaths_by_teammate += cause == FRIENDLY_BULLET


@compiled
def score_zone(battle: Battle, zone_points: Array) -> None:
    config, board = battle.config, battle.board
    red_lead = 0
    for ship in battle.ships:
        if config.zone and ship.alive and in_zone(config, ship):
            red_lead += 1 if ship.team else -1
    if red_lead == 0:
        return
    team = int(red_lead > 0)
    board.points[team] += config.zone_rate * config.dt
    zone_points[team] += config.zone_rate * config.dt
    if config.zone_reinforce_every and config.team_lives:
        earned = int(board.points[team] // config.zone_reinforce_every)
        if earned > board.reinforcements[team]:
            board.lives[team] += earned - board.reinforcements[team]
            board.reinforcements[team] = earned


@compiled
def is_eliminated(battle: Battle, team: int) -> bool:
    if battle.config.team_lives == 0 or battle.board.lives[team] > 0:
        return False
    survivors = 0
    for ship in battle.ships:
        survivors += ship.alive and ship.team == team
    return survivors == 0


@compiled
def is_over(battle: Battle) -> bool:
    config, time = battle.config, battle.board.time
    step_seconds = config.dt * config.frame_skip
    step_cap = np.rint(config.battle_seconds / step_seconds)
    out_of_time = time >= config.battle_seconds - EPSILON or time > (step_cap - 0.001) * step_seconds
    return out_of_time or is_eliminated(battle, 0) or is_eliminated(battle, 1)


@compiled
def total(battle: Battle, team: int) -> float:
    return battle.board.score[team] + battle.board.points[team]


@compiled
def leader(battle: Battle) -> int:
    """The team that wins if the battle ends now. Surviving alone beats any total."""
    if is_eliminated(battle, 0) != is_eliminated(battle, 1):
        return int(is_eliminated(battle, 0))
    red_lead = total(battle, 1) - total(battle, 0)
    return DRAW if abs(red_lead) < EPSILON else int(red_lead > 0)
