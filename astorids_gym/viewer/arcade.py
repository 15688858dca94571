"""A page on which a game's levels play each other, or a person, with no server."""

from pathlib import Path
from typing import Any

import msgspec

from astorids_gym.core.curriculum import curriculum_of
from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Game
from astorids_gym.core.model import Model
from astorids_gym.core.port import load_port, ported_games
from astorids_gym.viewer.page import WEB, bundle, render


def arcade_page(game: Game, models: Path | None = None, home: str = "") -> str:
    """`models` is a folder with a model for each stage of the game's curriculum; by default, its own."""
    if game.name not in ported_games():
        raise UsageError(f"{game.name} has no port to the browser. Try --game {' or '.join(ported_games())}.")
    port, curriculum = load_port(game.name), curriculum_of(game)
    levels: list[dict[str, Any]] = [
        {"title": title, "bot": spec} for title, spec in curriculum.levels.items()
    ]
    for stage in curriculum.stages:
        path = (models or game.learning.trained) / f"{stage.name}.npz"
        levels.append({"title": stage.name, "layers": _layers(Model.load(path, game), path)})
    conditions = []
    for title, overrides in (curriculum.conditions or {"normal": {}}).items():
        settings = game.settings(0, True, overrides)
        conditions.append(
            {"title": title, "settings": port.settings(settings), "scene": game.artist.scene(settings)}
        )
    data = msgspec.to_builtins({"constants": port.constants(), "levels": levels, "conditions": conditions})
    script = bundle(port.script) + bundle(WEB / "arcade.js")
    return render("arcade.html", script, port=port, sides=game.sides, data=data, home=home)


def _layers(model: Model, path: Path) -> list[dict[str, Any]]:
    header, weights = model.header, model.weights
    if (
        header.network.activation != "tanh"
        or header.network.entities
        or not header.continuous
        or header.repeat > 1
    ):
        raise UsageError(
            f"The page plays only the kind of network that `train es` makes, and {path} is another."
        )
    names = [f"dense{layer}" for layer in range(len(header.network.hidden) + 1)]
    return [{"rows": weights[name].T.tolist(), "biases": weights[f"{name}_bias"].tolist()} for name in names]
