from pathlib import Path
from typing import Annotated

from typer import Option

from astorids_gym.cli.options import RUNS, Game
from astorids_gym.core.registry import DEFAULT_GAME


def arcade(
    game: Game = DEFAULT_GAME,
    run: Annotated[
        Path | None, Option(metavar="DIR", help="Take the trained levels from this run of `train es`.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = RUNS / "arcade.html",
) -> None:
    """Write a page on which to watch or play a game's levels, with no server."""
    from astorids_gym.competition.files import replace_text
    from astorids_gym.core.registry import load_game
    from astorids_gym.viewer.arcade import arcade_page

    replace_text(out, arcade_page(load_game(game), run))
    print(f"Open {out} in a browser.")
