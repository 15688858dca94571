"""Soccer teams against each other, 500 matches on each side. Give AGENT RIVAL... to try your own model."""

import sys

import numpy as np

from astorids_gym.core.duel import play_out
from astorids_gym.core.registry import load_game
from astorids_gym.envs.policies import load_policy

SEEDS = range(10**6, 10**6 + 500)
PAIRS = [("bots:chaser", "stationary"), ("bots", "stationary"), ("bots", "bots:chaser")]
PAIRS += [("champion", rival) for rival in ("stationary", "random", "bots:chaser", "bots")]


def lead_and_goals(game, agent, rival, side):
    policies = [load_policy(game, spec) for spec in ((rival, agent) if side else (agent, rival))]
    *_, (state, _) = play_out(game, game.start([game.settings(0, True, {})] * len(SEEDS), SEEDS), policies)
    goals = game.status(state).totals[:, [side, 1 - side]]
    return goals[:, 0] - goals[:, 1], goals.mean(axis=0)


if __name__ == "__main__":
    game = load_game("soccer")
    print("| Team | Against | As | Wins | Score | Goals |\n|---|---|---|--:|--:|--:|")
    for agent, rival in [(sys.argv[1], rival) for rival in sys.argv[2:]] or PAIRS:
        for side, name in enumerate(game.sides):
            lead, (scored, conceded) = lead_and_goals(game, agent, rival, side)
            wins, score = (lead > 0).mean(), (1 + np.sign(lead).mean()) / 2
            print(
                f"| `{agent}` | `{rival}` | {name} | {wins:.1%} | {score:.3f} | {scored:.1f}–{conceded:.1f} |"
            )
