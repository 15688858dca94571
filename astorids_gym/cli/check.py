import textwrap
from collections import Counter
from contextlib import closing
from typing import Annotated

from typer import Argument, Exit, Option

from astorids_gym.cli.options import SPEC_HELP, Game, Overrides, Seed, terms_from
from astorids_gym.core.registry import DEFAULT_GAME

MARKS = {"pass": "pass", "fail": "FAIL", "skip": "skip"}


def check(
    agent: Annotated[str, Argument(help=SPEC_HELP)],
    wait: Annotated[
        int, Option(min=1, max=90, metavar="SECONDS", help="How long a server may take to start listening.")
    ] = 20,
    seed: Seed = 0,
    game: Game = DEFAULT_GAME,
    overrides: Overrides = None,
) -> None:
    """Try an agent as a league will, and say how to fix what fails."""
    from astorids_gym.cli.progress import ProgressBar
    from astorids_gym.competition.agents.specs import parse_entry
    from astorids_gym.competition.workshop.checkup import Checkup

    checkup = Checkup(parse_entry(agent, game), terms_from(game, True, False, overrides), seed, wait)
    outcomes: Counter[str] = Counter()
    explained = set()
    with ProgressBar() as progress, closing(checkup.findings()) as findings:
        progress.working("Checking")
        for point, outcome, detail, fix, log in findings:
            outcomes[outcome] += 1
            print(f"{MARKS[outcome]}  {point + ':':<25} {detail}", flush=True)
            if fix and detail not in explained:
                explained.add(detail)
                print(textwrap.indent(f"{log}\n" if log else "", "      | ", lambda _: True), end="")
                print(f"      Fix: {fix}", flush=True)
    if outcomes["fail"]:
        print(f"\n{outcomes['fail']} of {outcomes.total()} points failed.")
        raise Exit(1)
    print(f"\nAll {outcomes.total()} points passed.")
