"""Every command and public call, for every game, on a small and a large input. Give words to pick rows.

Commands are timed from outside, start-up included, with everything compiled beforehand.
"""

import json
import sys
import tempfile
from importlib.metadata import entry_points
from itertools import count
from pathlib import Path

import gymnasium
import msgspec
import numpy as np
from harness import best, command_seconds, reference_loop_seconds

import astorids_gym
from astorids_gym.competition import make_agent, rate, run_match
from astorids_gym.core.registry import DEFAULT_GAME, GROUP, load_game
from astorids_gym.envs.policies import trained_names
from astorids_gym.envs.sb3 import SB3VecEnv

ENTRIES = Path(__file__).resolve().parents[1] / "entry"
GAMES = sorted(entry_points(group=GROUP).names)

# Each row is a title and a command line. A later row may read what an earlier one wrote.
COMMANDS = {
    "`match` of bots": "match bots bots --replay match.replay {game}",
    "`match` of the starter and a model": "match {starter} {model} {game}",
    "The same in real time": "match {starter} {model} --realtime {game}",
    "`serve --load-only`": "serve {starter} --load-only {game}",
    "`new`": "new kit-{fresh} {game}",
    "`schema`": "schema state {game}",
    "`check` of the starter": "check {starter} {game}",
    "`evaluate` a model, 2 games a baseline": "evaluate {model} --games 2 --seed {fresh} {game}",
    "The same, 100 games": "evaluate {model} --games 100 --seed {fresh} {game}",
    "`compare` the starter with `bots`": "compare {starter} bots --seed {fresh} {game}",
    "`league` of 3 entries, 6 matches": "league {three} --games-per-pair 2 --results {fresh}.jsonl {game}",
    "The same, 1,200 matches": "league {three} --games-per-pair 400 --results large.jsonl {game}",
    "The same again, with nothing left": "league {three} --games-per-pair 400 --results large.jsonl {game}",
    "Its `--dry-run`": "league {three} --games-per-pair 4000 --results large.jsonl --dry-run {game}",
    "Its `site`": "site {three} --games-per-pair 400 --results large.jsonl {game}",
    "`watch --save` as a page": "watch match.replay --save match.html",
    "As 3 s of GIF": "watch match.replay --save match.gif --end 3",
    "As a whole MP4": "watch match.replay --save match.mp4",
    "`train ppo`, 100,000 samples": "train ppo --samples 100k --out ppo-{fresh} {game}",
    "The same, 2,000,000": "train ppo --samples 2M --out ppo-{fresh} {game}",
    "`train es --quick`": "train es --quick --out es {game}",
    "Its `train report`, 100 matches a cell": "train report es --matches 100 {game}",
}
REPEATED = ("match", "serve", "new", "schema")  # quick ones, which take the best of two
fresh = count(1)


def command(line, game, folder):
    model = trained_names(game)[-1]
    starter = ENTRIES / ("my_agent.py" if game.name == DEFAULT_GAME else f"{game.name}_agent.py")
    fields = {"game": f"--game {game.name}", "model": model, "three": f"bots {game.baselines[1]} {model}"}

    def run():
        words = line.format(starter="{starter}", fresh=next(fresh), **fields).split()
        return command_seconds(*(word.format(starter=starter) for word in words), cwd=folder)

    return min(run() for _ in range(2 if line.startswith(REPEATED) else 1))


def env_id(game):
    return next(name for name, spec in gymnasium.registry.items() if spec.kwargs.get("game") == game.name)


def decision(game, spec):
    settings, agent = game.settings(0, False, {}), make_agent(spec, game.name)
    agent.prepare_to_play_as(game.sides[0], game.messages.write_params(settings))
    state = json.loads(
        msgspec.json.encode(game.messages.write_view(game.view(game.start([settings], [0]), 0)))
    )
    return best(lambda: agent.get_action(state), 300)


def match(game, first, second):
    return best(lambda: [run_match(first, second, seed, game=game.name) for seed in range(10)], repeat=2) / 10


def single_step(game):
    env = gymnasium.make(env_id(game), opponent="bots")
    env.reset(seed=0)
    action = env.action_space.sample()
    return best(lambda: any(env.step(action)[2:4]) and env.reset(), 1000, 3)


def batch_step(env, space):
    env.reset()
    actions = np.array([space.sample() for _ in range(env.num_envs)])
    return best(lambda: env.step(actions), 320, 2)


def vector_step(game, size):
    env = gymnasium.make_vec(env_id(game), size, opponent="bots")
    return batch_step(env, env.single_action_space)


def sb3_step(game, size):
    env = SB3VecEnv(size, game=game.name, opponent="bots")
    return batch_step(env, env.action_space)


def pettingzoo_step(game):
    env = astorids_gym.parallel_env(game.name, opponent="bots")
    actions = {agent: env.action_space(agent).sample() for agent in env.possible_agents}
    return best(lambda: env.step(actions) if env.agents else env.reset(), 1000, 3)


def picture(game):
    env = gymnasium.make(env_id(game), render_mode="rgb_array")
    env.reset(seed=0)
    return best(env.render, 10)


CALLS = {
    "`run_match` of bots": lambda game: match(game, "bots", "bots"),
    "`run_match` of models": lambda game: match(game, *[trained_names(game)[-1]] * 2),
    "`make_agent` of a model": lambda game: best(lambda: make_agent(trained_names(game)[-1], game.name), 10),
    "A bot's `get_action`": lambda game: decision(game, "bots"),
    "A model's `get_action`": lambda game: decision(game, trained_names(game)[-1]),
    "Gymnasium `step`": single_step,
    "Its `render`": picture,
    "PettingZoo `step`": pettingzoo_step,
    "Vector `step`, 16 matches": lambda game: vector_step(game, 16),
    "The same, 2,048": lambda game: vector_step(game, 2048),
    "Stable-Baselines3 `step`, 16 matches": lambda game: sb3_step(game, 16),
    "The same, 2,048 matches": lambda game: sb3_step(game, 2048),
}


def rating(entries, games):
    chance = np.random.default_rng(0)
    first, gap = chance.integers(entries, size=games), chance.integers(1, entries, size=games)
    second = (first + gap) % entries
    won = chance.normal(first - second, entries / 2) > 0
    results = list(zip(map(str, first), map(str, second), won.astype(float).tolist(), strict=True))
    return best(lambda: rate(results), repeat=2)


def show(title, measure):
    if len(sys.argv) == 1 or any(word in title for word in sys.argv[1:]):
        print(f"| {title} | {' | '.join(map(duration, measure()))} |", flush=True)


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{seconds * scale:.{2 if seconds * scale < 10 else 3}g} {unit}"


if __name__ == "__main__":
    games = [load_game(name) for name in GAMES]
    print(f"The reference loop took {reference_loop_seconds():.3f} s.\n")
    print(f"| Work | {' | '.join(GAMES)} |\n|:--|{'--:|' * len(GAMES)}")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {game: Path(tempfile.mkdtemp(dir=scratch)) for game in games}
        for title, line in COMMANDS.items():
            show(title, lambda line=line: [command(line, *each) for each in folders.items()])
        for title, call in CALLS.items():
            show(title, lambda call=call: map(call, games))
        show("`arcade`", lambda: [command_seconds("arcade", "--game", "sumo", cwd=scratch)])
    show("`rate`: 100 games of 5 entries, and 1,000,000 of 100", lambda: [rating(5, 100), rating(100, 10**6)])
