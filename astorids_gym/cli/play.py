from typing import Annotated

from typer import Argument, Option

from astorids_gym.cli.match import show_result
from astorids_gym.cli.options import SPEC_HELP, Fixed, Game, Overrides, Port, ReplayFile, Seed, terms_from
from astorids_gym.cli.viewing import live_view, prepare_replay, viewers
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME


def play(
    opponent: Annotated[str | None, Argument(help=f"{SPEC_HELP} By default, the first baseline.")] = None,
    wingmen: Annotated[
        str | None, Option(metavar="SPEC", help="The built-in agent or model that plays beside you.")
    ] = None,
    seed: Seed = 0,
    fixed: Fixed = False,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
    replay: ReplayFile = None,
    port: Port = 0,
) -> None:
    """Play a match yourself, by keyboard in a browser."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.policy import PolicyEntry
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.competition.match.human import SEAT, Human
    from astorids_gym.competition.match.venue import Venue
    from astorids_gym.core.registry import load_game

    terms, rules = terms_from(game, True, fixed, overrides), load_game(game)
    scene = rules.artist.scene(terms.settings(seed))
    rival, crew = (parse_entry(spec or rules.baselines[0], game) for spec in (opponent, wingmen))
    if not isinstance(crew, PolicyEntry):
        raise UsageError(f"--wingmen takes a built-in agent or a model, not {crew.spec!r}.")
    prepare_replay(replay)
    with ProgressBar() as progress:
        progress.working(f"Building {rival.name}")
        rival.build()
    with Venue(terms, attended=True) as venue, live_view(port, SEAT) as server:
        you = PolicyEntry("Human", "human", game, Human(server, scene, crew.policy))
        result = venue.play([you, rival], seed, observers=viewers(replay, server))
    show_result(result, [you, rival])
