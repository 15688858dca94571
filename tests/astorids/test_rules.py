"""The rules, on staged battles through the forward model."""

import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from astorids_gym import Config, Simulation
from astorids_gym.competition import ship_command

DT = 1 / 60


def stage(ships=(), bullets=(), asteroids=(), seed=0, state=(), top_up=0, **settings):
    """One tick a step. Ships that are not placed sit unprotected and idle along the top edge."""
    config = Config.competitive(**{"frame_skip": 1, "min_asteroids": top_up} | settings)
    message = Simulation(config).state() | dict(state)
    for ship in message["ships"]:
        ship |= {"x": 100.0 + 100 * ship["id"], "y": 20.0, "invuln": 0.0, "cooldown": 0.0, "angle": 0.0}
        ship |= dict(ships).get(ship["id"], {})
    still = {"vx": 0.0, "vy": 0.0}
    message["bullets"] = [still | {"life": 0.5, "team": "blue"} | bullet for bullet in bullets]
    message["asteroids"] = [
        still | {"r": 16.0 * rock["size"], "hp": rock["size"], "angle": 0.0, "spin": 0.0} | rock
        for rock in asteroids
    ]
    return Simulation.from_state(message, config, seed)


def command(ship=0, **controls):
    return {"blue": {"ships": [ship_command(ship, **controls)]}}


def ticks_until(sim, happened, actions={}):  # noqa: B006
    return next(tick for tick in range(1, 4000) if sim.step(actions) and happened(sim))


def wreck(respawn=0.0):
    return {"alive": False, "respawn": respawn}


def test_thrust_drag_and_the_wrapping_edge():
    sim = stage({0: {"x": 1279.0, "y": 600.0, "vx": 120.0}})
    sim.step(command(thrust=True))
    speed = (120 + 220 * DT) * math.exp(-0.35 * DT)
    assert (sim.ships[0].vx, sim.ships[0].x) == pytest.approx((speed, speed * DT - 1))


def test_flight_turns_fastest_at_the_corner_speed():
    def turned(speed):
        sim = stage({0: {"vx": speed}}, flight=True, turn_rate=3.0)
        sim.step(command(turn=1.0))
        return sim.ships[0].angle / (3.0 * DT)

    assert [turned(speed) for speed in (0.0, 150.0, 260.0)] == pytest.approx([0.4, 1.0, 0.55])


def test_a_held_trigger_locks_the_gun_on_the_seventh_shot():
    sim = stage({0: {"y": 600.0}})
    fired = [tick for tick in range(1, 260) if sim.step(command(fire=True)).shots[0]]
    assert fired == [1, 21, 41, 61, 81, 101, 121, 216, 236, 256]
    assert sim.ships[0].overheated


@pytest.mark.parametrize(("life", "moves"), [(0.7, 42), (0.8, 48), (0.9, 54), (1.3, 78)])
def test_a_bullet_lives_a_whole_number_of_ticks(life, moves):
    sim = stage({0: {"y": 600.0}}, bullet_life=life)
    sim.step(command(fire=True))
    assert 1 + ticks_until(sim, lambda sim: not sim.bullets) == moves


def test_a_kill_scores_and_a_teammates_bullet_does_not():
    shots = [{"x": 600.0, "y": 20.0, "owner": 0}, {"x": 200.0, "y": 20.0, "owner": 0}]
    sim = stage({1: {"hp": 1}, 5: {"hp": 1}}, shots)
    events = sim.step({})
    assert sim.score == (1, 0)
    assert (events.kills[0], events.hits_dealt[0], events.team_hits[0]) == (1, 1, 1)
    assert (events.deaths[1], events.deaths[5], events.deaths_by_teammate[1]) == (1, 1, 1)


def test_a_ram_can_kill_both_ships_and_score_for_both():
    sim = stage({0: {"x": 300.0, "y": 600.0, "vx": 200.0, "hp": 1}, 5: {"x": 315.0, "y": 600.0, "hp": 1}})
    events = sim.step({})
    assert sim.score == (1, 1)
    assert events.crashes.sum() == events.deaths_by_ram.sum() == 2


