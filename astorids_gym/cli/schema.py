import json
from typing import Annotated

from typer import Argument

from astorids_gym.cli.options import Game
from astorids_gym.core.errors import unknown
from astorids_gym.core.registry import DEFAULT_GAME, load_game


def schema(
    message: Annotated[str | None, Argument(help="params, state or action. By default, all three.")] = None,
    game: Game = DEFAULT_GAME,
) -> None:
    """Print the JSON Schemas of a game's messages."""
    from astorids_gym.competition.workshop.schemas import schemas

    found = schemas(load_game(game))
    if message is not None and message.lower() not in found:
        raise unknown("message", message, found)
    print(json.dumps(found[message.lower()] if message else found, indent=2))
