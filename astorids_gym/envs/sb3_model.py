"""A Stable-Baselines3 `.zip` as a policy. The file holds pickles, so it is trusted as its owner's code is."""

import hashlib
import io
from functools import partial
from pathlib import Path
from typing import Any

from gymnasium.spaces import Box
from stable_baselines3.common.save_util import load_from_zip_file

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Game
from astorids_gym.core.learning import seat_by_seat
from astorids_gym.core.model import ObservingPolicy
from astorids_gym.envs.setup import STAMP, stamp


def load_zip(path: Path, game: Game) -> ObservingPolicy:
    """A model of any algorithm, trained on one of this game's environments by the side or by the seat."""
    try:
        content = path.read_bytes()
        data, parameters, _ = load_from_zip_file(io.BytesIO(content), device="cpu")
        spaces = data["observation_space"], data["action_space"]
        extras = {"use_sde": True} if data.get("use_sde") else {}
        network = data["policy_class"](*spaces, lambda _: 0.0, **data["policy_kwargs"] | extras)
        network.load_state_dict(parameters["policy"])
    except OSError as error:
        raise UsageError(f"Cannot read the model {path}: {error.strerror or error}.") from None
    except Exception as error:  # a damaged pickle can raise anything
        raise UsageError(f"{path} is damaged or is not a Stable-Baselines3 model: {error!r}.") from None
    trained_on, repeat = getattr(spaces[0], STAMP, ("an unknown environment", 1))
    if trained_on == stamp(seat_by_seat(game)):
        game = seat_by_seat(game)
    if trained_on != stamp(game):
        raise UsageError(f"The model {path} was trained on {trained_on}, and this is {stamp(game)}.")
    version = hashlib.sha256(content).hexdigest()[:16]
    return ObservingPolicy(
        game.learning, partial(_decide, network), isinstance(spaces[1], Box), repeat, version
    )


def _decide(network: Any, observations: Array) -> Array:
    (inputs,) = network.observation_space.shape
    if inputs not in (observations.shape[2], observations[0].size):
        raise UsageError(f"This model plays a side of {inputs // observations.shape[2]} seats only.")
    actions, _ = network.predict(observations.reshape(-1, inputs), deterministic=True)
    return actions.reshape(*observations.shape[:2], -1)
