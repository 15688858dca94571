"""Your entry. Change it, then try it with `astorids match entry/my_agent.py bots`."""

import math
from typing import Any

from astorids_gym import Simulation
from astorids_gym.competition import Player, ship_command

LOOKAHEAD_STEPS = 10  # a third of a second


class MyAgent(Player):
    def get_agent_type(self) -> str:
        return "Starter"

    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        sim = self.simulation(state)
        self.drawings: list[dict[str, Any]] = []  # lines, circles and text, shown in replays
        plan = {i: self.fly(sim, sim.ships[i]) for i in self.ship_ids if sim.ships[i].alive}
        action = {"ships": list(plan.values()), "debug": self.drawings}

        # Play the plan forward with the enemy coasting, and change the throttle of any ship that dies.
        for _ in range(LOOKAHEAD_STEPS):
            sim.step({self.player: action})
        for ship_id, command in plan.items():
            if not sim.ships[ship_id].alive:
                command["thrust"] = not command["thrust"]
        return action

    def fly(self, sim: Simulation, ship: Any) -> dict[str, Any]:
        """Attack the nearest enemy, or hold the zone when nobody is near."""
        gun_range = self.config.gun_range
        enemies = [other for other in sim.ships if other.alive and other.team != self.team]
        target = min(enemies, key=lambda enemy: sim.distance(ship, enemy), default=None)

        if target and (distance := sim.distance(ship, target)) < 1.6 * gun_range:
            aim = sim.lead(ship, target)
            error = angle_between(ship.angle, aim)
            on_target = abs(error) * distance < 1.5 * self.config.ship_r
            fire = on_target and distance < gun_range and target.invuln < 0.5
            thrust = abs(error) < 0.5 and distance > 0.6 * gun_range
            self.drawings.append(ray(ship, aim, min(distance, gun_range), dashed=not fire))
        else:
            dx, dy = sim.offset(ship, (self.config.width / 2, self.config.height / 2))
            dx, dy = dx - ship.vx, dy - ship.vy  # from where it will be in a second, so that it slows in time
            error = angle_between(ship.angle, math.atan2(dy, dx))
            fire = False
            thrust = abs(error) < 0.5 and math.hypot(dx, dy) > self.config.zone_radius / 2
        return ship_command(ship.id, turn=10 * error, thrust=thrust, fire=fire)


def angle_between(start: float, end: float) -> float:
    """The shorter turn from one heading to another."""
    return math.remainder(end - start, math.tau)


def ray(ship: Any, angle: float, length: float, dashed: bool) -> dict[str, Any]:
    x, y = ship.x + length * math.cos(angle), ship.y + length * math.sin(angle)
    return {"type": "line", "x1": ship.x, "y1": ship.y, "x2": x, "y2": y, "opacity": 0.4, "dashed": dashed}
