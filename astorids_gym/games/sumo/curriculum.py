"""How L2, L3 and L4 are trained: against the charger, then in a league, then under unknown physics.

The first thing that evolution finds is to circle at full turn, which seldom loses and beats only a chaser.
Tie penalties, the reward for pressure and `loosen` are all there to get a network past that.
"""

from astorids_gym.core.curriculum import Curriculum, Stage
from astorids_gym.games.sumo.bots import SPECS
from astorids_gym.games.sumo.config import CONDITIONS

WANDERER, CHARGER, DODGER = SPECS
PRESSURE = {"ground": 0.0, "pressure": 1.0}

L2 = Stage(
    name="L2",
    generations=160,
    opponents=(CHARGER,),
    population=96,
    scenarios=8,
    sigma=0.1,
    learning_rate=0.04,
    final_rate=0.3,
    shaping=1.0,
    tie_penalty=0.7,
    pass_mark=0.99,
)
L3 = Stage(
    name="L3",
    generations=240,
    opponents=(WANDERER, CHARGER, DODGER, "L2"),
    self_play=0.15,
    loosen=0.15,
    population=96,
    scenarios=14,
    sigma=0.1,
    learning_rate=0.04,
    final_rate=0.2,
    weight_decay=0.01,
    shaping=0.5,
    tie_penalty=0.7,
    rewards=PRESSURE,
    pass_mark=0.95,
)
L4 = Stage(
    name="L4",
    generations=300,
    opponents=(
        *(WANDERER, CHARGER, CHARGER, DODGER),
        *(f"{rival}@normal" for rival in (WANDERER, CHARGER, DODGER, DODGER, DODGER, "L2", "L2")),
        *(f"{CHARGER}@{title}" for title in (*2 * ["icy", "heavy"], *3 * ["laggy", "noisy"])),
    ),
    self_play=0.05,
    fixed=False,
    loosen=0.6,
    population=80,
    scenarios=24,
    sigma=0.1,
    learning_rate=0.04,
    final_rate=0.1,
    weight_decay=0.01,
    shaping=0.2,
    tie_penalty=0.4,
    rewards=PRESSURE,
    exam_every=25,
    exam_matches=120,
)

CURRICULUM = Curriculum(
    stages=(L2, L3, L4),
    levels={"L0": WANDERER, "L1": CHARGER, "Dodger": DODGER},
    conditions={name: {"condition": name} for name in CONDITIONS},
    judges=("L1", "Dodger", "L3"),
)
