"""Where ships and asteroids come from. All the chance in a battle is here."""

import math

from astorids_gym.core.jit import compiled
from astorids_gym.core.stream import chance, scramble, uniform
from astorids_gym.games.astorids.geometry import distance, wrap
from astorids_gym.games.astorids.records import HALVES, Battle, Record

RESPAWN_CANDIDATES = 8
RADIUS_PER_SIZE = 16.0


@compiled
def begin(battle: Battle) -> None:
    """Set up a blank battle whose stream holds its seed."""
    config, board = battle.config, battle.board
    board.stream = scramble(board.stream)
    board.lives[0] = board.lives[1] = config.team_lives
    for index, ship in enumerate(battle.ships):
        ship.id, ship.team = index, index // config.team_size
        place(battle, ship)
        launch(battle, ship)
    for _ in range(config.asteroid_count if config.asteroids else 0):
        if config.spawns == HALVES:
            across = uniform(board, -0.1, 0.1) + (0.5 if chance(board, 0.5) else 0.0)
        else:
            across = uniform(board, 0.3, 0.7)
        x, y = wrap(across * config.width, config.width), uniform(board, 0.0, config.height)
        add_asteroid(battle, x, y, 3 if chance(board, 0.5) else 2)


@compiled
def respawn(battle: Battle, ship: Record) -> None:
    """Bring a ship back, under "halves" at the candidate point farthest from the enemy."""
    best_room, best_x, best_y = -1.0, 0.0, 0.0
    for _ in range(RESPAWN_CANDIDATES if battle.config.spawns == HALVES else 1):
        place(battle, ship)
        room = math.inf
        for other in battle.ships:
            if other.alive and other.team != ship.team:
                room = min(room, distance(battle.config, ship, other))
        if room > best_room:
            best_room, best_x, best_y = room, ship.x, ship.y
    ship.x, ship.y = best_x, best_y
    launch(battle, ship)


@compiled
def place(battle: Battle, ship: Record) -> None:
    config, board = battle.config, battle.board
    inset = uniform(board, 0.15, 0.35) if config.spawns == HALVES else uniform(board, 0.05, 0.20)
    ship.x = config.width * (1 - inset if ship.team else inset)
    ship.y = config.height * uniform(board, 0.15, 0.85)


@compiled
def launch(battle: Battle, ship: Record) -> None:
    config = battle.config
    ship.alive, ship.hp, ship.invuln = True, config.ship_hp, config.spawn_invuln
    ship.vx, ship.vy, ship.angle, ship.thrusting = 0.0, 0.0, math.pi * ship.team, False
    ship.cooldown, ship.heat, ship.overheated = uniform(battle.board, 0.0, config.fire_cooldown), 0.0, False


@compiled
def add_asteroid(battle: Battle, x: float, y: float, size: int) -> None:
    board = battle.board
    rock = battle.asteroids[board.asteroid_count]
    board.asteroid_count += 1
    speed, heading = uniform(board, 20.0, 60.0) / size, uniform(board, 0.0, math.tau)
    rock.x, rock.y, rock.vx, rock.vy = x, y, speed * math.cos(heading), speed * math.sin(heading)
    rock["size"], rock.r, rock.hp = size, RADIUS_PER_SIZE * size, size  # NumPy has its own `.size`
    rock.angle, rock.spin = uniform(board, 0.0, math.tau), uniform(board, -0.8, 0.8)


@compiled
def break_asteroid(battle: Battle, index: int) -> None:
    rocks, board = battle.asteroids, battle.board
    x, y, size = rocks[index].x, rocks[index].y, rocks[index]["size"]
    board.asteroid_count -= 1
    for later in range(index, board.asteroid_count):
        rocks[later] = rocks[later + 1]
    for _ in range(2 if size > 1 else 0):
        add_asteroid(battle, x, y, size - 1)


@compiled
def top_up_asteroids(battle: Battle) -> None:
    config, board = battle.config, battle.board
    if config.asteroids and board.asteroid_count < config.min_asteroids:
        along = uniform(board, 0.0, 1.0)
        x, y = (0.0, along * config.height) if chance(board, 0.5) else (along * config.width, 0.0)
        add_asteroid(battle, x, y, 3)
