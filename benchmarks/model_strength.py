"""The win rates in docs/models.md, turn-based, on seeds that neither training nor its evaluations use.

python benchmarks/model_strength.py [AGENT [OPPONENT...]]
"""

import sys
from pathlib import Path

import numpy as np

from astorids_gym.competition import run_match
from astorids_gym.core.duel import duel
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import load_policy

GAME = load_game("astorids")
SEEDS = range(20_000, 20_200)
SETTINGS = [GAME.settings(seed, False, {}) for seed in SEEDS]
FLIGHT = np.array([config.flight for config in SETTINGS])
STARTER = str(Path(__file__).parent.parent / "entry" / "my_agent.py")


def refereed(agent, opponent, seed):
    side = seed % 2
    winner = run_match(*((opponent, agent) if side else (agent, opponent)), seed).winner
    return 0.5 if winner == "draw" else float(winner == GAME.sides[side])


def show(agent, opponent):
    if agent.endswith(".py") or opponent.endswith(".py"):
        won = np.array([refereed(agent, opponent, seed) for seed in SEEDS])
    else:
        won = duel(GAME, load_policy(GAME, agent), load_policy(GAME, opponent), SETTINGS, SEEDS)
    rates = " | ".join(f"{part.mean():.1%}" for part in (won, won[~FLIGHT], won[FLIGHT]))
    print(f"| `{Path(agent).name}` | `{Path(opponent).name}` | {rates} |", flush=True)


if __name__ == "__main__":
    print("| Agent | Against | All | Inertial | Flight |\n|---|---|--:|--:|--:|")
    agent, *opponents = sys.argv[1:] or ["champion"]
    for opponent in opponents or [*(spec for spec in GAME.bots if spec.startswith("bots")), STARTER]:
        show(agent, opponent)
    if not sys.argv[1:]:
        for pair in [("champion", "veteran"), ("veteran", "rookie"), ("rookie", "bots:pincer")]:
            show(*pair)
