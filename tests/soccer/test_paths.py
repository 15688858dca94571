"""Gymnasium, its vector, Stable-Baselines3, PettingZoo and Jumanji, over the one transition."""

import math
from importlib.util import find_spec

import gymnasium
import numpy as np
import pytest

import astorids_gym
from astorids_gym.competition import run_match
from astorids_gym.core.errors import UsageError

SEED, STEPS, BATCH = 3, 60, 3
OPTIONS = {"opponent": "bots", "side": "yellow", "overrides": {"max_steps": STEPS, "placement": "random"}}
ACTIONS = np.random.default_rng(0).uniform(-0.2, 0.4, (STEPS, 6)).astype(np.float32)
TOLD = ("goal", "goals_for", "goals_against", "clock")


@pytest.fixture
def jumanji_env(needs):
    needs(find_spec("jumanji"), "the jumanji extra")
    from astorids_gym.envs.jumanji import JumanjiEnv

    return JumanjiEnv


def row(seen, reward, ended, info):
    return np.array([*seen, reward, ended, *(info[name] for name in TOLD)], float)


def single_path():
    """Two episodes: each one's seed, first observation and steps."""
    env, episodes = gymnasium.make("VSSS-v0", **OPTIONS), []
    for seed in (SEED, None):
        first, info = env.reset(seed=seed)
        steps = [env.step(action) for action in ACTIONS]
        assert not any(terminated for _, _, terminated, _, _ in steps)
        episodes.append((info["seed"], first, [row(*step[:2], *step[3:]) for step in steps]))
    return episodes


def vector_path(seeds):
    env = gymnasium.make_vec("VSSS-v0", BATCH, **OPTIONS)
    seen, _ = env.reset(seed=seeds[0] - 1)
    for _ in seeds:
        steps = (env.step(np.tile(action, (BATCH, 1))) for action in ACTIONS)
        yield seen[1], [row(s[1], r[1], cut[1], {k: v[1] for k, v in i.items()}) for s, r, _, cut, i in steps]
        seen, reward, _, truncated, info = env.step(np.ones((BATCH, 6)))
        assert not np.any([reward, truncated, info["_goal"]])


def sb3_path(seeds):
    from astorids_gym.envs.sb3 import SB3VecEnv

    env = SB3VecEnv(BATCH, game="soccer", **OPTIONS)
    env.seed(seeds[0])
    first = env.reset()
    for _ in seeds:
        steps = [env.step(np.tile(action, (BATCH, 1))) for action in ACTIONS]
        yield (
            first[0],
            [row(i[0].get("terminal_observation", s[0]), r[0], d[0], i[0]) for s, r, d, i in steps],
        )
        first, _, _, infos = steps[-1]
        assert first.flags.writeable and infos[0]["TimeLimit.truncated"] and infos[0]["episode"]["l"] == STEPS


def pettingzoo_path(seeds):
    env, me = astorids_gym.parallel_env("soccer", **OPTIONS), "yellow_0"
    for seed in (seeds[0], None):
        first, _ = env.reset(seed=seed)
        steps = [env.step({me: action}) for action in ACTIONS]
        yield first[me], [row(s[me], r[me], cut[me], i[me]) for s, r, _, cut, i in steps]


def jumanji_path(seeds):
    import jax

    from astorids_gym.envs.jumanji import JumanjiEnv

    env = JumanjiEnv("soccer", **OPTIONS)

    def episode(key):
        state, first = env.reset(key)
        return first, jax.lax.scan(env.step, state, ACTIONS)[1]

    keys = np.array([divmod(seed, 2**32) for seed in seeds], np.uint32)
    first, steps = jax.device_get(jax.jit(jax.vmap(episode))(keys))
    assert (keys[0] == jax.random.PRNGKey(seeds[0])).all()
    assert first.first().all() and (steps.discount == 1).all()
    for at in range(len(seeds)):
        told = [{name: values[at, step] for name, values in steps.extras.items()} for step in range(STEPS)]
        yield (
            first.observation[at],
            list(map(row, steps.observation[at], steps.reward[at], steps.last()[at], told)),
        )


@pytest.mark.parametrize(
    ("path", "module"),
    [
        (vector_path, "gymnasium"),
        (sb3_path, "stable_baselines3"),
        (pettingzoo_path, "pettingzoo"),
        (jumanji_path, "jumanji"),
    ],
)
def test_every_path_has_the_same_trajectory_across_a_goal_and_the_time_limit(needs, path, module):
    needs(find_spec(module), module)
    episodes = single_path()
    goals, _, conceded, clock = np.transpose(episodes[0][2])[-4:]
    assert goals[:-1].any() and conceded[-1] == (goals < 0).sum() and clock[-1] == pytest.approx(STEPS / 15)
    for (_, first, steps), (own_first, own_steps) in zip(
        episodes, path([seed for seed, *_ in episodes]), strict=True
    ):
        assert (own_first == first).all()
        np.testing.assert_allclose(own_steps, steps, atol=1e-6)


