"""An entry for Robot Sumo. Try it with `astorids match entry/sumo_agent.py bots:charger --game sumo`."""

import math
from typing import Any

from astorids_gym.games.sumo import Player


class MySumo(Player):
    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        me = self.senses(state)
        if me.from_centre > max(0.7, me.rival_from_centre):
            ahead, left = me.centre_ahead, me.centre_left
        else:  # aim at where the rival is going
            ahead, left = me.rival_ahead, me.rival_left + 0.2 * me.rival_speed_left
        bearing = math.atan2(left, ahead)
        return {"thrust": math.cos(bearing), "turn": 4 * bearing}
