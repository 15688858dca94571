from typing import Annotated

from typer import Argument, Option

from astorids_gym.cli.options import Game
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import DEFAULT_GAME


def serve(
    agent: Annotated[str, Argument(help="A bot, a model or a Python agent.")],
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8080,
    game: Game = DEFAULT_GAME,
    load_only: Annotated[
        bool, Option("--load-only", help="Load and compile, then exit: for an image's build.")
    ] = False,
) -> None:
    """Serve an agent over WebSocket."""
    from astorids_gym.competition.agents.server import AgentServer
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.core.registry import load_game

    entry = parse_entry(agent, game)
    new_agent = entry.factory()
    if new_agent is None:
        raise UsageError(f"{agent} is a server already. Only a bot, a model or a Python agent can be served.")
    load_game(game).compile()
    if not load_only:
        with AgentServer(new_agent, host, port) as server:
            print(f"Serving {entry.name} on ws://{host}:{server.port}/ws", flush=True)
            server.serve_forever()
