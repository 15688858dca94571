"""The environments. Tests with `env_id` run on every registered game."""

import copy
import subprocess
import sys
from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import astorids_gym
from astorids_gym.competition import run_match
from astorids_gym.core.errors import UsageError

SHORT = {"overrides": {"battle_seconds": 4}}
STEPS = 120  # in a short match


@pytest.fixture
def env_id(every_game):
    return next(
        name for name, spec in gymnasium.registry.items() if spec.kwargs.get("game") == every_game.name
    )


@pytest.fixture
def pettingzoo(needs):
    needs(find_spec("pettingzoo"), "the pettingzoo extra")


@pytest.fixture
def sb3(needs):
    needs(find_spec("stable_baselines3"), "the sb3 extra")


def script(steps):
    return np.random.default_rng(0).integers([6, 2, 3] * 5, size=(steps, 15))


def single_episodes(seed, **options):
    """Each step's observation, reward and end flag in two matches, and each match's first observation."""
    env = gymnasium.make("Astorids-v0", **SHORT, **options)
    starts, steps = [], []
    for episode_seed in (seed, None):
        starts.append(env.reset(seed=episode_seed)[0])
        for action in script(STEPS):
            seen, reward, terminated, truncated, _ = env.step(action)
            steps.append((seen, reward, terminated or truncated))
    return starts, steps


def assert_same(steps, expected):
    assert any(reward for _, reward, _ in expected)
    for (seen, reward, ended), wanted in zip(steps, expected, strict=True):
        assert (seen == wanted[0]).all()
        assert (reward, ended) == (pytest.approx(wanted[1], abs=1e-6), wanted[2])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("continuous", [False, True])
def test_gymnasium_accepts_the_environment(env_id, continuous):
    check_env(gymnasium.make(env_id, continuous=continuous).unwrapped, skip_render_check=True)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("options", [{}, {"opponent": None}])
def test_pettingzoo_accepts_the_environment(pettingzoo, env_id, options):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    game = gymnasium.spec(env_id).kwargs["game"]
    parallel_api_test(astorids_gym.parallel_env(game, **options), num_cycles=2000)
    parallel_seed_test(lambda: astorids_gym.parallel_env(game, **options))


def test_a_deep_copy_plays_on_as_the_original_does(env_id):
    env = gymnasium.make(env_id, continuous=True).unwrapped
    env.reset(seed=0)
    twin, action = copy.deepcopy(env), np.ones(env.action_space.shape, np.float32)
    for _ in range(5):
        assert (twin.step(action)[0] == env.step(action)[0]).all()


@pytest.mark.parametrize("imports", ["astorids_gym, gymnasium", "gymnasium, astorids_gym"])
def test_the_id_is_registered_in_either_order_of_import(imports):
    code = f"import {imports}; gymnasium.spec('Astorids-v0')"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("opponent", ["bots", "random"])
def test_a_vector_plays_the_same_episodes_and_restarts_on_the_next_step(opponent, threads):
    starts, expected = single_episodes(12, opponent=opponent)
    envs = gymnasium.make_vec("Astorids-v0", 3, threads=threads, opponent=opponent, **SHORT)
    assert (envs.reset(seed=10)[0][2] == starts[0]).all()
    steps = []
    for action in [*script(STEPS), script(1)[0], *script(STEPS)]:
        seen, rewards, terminated, truncated, info = envs.step(np.tile(action, (3, 1)))
        steps.append((seen[2], rewards[2], terminated[2] or truncated[2]))
    restart = steps.pop(STEPS)
    assert (restart[0] == starts[1]).all() and restart[1:] == (0, False)
    assert_same(steps, expected)
    assert seen in envs.observation_space and info["_score"].all()
    envs.close()


