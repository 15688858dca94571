"""The figures in docs/bots.md: what default bots' matches look like, and each style's win rate against them.

python benchmarks/bot_strength.py [MATCHES]
"""

import sys

import numpy as np

from astorids_gym.core.duel import duel, play_out
from astorids_gym.core.registry import load_game
from astorids_gym.games.astorids.records import CAUSES, boards

GAME = load_game("astorids")


def drawn(seeds):
    settings = [GAME.settings(seed, False, {}) for seed in seeds]
    return settings, np.array([config.flight for config in settings])


def describe_default(seeds):
    settings, flight = drawn(seeds)
    battles = GAME.start(settings, seeds)
    shots = sum(events.shots.sum(1) for _, events in play_out(GAME, battles, [GAME.bots["bots"]] * 2))
    board, status = boards(battles), GAME.status(battles)
    deaths = board["losses"].sum(1)
    rows = {
        "Kills per team": board["score"].mean(1),
        "Zone points per team": board["points"].mean(1),
        "Deaths per match": deaths.sum(1),
        **{f"% by {cause}": 100 * deaths[:, i] / deaths.sum(1) for i, cause in enumerate(CAUSES)},
        "% won by blue": 100 * (status.winner == 0),
        "% ended by elimination": 100 * status.terminated,
        "Decision steps": 30 * board["time"],
        "Shots per match": shots,
    }
    print("| Default against default | All | Inertial | Flight |\n|---|---|---|---|")
    for name, values in rows.items():
        print(
            f"| {name} | {values.mean():.1f} | {values[~flight].mean():.1f} | {values[flight].mean():.1f} |"
        )


def rank_styles(seeds):
    settings, flight = drawn(seeds)
    print("\n| Against the default | All | Inertial | Flight |\n|---|---|---|---|")
    for spec, bot in GAME.bots.items():
        won = duel(GAME, bot, GAME.bots["bots"], settings, seeds)
        print(f"| `{spec}` | {won.mean():.0%} | {won[~flight].mean():.0%} | {won[flight].mean():.0%} |")


if __name__ == "__main__":
    match_seeds = range(10_000, 10_000 + (int(sys.argv[1]) if sys.argv[1:] else 200))
    describe_default(match_seeds)
    rank_styles(match_seeds)