def test_an_episode_is_the_match_that_its_seed_gives():
    env = gymnasium.make("VSSS-v0", opponent="bots:chaser")
    env.reset(seed=5)
    *_, (*_, info) = (env.step(np.zeros(6)) for _ in range(300))
    result = run_match("stationary", "bots:chaser", 5, game="soccer")
    assert result.score == {"blue": info["goals_for"], "yellow": info["goals_against"]}
    assert info["goals_against"] > 0


def observed(soccer, sim, side):
    return soccer.learning.observe(soccer.messages.read_view(sim.state(), sim.config, side))[0, 0]


def test_the_observation_is_laid_out_and_scaled_as_the_rules_say(soccer, position):
    robot = {"x": -0.375, "y": 0.13, "heading": math.pi / 6, "vx": 0.39, "vy": -0.195, "spin": 7.3585}
    sim = position({"x": 0.15, "y": -0.325, "vx": 1.95, "vy": -3.9}, {"y": 0.4}, robot)
    blue, yellow = observed(soccer, sim, 0), observed(soccer, sim, 1)
    ball, second = np.array([0.2, -0.5, 1, -2]), np.array([-0.5, 0.2, 0.5, math.sqrt(0.75), 0.2, -0.1, 0.1])
    assert blue.shape == (46,) and [*blue[:4], *blue[11:18]] == pytest.approx([*ball, *second], abs=1e-5)
    turned = blue[4:].reshape(6, 7)[[3, 4, 5, 0, 1, 2]] * [-1, -1, -1, -1, -1, -1, 1]
    assert yellow == pytest.approx([*-ball, *turned.ravel()], abs=1e-5)


IN_AREA, ELSEWHERE = [{"x": -0.6, "y": 0.35}, {"x": -0.7, "y": 0}], {"x": -0.59, "y": -0.2}


@pytest.mark.parametrize(
    ("ball", "robots", "blue", "yellow"),
    [
        ({"x": 0, "y": 0, "vx": 1}, [], 0.00653, -0.00653),
        ({"x": 0.7, "vx": 1}, [], 1.012865, -1.012865),  # with the jump to the back of the pocket
        ({"x": 0.7, "vx": 1}, IN_AREA, 0.992865, -1.012865),  # crowding is judged before the kickoff
        (None, [{"x": 0.7, "y": 0.1}, {"x": 0.7, "y": -0.1}, {"x": 0.7, "y": 0.3}], -0.02, 0),
        (None, [IN_AREA[1], {"x": 0.7}, ELSEWHERE], 0, 0),
        (None, [{}, {"y": 0.2}, {"y": 0.4}, *IN_AREA], 0, -0.02),
    ],
)
def test_the_reward(soccer, position, ball, robots, blue, yellow):
    sim = position(ball, *robots)
    table = soccer.messages.read_view(sim.state(), sim.config, 0).table
    _, events = soccer.step(soccer.start([sim.config], [0])._replace(table=table), np.zeros((1, 2, 3, 2)))
    paid = [soccer.learning.reward(events, side, soccer.learning.rewards_type()).item() for side in (0, 1)]
    assert paid == pytest.approx([blue, yellow], abs=1e-5)


def rivals_after(seed, **options):
    env = gymnasium.make("VSSS-v0", **options)
    first, _ = env.reset(seed=seed)
    *_, (last, *_) = (env.step(np.zeros(6)) for _ in range(5))
    return first[25:], last[25:]


def test_the_default_opponent_stands_still_and_one_seed_fixes_the_random_one():
    assert np.array_equal(*rivals_after(1))
    first, last = rivals_after(1, opponent="random")
    assert (first != last).all() and (last == rivals_after(1, opponent="random")[1]).all()


def test_a_function_plays_from_yellows_view():
    views = []

    def forward(seen):
        views.append(seen)
        return np.ones((len(seen), 1, 6))

    first, last = rivals_after(1, opponent=forward)
    assert views[0].shape == (1, 1, 46) and views[0][0, 0, 4] == -first[0] < 0
    assert last[0] < first[0] - 0.2


def test_actions_that_are_not_numbers_brake():
    env = gymnasium.make("VSSS-v0", disable_env_checker=True)
    first, _ = env.reset(seed=0)
    assert (env.step(np.full(6, np.nan))[0] == first).all()