def test_a_respawn_comes_on_the_241st_tick_and_spends_a_life():
    sim = stage({0: wreck(4.0) | {"hp": 0, "heat": 0.9, "kills": 2, "deaths": 3, "vx": 50.0}})
    assert ticks_until(sim, lambda sim: sim.ships[0].alive) == 241
    ship = sim.ships[0]
    assert (ship.hp, ship.heat, ship.vx, ship.invuln, ship.kills, ship.deaths) == (3, 0, 0, 2, 2, 3)
    assert 0 <= ship.cooldown < 0.32
    assert sim.lives == (19, 20)
    assert ticks_until(sim, lambda sim: sim.ships[0].invuln <= 0) == 121


@pytest.mark.parametrize(("spawns", "low", "high"), [("halves", 0.65, 0.85), ("edges", 0.80, 0.95)])
def test_respawns_fill_the_teams_own_area(spawns, low, high):
    ships = []
    for seed in range(200):
        sim = stage(dict.fromkeys(range(5), wreck(9.0)) | {5: wreck()}, seed=seed, spawns=spawns)
        sim.step({})
        ships.append(sim.ships[5])
    assert {ship.angle for ship in ships} == {math.pi}
    xs, ys = [ship.x / 1280 for ship in ships], [ship.y / 720 for ship in ships]
    assert low <= min(xs) < low + 0.02 and high - 0.02 < max(xs) <= high
    assert 0.15 <= min(ys) < 0.2 and 0.8 < max(ys) <= 0.85


def test_a_respawn_keeps_away_from_the_enemy_only_under_halves():
    def mean_room(spawns):
        camper = dict.fromkeys(range(6, 10), wreck(9.0)) | {5: {"x": 250.0, "y": 360.0}, 0: wreck()}
        sims = [stage(camper, seed=seed, spawns=spawns) for seed in range(100)]
        return sum(sim.step({}) and sim.distance(sim.ships[0], sim.ships[5]) for sim in sims) / 100

    assert mean_room("halves") > 230 > 200 > mean_room("edges")


def test_holding_the_zone_brings_back_a_ship_that_had_no_life():
    sim = stage({0: wreck(), 1: {"x": 640.0, "y": 360.0}}, state={"lives": {"blue": 0, "red": 5}})
    assert ticks_until(sim, lambda sim: sim.ships[0].alive) == 182
    assert (sim.reinforcements, sim.lives) == ((1, 0), (0, 5))


def test_an_even_zone_scores_for_nobody():
    sim = stage({0: {"x": 600.0, "y": 360.0}, 5: {"x": 680.0, "y": 360.0}})
    assert sim.step({}).zone_points.tolist() == [0, 0]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_an_asteroid_breaks_into_two_smaller_ones_at_the_end_of_the_list(size):
    rocks = [{"x": 300.0, "y": 600.0, "size": size, "hp": 1}, {"x": 900.0, "y": 600.0, "size": 3}]
    sim = stage(bullets=[{"x": 300.0, "y": 600.0, "owner": 0}], asteroids=rocks)
    sim.step({})
    survivor, *fragments = sim.asteroids
    assert survivor.x == 900
    assert len(fragments) == (2 if size > 1 else 0)
    for piece in fragments:
        assert (piece.size, piece.hp, piece.r) == (size - 1, size - 1, 16 * (size - 1))
        assert 20 <= math.hypot(piece.vx, piece.vy) * piece.size <= 60
        assert (piece.x - piece.vx * DT, piece.y - piece.vy * DT) == pytest.approx((300, 600))


def test_an_asteroid_destroys_an_unprotected_ship_and_bounces_a_protected_one():
    ships = {0: {"x": 310.0, "y": 600.0}, 5: {"x": 900.0, "y": 610.0, "invuln": 1.0}}
    sim = stage(ships, asteroids=[{"x": 300.0, "y": 600.0, "size": 1}, {"x": 900.0, "y": 600.0, "size": 1}])
    assert sim.step({}).crashes.tolist() == [1] + [0] * 9
    assert (sim.ships[0].alive, sim.ships[0].hp, sim.score) == (False, 3, (0, 0))
    assert (sim.ships[5].vx, sim.ships[5].vy, len(sim.asteroids)) == (0, 120, 1)


