from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from astorids_gym.cli.options import Game
from astorids_gym.core.registry import DEFAULT_GAME, load_game


def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    lang: Annotated[str, Option(metavar="NAME", help="python, rust or javascript.")] = "python",
    game: Game = DEFAULT_GAME,
) -> None:
    """Start an entry that stands alone: an agent, its dependencies and a Dockerfile."""
    from astorids_gym.competition.workshop.kits import write_kit

    write_kit(folder, lang.lower(), load_game(game).name)
    print(f"Wrote an entry in {folder}. Start with {folder / 'README.md'}.")
