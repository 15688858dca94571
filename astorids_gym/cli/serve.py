from contextlib import ExitStack
from typing import Annotated

from typer import Argument, Option

from astorids_gym.cli.options import SPEC_HELP, Game
from astorids_gym.core.registry import DEFAULT_GAME


def serve(
    agent: Annotated[str, Argument(help=SPEC_HELP)],
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8080,
    game: Game = DEFAULT_GAME,
    load_only: Annotated[
        bool, Option("--load-only", help="Load and compile, then exit: for an image's build.")
    ] = False,
) -> None:
    """Serve an agent over WebSocket."""
    from astorids_gym.competition.agents.server import AgentServer, with_agents, with_host
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.core.registry import load_game

    entry = parse_entry(agent, game)
    with ExitStack() as stack:
        if new_agent := entry.factory():
            load_game(game).compile()
            conversations = with_agents(new_agent)
        else:
            entry.build()
            conversations = with_host(sandbox := entry.host())
            stack.callback(sandbox.stop)
            sandbox.start(entry.name)
        if not load_only:
            server = stack.enter_context(AgentServer(conversations, host, port))
            print(f"Serving {entry.name} on ws://{host}:{server.port}/ws", flush=True)
            server.serve_forever()