def test_pettingzoo_plays_the_same_episodes(pettingzoo):
    env, steps = astorids_gym.parallel_env(**SHORT), []
    for seed in (12, None):
        env.reset(seed=seed)
        for action in script(STEPS):
            seen, rewards, *_ = env.step(dict(zip(env.agents, action.reshape(5, 3), strict=True)))
            steps.append((np.concatenate(list(seen.values())), np.mean([*rewards.values()]), not env.agents))
    assert_same(steps, single_episodes(12)[1])


@pytest.mark.parametrize("per_seat", [False, True])
def test_sb3_plays_the_same_episodes_and_restarts_at_once(sb3, per_seat):
    from astorids_gym.envs.sb3 import SB3VecEnv

    starts, expected = single_episodes(12)
    envs, steps = SB3VecEnv(2, per_seat=per_seat, **SHORT), []
    second = envs.num_envs // 2
    envs.seed(11)
    envs.reset()
    for action in [*script(STEPS), *script(STEPS)]:
        seen, rewards, dones, infos = envs.step(np.tile(action, 2).reshape(envs.num_envs, -1))
        if len(steps) == STEPS - 1:
            assert (seen[second:].reshape(-1) == starts[1]).all()
            assert infos[-1]["TimeLimit.truncated"] and infos[-1]["episode"]["l"] == STEPS
        if dones.any():
            seen = np.array([info["terminal_observation"] for info in infos])
        steps.append((seen[second:].reshape(-1), rewards[second:].mean(), dones[-1]))
    assert_same(steps, expected)


@pytest.mark.parametrize("side", ["blue", "red"])
def test_an_episode_is_the_match_with_that_seed(side):
    overrides = {"battle_seconds": 20, "team_lives": 1}
    result = run_match(*(["idle", "bots"] if side == "blue" else ["bots", "idle"]), 5, overrides=overrides)
    only_the_result = dict.fromkeys(["death", "hit", "kill", "hit_taken", "crash", "zone"], 0) | {"win": 3}
    env = gymnasium.make("Astorids-v0", side=side, overrides=overrides, rewards=only_the_result)
    env.reset(seed=5)
    steps = [env.step(np.zeros(15, int)) for _ in range(result.steps)]
    assert not any(reward or terminated or truncated for _, reward, terminated, truncated, _ in steps[:-1])
    eliminated = result.summary["eliminated"]
    assert steps[-1][1:] == (-3, eliminated, not eliminated, {"score": 0})


def test_a_function_plays_the_other_side_from_its_own_observations():
    given = []

    def opponent(observations):
        given.append(observations)
        return np.zeros((len(observations), 5, 3), int)

    assert_same(single_episodes(1, opponent=opponent)[1], single_episodes(1, opponent="idle")[1])
    assert (given[0].reshape(-1) == gymnasium.make("Astorids-v0", side="red", **SHORT).reset(seed=1)[0]).all()


def test_a_repeated_action_equals_so_many_steps():
    held, stepped = gymnasium.make("Astorids-v0", repeat=3), gymnasium.make("Astorids-v0")
    held.reset(seed=2), stepped.reset(seed=2)
    for action in script(100):
        steps = [stepped.step(action) for _ in range(3)]
        seen, reward, *_ = held.step(action)
        assert (seen == steps[-1][0]).all()
        assert reward == pytest.approx(sum(step[1] for step in steps), abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "bots:pinser"}, "Did you mean bots:pincer"),
        ({"side": "green"}, "Unknown side"),
        ({"rewards": {"kills": 1}}, "Did you mean kill"),
        ({"rewards": {"team_share": 2}}, "team_share cannot be 2"),
        ({"overrides": {"team_size": 0}}, "team_size cannot be 0"),
        ({"repeat": 0}, "not 0"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        gymnasium.make("Astorids-v0", **options)


@pytest.mark.parametrize("action", [[6, 0, 0] * 5, [-1, 0, 0] * 5, [0, 0] * 5, [0] * 7])
def test_an_action_outside_the_space_is_refused(action):
    env = gymnasium.make("Astorids-v0").unwrapped
    env.reset(seed=0)
    with pytest.raises(ValueError, match=r"menus|reshape"):
        env.step(action)
