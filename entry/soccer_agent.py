"""An entry for soccer. Try it with `astorids match entry/soccer_agent.py bots --game soccer --watch`."""

import math
from typing import Any

from astorids_gym.games.soccer import Player


class MyTeam(Player):
    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        ball = state["ball"]
        keeper, *attackers = (state["robots"][index] for index in self.robot_ids)
        wheels = drive(keeper, -0.7 * self.attack, max(-0.18, min(0.18, ball["y"])), braking=0.12)
        for robot in attackers:
            # Strike from behind the ball, and otherwise get back behind it.
            behind = self.attack * (ball["x"] - robot["x"]) > 0
            wheels += drive(robot, ball["x"] - (0 if behind else 0.15 * self.attack), ball["y"])
        return {"wheels": wheels}


def drive(robot: dict[str, float], x: float, y: float, braking: float = 0.01) -> list[float]:
    """The left and right wheels that take a robot to a point. Either end of it can lead."""
    dx, dy = x - robot["x"], y - robot["y"]
    bearing = math.atan2(dy, dx) - robot["heading"]
    speed = math.cos(bearing) ** 3 * min(1, math.hypot(dx, dy) / braking)
    turn = 0.25 * math.remainder(bearing, math.pi) - 0.003 * robot["spin"]
    return [speed - turn, speed + turn]
