"""The standings of a league, and their Markdown page."""

from collections import Counter
from typing import NamedTuple

from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.ledger import Tally
from astorids_gym.competition.league.ratings import MODEL, Outcome, Rating, conservative, rate_counts
from astorids_gym.competition.text import Table, cell, code, fenced, one_line, tail

MAX_PAGE_BYTES = 450_000  # GitHub stops rendering at about 500 KiB
MAX_HEAD_TO_HEAD, MAX_PROBLEMS, MAX_LOGS = 60, 100, 20


class Standing(NamedTuple):
    name: str
    rating: Rating
    overall: Tally
    against: dict[str, Tally]
    provisional: bool  # some of its matches are unplayed


def standings(league: League) -> list[Standing]:
    """Best first. Entries that have played nothing come last."""
    counts: Counter[Outcome] = Counter()
    for (first, second), pairing in league.ledger.pairings.items():
        tally = pairing.tallies[0]
        counts.update({(first, second, 1): tally.wins, (first, second, 0.5): tally.draws})
        counts[first, second, 0] += tally.losses
    ratings = rate_counts(counts)
    unfinished = league.unfinished()
    rows = []
    for name in league.entries:
        against = {other: league.ledger.against(name, other) for other in league.entries if other != name}
        rating = ratings.get(name, MODEL.create_rating())
        rows.append(Standing(name, rating, Tally.total(against.values()), against, name in unfinished))
    return sorted(
        rows, key=lambda row: (not row.overall.matches, -round(conservative(row.rating), 6), row.name)
    )


def standings_table(rows: list[Standing]) -> Table:
    header = ["#", "Agent", "μ", "σ", "μ − 3σ", "Matches", *Tally().cells()]
    return Table(
        header,
        [
            [
                f"{rank}{'†' * row.provisional}",
                row.name,
                *(f"{figure:z.2f}" for figure in (row.rating.mu, row.rating.sigma, conservative(row.rating))),
                str(row.overall.matches),
                *(text if row.overall.matches else "–" for text in row.overall.cells().values()),
            ]
            for rank, row in enumerate(rows, 1)
        ],
        names=1,
    )


def head_to_head_table(rows: list[Standing]) -> Table:
    def win_rate(row: Standing, column: Standing) -> str:
        tally = row.against.get(column.name)
        return f"{tally.win_rate:.0%}" if tally and tally.matches else "–"

    ranks = [str(rank) for rank in range(1, len(rows) + 1)]
    grid = [
        [rank, row.name, *(win_rate(row, other) for other in rows)]
        for rank, row in zip(ranks, rows, strict=True)
    ]
    return Table(["#", "Agent", *ranks], grid, names=1)


def problems(league: League, rows: list[Standing]) -> list[tuple[str, str, str]]:
    """The name, worst trouble and log of each entry that had any."""
    found = [
        (name, f"set aside, failed to {failure.stage}: {failure.reason}", failure.log)
        for name, failure in league.set_aside.items()
    ]
    troubled = [(row.name, row.overall.troubled) for row in rows if row.overall.troubled]
    return found + [(name, one_line(stats.trouble), tail(stats.log or "")) for name, stats in troubled]


def leaderboard_page(league: League, rows: list[Standing], title: str) -> str:
    """However large the league, the page stays small enough for GitHub to render."""
    shown = len(rows)
    while len((page := _page(league, rows, title, shown)).encode()) > MAX_PAGE_BYTES:
        shown = shown * 3 // 4
    return page


def _page(league: League, rows: list[Standing], title: str, shown: int) -> str:
    terms, best = league.terms, rows[: min(shown, MAX_HEAD_TO_HEAD)]
    listed = MAX_PROBLEMS * shown // len(rows)
    parts = [
        f"# {one_line(title)}",
        f"{len(rows)} entries, {league.ledger.matches:,} matches of {terms.game} "
        f"(rules version {terms.rules_version}, {terms.describe()}). "
        "Ranked by TrueSkill's μ − 3σ, with all results weighed together. "
        "The margin is the mean lead in score.",
        standings_table(rows[:shown]).markdown(),
    ]
    if rows[shown:]:
        parts.append(f"The other {len(rows[shown:])} entries do not fit on this page. The site has them all.")
    if any(row.provisional for row in rows):
        parts.append("† Provisional: some of its matches are still unplayed.")
    among = f", among the best {len(best)}. The site has every pair" if len(best) < len(rows) else ""
    parts += [
        "## Head to head",
        f"The row's win rate against the column{among}.",
        head_to_head_table(best).markdown(),
    ]
    if found := problems(league, rows):
        parts.append("## Problems")
    for number, (name, trouble, log) in enumerate(found[:listed]):
        parts.append(f"**{cell(name)}**: {code(trouble)}")
        if log and number < MAX_LOGS:
            parts.append(fenced(log))
    if found[listed:]:
        parts.append(f"{len(found[listed:])} more do not fit on this page.")
    return "\n\n".join(parts) + "\n"
