"""The built-in `planner`: a worked example of `sim.rollout`, using only what any entrant can.

Each step it plays a fixed menu of manoeuvres forward, and every ship begins the one that went best for it.
A rollout counts events by ship, so one plan tries a manoeuvre for all the ships at once.
Vectors are complex numbers here: x + iy.
"""

import cmath
from itertools import product
from typing import Any

import numpy as np

from astorids_gym.core.game import Array
from astorids_gym.games.astorids.messages import ship_command
from astorids_gym.games.astorids.player import Player
from astorids_gym.games.astorids.simulation import Simulation

STEPS = 27  # long enough for a bullet to land
# A manoeuvre points the nose at a goal, with or without thrust, and with or without fire.
NEAREST, SECOND_NEAREST, ZONE, LEFT, RIGHT = GOALS = range(5)
MENU = [(goal, thrust, False) for goal, thrust in product(GOALS, (False, True))]
MENU += [(goal, thrust, True) for goal, thrust in product((NEAREST, SECOND_NEAREST), (False, True))]
GOAL, THRUST, FIRE = np.array(MENU).T
WORTH = {
    "hits_dealt": 1.0,
    "kills": 1.0,
    "hits_taken": -1.0,
    "deaths": -2.0,
    "team_hits": -1.5,
    "overheats": -0.3,
    "shots": -0.1,
}


class Planner(Player):
    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        sim = self.simulation(state)
        plans = np.zeros((len(MENU), STEPS, len(self.ship_ids), 3))
        scores = np.zeros((len(MENU), len(self.ship_ids)))
        for seat, ship_id in enumerate(self.ship_ids):
            if (ship := sim.ships[ship_id]).alive:
                aims = self.aims(sim, ship)
                plans[:, :, seat], scores[:, seat] = self.controls(ship, aims), self.habits(aims)

        outcomes = sim.rollout(self.player, plans, opponent="bots")
        for event, worth in WORTH.items():
            scores += worth * getattr(outcomes, event)[:, self.ship_ids]

        commands = []
        for seat, best in enumerate(scores.argmax(axis=0)):
            turn, thrust, fire = plans[best, 0, seat].tolist()
            commands.append(ship_command(self.ship_ids[seat], turn, thrust > 0, fire > 0))
        return {"ships": commands}

    @property
    def step_seconds(self) -> float:
        return self.config.dt * self.config.frame_skip

    def aims(self, sim: Simulation, ship: Any) -> Array:
        """Where each goal lies from the ship at each step, if everything keeps its velocity."""
        config, times = self.config, self.step_seconds * np.arange(1, STEPS + 1)
        velocity, nose = complex(ship.vx, ship.vy), cmath.rect(1, ship.angle)
        to_zone = complex(*sim.offset(ship, (config.width / 2, config.height / 2)))
        aims = np.full((len(GOALS), STEPS), to_zone - velocity)  # a second early, so that it slows in time
        aims[LEFT], aims[RIGHT] = -1j * nose, 1j * nose

        enemies = [other for other in sim.ships if other.alive and other.team != self.team]
        enemies.sort(key=lambda enemy: sim.distance(ship, enemy) + 100 * max(enemy.invuln, 0))
        for goal, enemy in zip((NEAREST, SECOND_NEAREST), enemies, strict=False):
            drift = complex(enemy.vx, enemy.vy) - velocity
            aims[goal] = place = complex(*sim.offset(ship, enemy)) + drift * times
            for _ in range(2):  # lead it by the bullet's flight, which the lead itself changes
                aims[goal] = place + drift * abs(aims[goal]) / config.bullet_speed
        return aims

    def controls(self, ship: Any, aims: Array) -> Array:
        """Turn, thrust and fire for each manoeuvre at each step."""
        config, distance = self.config, abs(aims)
        most = self.turn_rate(ship) * self.step_seconds  # radians a step
        reach = most * np.arange(1, STEPS + 1)
        wanted = np.angle(aims / cmath.rect(1, ship.angle))
        turned = np.clip(wanted, -reach, reach)
        error = abs(wanted - turned)
        turn = np.diff(turned, prepend=0) / (most or 1)
        on_target = (error * distance < 0.7 * config.ship_r) & (distance < config.gun_range)
        thrust = (error < 0.8)[GOAL] | (GOAL >= LEFT)[:, None]  # a swerve does not wait for the nose
        return np.stack([turn[GOAL], THRUST[:, None] * thrust, FIRE[:, None] * on_target[GOAL]], axis=-1)

    def habits(self, aims: Array) -> Array:
        """A small bonus that decides when nothing happens within the rollout: attack, or hold the zone."""
        enemy_distance, gun_range = abs(aims[NEAREST, 0]), self.config.gun_range
        if aims[NEAREST, 0] != aims[ZONE, 0] and enemy_distance < 1.1 * gun_range:
            goal, thrust = NEAREST, enemy_distance > 0.7 * gun_range
        else:
            goal, thrust = ZONE, abs(aims[ZONE, 0]) > self.config.zone_radius / 2
        return 0.3 * np.equal(GOAL, goal) + 0.1 * np.equal(THRUST, thrust)

    def turn_rate(self, ship: Any) -> float:
        config = self.config
        if not config.flight:
            return config.turn_rate
        speeds, shares = (0, config.corner_speed, config.max_speed), (config.turn_slow, 1, config.turn_fast)
        return config.turn_rate * float(np.interp(abs(complex(ship.vx, ship.vy)), speeds, shares))
