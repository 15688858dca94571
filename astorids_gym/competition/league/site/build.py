"""Writes a league's pages. They have no scripts, apart from replays and arcades, and load nothing."""

import re
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from astorids_gym.competition.files import replace_text
from astorids_gym.competition.league.leaderboard import Standing, standings
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.ratings import conservative
from astorids_gym.competition.league.site.featured import publish_replays
from astorids_gym.competition.league.site.histories import Histories
from astorids_gym.competition.match.recording import slug
from astorids_gym.competition.text import one_line, tail
from astorids_gym.core.port import load_port, ported_games
from astorids_gym.core.registry import load_game
from astorids_gym.viewer.arcade import arcade_page
from astorids_gym.viewer.page import WEB

FRONT_PAGE_REPLAYS = 6
MAX_HEATMAP = 200  # entries
GITHUB_COMMIT = re.compile(r"git:(https://github\.com/[\w.-]+/[\w.-]+?)(?:\.git)?/?@([0-9a-f]{40})", re.ASCII)


def build_site(league: League, title: str, out: Path, replays: Path | None, progress: Progress) -> None:
    """`league` has not read its results yet."""
    out.mkdir(parents=True, exist_ok=True)
    progress.working("Reading the results")
    histories = Histories(league)
    rows = standings(league)
    ranks = {row.name: rank for rank, row in enumerate(rows, 1)}
    featured = publish_replays(replays, out, progress) if replays else []
    featured.sort(key=lambda replay: sum(ranks.get(name, len(rows) + 1) for name in replay.names))

    progress.working("Writing the pages")
    arcades = {f"{game}.html": load_port(game).title for game in ported_games()}
    for game in ported_games():
        replace_text(out / f"{game}.html", arcade_page(load_game(game), home="index.html"))
    addresses = {name: f"entry-{slug(name)}.html" for name in ranks}
    pages = _templates(title=title, league=league, rows=rows, ranks=ranks, addresses=addresses)
    front = pages.get_template("index.html").render(
        scale=_rating_scale(rows),
        best=rows[:MAX_HEATMAP],
        replays=featured,
        shown=FRONT_PAGE_REPLAYS,
        arcades=arcades,
    )
    replace_text(out / "index.html", front)
    for row in rows:
        entry, history = league.entries[row.name], histories.of(row.name)
        commit = GITHUB_COMMIT.fullmatch(entry.spec)
        page = pages.get_template("entry.html").render(
            row=row,
            entry=entry,
            commit_address=commit and commit.expand(r"\1/commit/\2"),
            settings=history.by_setting,
            slowest=np.percentile(history.slowest_ms or [0], [50, 100]),
            failures=history.failures,
            replays=[replay for replay in featured if row.name in replay.names],
            shown=FRONT_PAGE_REPLAYS,
        )
        replace_text(out / addresses[row.name], page)


def _templates(**shared: Any) -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("pages"), WEB]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.globals |= shared
    pages.filters |= {"show": format, "conservative": conservative, "one_line": one_line, "tail": tail}
    return pages


def _rating_scale(rows: list[Standing]) -> tuple[float, float]:
    """The least rating on the chart of intervals, and the chart's length."""
    rated = [row.rating for row in rows if row.overall.matches]
    low = min(map(conservative, rated), default=0.0)
    return low, max((rating.mu + 3 * rating.sigma - low for rating in rated), default=1.0)
