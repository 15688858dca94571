"""How L2, L3 and L4 are trained: against the charger, then in a league, then under unknown physics."""

from astorids_gym.core.curriculum import Curriculum, Stage
from astorids_gym.games.sumo.config import CONDITIONS

LEVELS = {"L0": "bots:wanderer", "L1": "bots:charger", "Dodger": "bots:dodger"}
BOTS = tuple(LEVELS.values())

CURRICULUM = Curriculum(
    stages=(
        Stage(
            name="L2",
            generations=120,
            opponents=("bots:charger",),
            sigma=0.1,
            learning_rate=0.03,
            shaping=0.3,
        ),
        Stage(name="L3", generations=200, opponents=BOTS, self_play=0.7, shaping=0.15, shaping_lasts=0.75),
        Stage(
            name="L4",
            generations=150,
            opponents=BOTS,
            self_play=0.7,
            fixed=False,
            shaping=0.1,
            tie_penalty=0.25,
        ),
    ),
    levels=LEVELS,
    conditions={name: {"condition": name} for name in CONDITIONS},
    judges=("L1", "Dodger", "L3"),
)
