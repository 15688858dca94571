"""From a spec to a policy: a bot, a trained baseline, an `.npz` model or a Stable-Baselines3 `.zip`."""

from collections.abc import Iterable
from pathlib import Path

from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.extras import needs_extra
from astorids_gym.core.game import Game, Policy
from astorids_gym.core.model import Model


def trained_names(game: Game) -> list[str]:
    models = game.learning.trained.glob("*.npz") if hasattr(game, "learning") else ()
    return sorted(path.stem for path in models)


def _among(spec: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if name.lower() == spec.lower()), None)


def names_a_model(game: Game, spec: str) -> bool:
    return spec.lower().endswith((".npz", ".zip")) or bool(_among(spec, trained_names(game)))


def load_model(game: Game, spec: str) -> Model:
    built_in = _among(spec, trained_names(game))
    return Model.load(game.learning.trained / f"{built_in}.npz" if built_in else Path(spec), game)


def load_policy(game: Game, spec: str) -> Policy:
    """A `.zip` holds pickles, so loading one runs its author's code."""
    folded = spec.lower()
    if bot := _among(spec, game.bots):
        return game.bots[bot]
    if _among(spec, trained_names(game)) or folded.endswith(".npz"):
        return load_model(game, spec).policy(game)
    if folded.endswith(".zip"):
        with needs_extra("sb3"):
            from astorids_gym.envs.sb3_model import load_zip

        return load_zip(Path(spec), game)
    nearest = unknown("opponent", spec, [*game.bots, *trained_names(game)])
    raise UsageError(f"{nearest} It may also be a .npz or .zip model.")
