"""Soccer's physics, its three paths, the forward model and compiled PPO. Needs the sb3 and jumanji extras."""

import tempfile
from itertools import islice
from pathlib import Path

import gymnasium
import jax
import numpy as np
from harness import Report, best

import astorids_gym
from astorids_gym.core.duel import play_out
from astorids_gym.core.registry import load_game
from astorids_gym.envs.jumanji import JumanjiEnv
from astorids_gym.envs.sb3 import SB3VecEnv
from astorids_gym.games.soccer import Config, Simulation, physics
from astorids_gym.training import ppo
from astorids_gym.training.options import Options

BATCHES = (1, 256, 4096)
EPISODE = Config().max_steps
random = np.random.default_rng(0)


def wheels(*shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def steps_a_second(step, count):
    """Over whole episodes, so that goals and restarts are counted. The first one compiles."""
    return count / best(step, number=EPISODE + 1, repeat=4)


def physics_alone(count):
    """From the middle of matches in which every robot chases the ball, a call for each step."""
    game = load_game("soccer")
    start = game.start([Config()] * count, range(count))
    *_, (state, _) = islice(play_out(game, start, [game.bots["bots:chaser"]] * 2), 100)
    advance, actions = (
        jax.jit(lambda *given: physics.advance(*given)[:2]),
        jax.device_put(wheels(6, 2, count)),
    )
    bodies = jax.device_put(state.bodies)
    return lambda: advance(bodies, actions)[1].block_until_ready()


def single(**options):
    env, action = gymnasium.make("VSSS-v0", **options), wheels(6)
    env.reset(seed=0)
    return lambda: env.step(action)[3] and env.reset()


def pettingzoo():
    env, actions = astorids_gym.parallel_env("soccer"), {"blue_0": wheels(6)}
    return lambda: env.step(actions) if env.agents else env.reset()


def vector(count):
    env, actions = gymnasium.make_vec("VSSS-v0", count), wheels(count, 6)
    env.reset(seed=0)
    return lambda: env.step(actions)


def sb3(count):
    env, actions = SB3VecEnv(count, game="soccer"), wheels(count, 6)
    env.reset()
    return lambda: env.step(actions)


def jumanji(count):
    from jumanji.wrappers import AutoResetWrapper

    env, actions = AutoResetWrapper(JumanjiEnv("soccer")), jax.device_put(wheels(count, 6))
    step = jax.jit(jax.vmap(env.step))
    state, _ = jax.jit(jax.vmap(env.reset))(jax.random.split(jax.random.key(0), count))

    def call():
        nonlocal state
        state, timestep = step(state, actions)
        timestep.observation.block_until_ready()

    return call


def compiled_ppo(report):
    with tempfile.TemporaryDirectory() as folder:
        first, *rows = ppo.train(Options.tuned({}, game="soccer", samples=4_000_000), Path(folder))
    rate = sum(row["run_samples"] for row in rows) / sum(row["run_seconds"] for row in rows)
    report.rate("Compiled PPO at its defaults", 56_000, 112_000, rate)
    report.time("Compiling it, or loading it from the cache", None, None, first["compile_seconds"], "s")


def forward_model(report):
    sim, action = Simulation(Config(max_steps=10**6)), {"blue": {"wheels": [0.5] * 6}}
    state = sim.state()
    report.time(
        "`self.simulation(state)`",
        None,
        None,
        1e6 * best(lambda: Simulation.from_state(state, sim.config), 200),
        "µs",
    )
    report.time("`sim.step`", None, None, 1e6 * best(lambda: sim.step(action), 200), "µs")
    for count, steps in ((8, 10), (64, 15), (2000, 30)):
        plans = wheels(count, steps, 6)
        seconds = best(lambda plans=plans: sim.rollout("blue", plans))
        report.rate(f"`sim.rollout`, {count:,} plans of {steps} steps", None, None, count * steps / seconds)


if __name__ == "__main__":
    report = Report()
    report.rate("Gymnasium", 817, 5000, steps_a_second(single(), 1))
    report.rate("Gymnasium against `bots`", None, None, steps_a_second(single(opponent="bots"), 1))
    report.rate("PettingZoo", None, None, steps_a_second(pettingzoo(), 1))
    for count in BATCHES:
        goals = (58_000, 290_000) if count == 256 else (None, None)
        report.rate(f"Physics, batch {count:,}", *goals, steps_a_second(physics_alone(count), count))
    for name, path in {"Gymnasium vector": vector, "Stable-Baselines3": sb3, "Jumanji": jumanji}.items():
        for count in BATCHES:
            report.rate(f"{name}, batch {count:,}", None, None, steps_a_second(path(count), count))
    forward_model(report)
    compiled_ppo(report)