def test_each_substep_can_be_drawn_and_drawing_changes_nothing(needs):
    needs(find_spec("pygame"), "the render extra")
    plain, slow = (
        gymnasium.make("VSSS-v0", render_mode="rgb_array", substeps=flag, disable_env_checker=True)
        for flag in (False, True)
    )
    for env in (plain, slow):
        env.reset(seed=0)
    assert len(slow.render()) == 1
    for _ in range(3):
        assert (plain.step(np.ones(6))[0] == slow.step(np.ones(6))[0]).all()
    pictures = slow.render()
    assert len({picture.tobytes() for picture in pictures}) == 4 and (pictures[-1] == plain.render()).all()
    assert (plain.metadata["render_fps"], slow.metadata["render_fps"]) == pytest.approx((15, 60))
    with pytest.raises(UsageError, match="no substeps"):
        gymnasium.make("Sumo-v0", render_mode="rgb_array", substeps=True)


def test_jumanji_accepts_the_environment_and_its_wrappers_work(jumanji_env):
    import jax
    from jumanji.testing import env_not_smoke
    from jumanji.wrappers import AutoResetWrapper

    env = jumanji_env("soccer", opponent="champion", overrides={"max_steps": 3})
    env_not_smoke.check_env_does_not_smoke(env)
    env_not_smoke.check_env_specs_does_not_smoke(env)
    restarting = AutoResetWrapper(env, next_obs_in_extras=True)
    state, _ = restarting.reset(jax.random.key(0))
    state, steps = jax.lax.scan(restarting.step, state, ACTIONS[:7])
    assert steps.last().tolist() == [False, False, True, False, False, True, False]
    assert (steps.extras["next_obs"][2] != steps.observation[2]).any()
    assert env.render(state).shape[2] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "soccer", "opponent": np.tanh}, "must be a bot or an .npz model"),
        ({"game": "soccer", "opponent": "model.zip"}, "must be a bot or an .npz model"),
        ({"game": "soccer", "opponent": "chaser"}, "bots:chaser"),
        ({"game": "sumo"}, "not written in JAX"),
    ],
)
def test_what_cannot_be_compiled_is_refused(jumanji_env, options, message):
    with pytest.raises(UsageError, match=message):
        jumanji_env(**options)


def test_seat_by_seat_each_robot_is_an_agent_and_heading_for_the_ball_is_the_chaser(needs):
    needs(find_spec("pettingzoo"), "the pettingzoo extra")
    env = astorids_gym.parallel_env("soccer", per_seat=True, opponent=None, overrides={"max_steps": 8})
    first, _ = env.reset(seed=0)
    assert env.agents == [f"{side}_{robot}" for side in ("blue", "yellow") for robot in range(3)]
    while env.agents:
        seen, rewards, *_ = env.step({agent: [0, 2] for agent in env.agents if "yellow" in agent})
    assert all(env.observation_space(agent).contains(values) for agent, values in seen.items())
    assert rewards["yellow_0"] == rewards["yellow_2"] == -rewards["blue_1"] != 0
    assert (seen["blue_0"][2:4] == first["blue_0"][2:4]).all()
    team = gymnasium.make("VSSS-v0", opponent="bots:chaser")
    team.reset(seed=0)
    *_, (chasers, *_) = (team.step(np.zeros(6)) for _ in range(8))
    assert seen["yellow_0"][2:4] == pytest.approx(-chasers[25:27] * [0.75, 0.65], abs=1e-5)


def test_a_held_action_is_paid_and_told_alike_on_the_host_and_compiled(jumanji_env):
    import jax

    options = OPTIONS | {"repeat": STEPS, "rewards": {"win": 5}}
    host, compiled = gymnasium.make("VSSS-v0", **options), jumanji_env("soccer", **options)
    host.reset(seed=SEED)
    seen, reward, _, truncated, info = host.step(ACTIONS[0])
    _, step = compiled.step(compiled.reset(jax.random.key(SEED))[0], ACTIONS[0])
    assert info["goal"] == info["goals_for"] - info["goals_against"] < 0 and reward < -5
    expected = row(seen, reward, truncated, info)
    assert row(step.observation, step.reward, step.last(), step.extras) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("per_seat", [False, True])
def test_a_stable_baselines3_model_plays_a_match(needs, tmp_path, per_seat):
    needs(find_spec("stable_baselines3"), "the sb3 extra")
    from stable_baselines3 import PPO

    from astorids_gym.envs.sb3 import SB3VecEnv

    env = SB3VecEnv(BATCH, game="soccer", per_seat=per_seat)
    PPO("MlpPolicy", env, n_steps=8, batch_size=24, n_epochs=1, seed=0).learn(1).save(tmp_path / "model.zip")
    result = run_match("bots", str(tmp_path / "model.zip"), game="soccer", overrides={"max_steps": 20})
    assert (env.num_envs, result.stats["yellow"].actions) == (BATCH * 3 if per_seat else BATCH, 20)