def test_top_ups_come_one_a_tick_on_either_seam():
    seams = Counter()
    for seed in range(100):
        sim = stage({i: {"y": 200.0} for i in range(10)}, seed=seed, top_up=3)
        sim.step({})
        (rock,) = sim.asteroids
        seams[rock.x == 0, rock.y == 0, rock.size] += 1
        assert [sim.step({}) and len(sim.asteroids) for _ in range(3)] == [2, 3, 3]
    assert seams.keys() == {(True, False, 3), (False, True, 3)}
    assert min(seams.values()) > 35


@pytest.mark.parametrize(
    ("dead", "lives", "score", "points", "time", "winner"),
    [
        (range(5), (0, 0), (30, 1), (0, 0), 5, "red"),  # surviving beats a higher total
        (range(5), (1, 0), (30, 1), (0, 0), 5, None),  # a life in hand is not elimination
        (range(10), (0, 0), (3, 1), (0, 0), 5, "blue"),
        ((), (9, 9), (3, 1), (0, 2.5), 60, "red"),
        ((), (9, 9), (3, 1), (0, 2 + 1e-10), 60, "draw"),
    ],
)
def test_the_winner(dead, lives, score, points, time, winner):
    pairs = {"lives": lives, "score": score, "points": points}
    state = {name: {"blue": blue, "red": red} for name, (blue, red) in pairs.items()} | {"time": time}
    sim = stage(dict.fromkeys(dead, wreck(1.0)), state=state)
    assert (sim.winner, sim.over) == (winner, winner is not None)


def test_a_full_match_is_1800_steps():
    sim = Simulation(Config.classic())
    assert ticks_until(sim, lambda sim: sim.over) == 1800
    assert (sim.tick, sim.time) == (3600, 59.999999999997875)


def test_drawn_settings_cover_their_ranges():
    configs = [Config.drawn(seed) for seed in range(400)]
    assert {config.asteroid_count for config in configs} == set(range(2, 9))
    assert {config.team_lives for config in configs} == set(range(15, 26))
    assert {(config.flight, config.turn_rate) for config in configs} == {(True, 3.0), (False, 4.2)}
    for config in configs:
        assert config.min_asteroids == max(1, config.asteroid_count // 2)
        assert 100 <= config.zone_radius <= 160 and 0.7 <= config.bullet_life <= 0.9
    assert {Config.drawn(seed, flight=True).turn_rate for seed in range(9)} == {3.0}


@given(seed=st.integers(0, 2**53), team_size=st.integers(1, 12), cooldown=st.sampled_from([0.0, 0.05, 0.32]))
def test_bodies_stay_in_the_arena_and_the_books_balance(seed, team_size, cooldown):
    sim = Simulation(Config.drawn(seed, team_size=team_size, fire_cooldown=cooldown, heat=False), seed)
    commands = [ship_command(i, math.sin(seed + i), thrust=True, fire=True) for i in range(2 * team_size)]
    actions = {"blue": {"ships": commands[:team_size]}, "red": {"ships": commands[team_size:]}}
    steps = [sim.step(actions) for _ in range(200)]
    for body in sim.ships + sim.bullets + sim.asteroids:
        assert 0 <= body.x <= 1280 and 0 <= body.y <= 720
    assert sum(step.kills.sum() for step in steps) == sum(sim.score) == sum(s.kills for s in sim.ships)
    assert sum(step.deaths.sum() for step in steps) == sum(ship.deaths for ship in sim.ships)
    assert sum(step.zone_points for step in steps) == pytest.approx(sim.points)


def test_no_bullet_is_dropped_at_the_highest_rate_of_fire():
    sim = stage({i: {"y": 30.0 + 70 * i} for i in range(10)}, fire_cooldown=0.0, heat=False)
    everyone = {"ships": [ship_command(i, fire=True) for i in range(10)]}
    for _ in range(100):
        sim.step({"blue": everyone, "red": everyone})
    assert len(sim.bullets) == 10 * 47
