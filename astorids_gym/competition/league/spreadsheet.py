"""The standings as CSV, which a spreadsheet opens with its names as text and its figures as numbers."""

import csv
import io
import re

from astorids_gym.competition.league.leaderboard import Standing
from astorids_gym.competition.league.ratings import conservative

COLUMNS = (
    *("agent", "rank", "mu", "sigma", "mu_minus_3_sigma", "matches", "wins", "draws", "losses"),
    *("win_rate", "margin", "decision_ms", "late_rate", "errors", "forfeits", "provisional"),
)
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
READ_AS_A_VALUE = re.compile(rf"true|false|({MONTH})[a-z]*[\W_]*\d.*", re.IGNORECASE)


def standings_csv(rows: list[Standing]) -> str:
    """It begins with a byte-order mark, without which Excel misreads UTF-8.

    The name comes first, as only there do its quotes hold in a spreadsheet that splits at semicolons.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for rank, row in enumerate(rows, 1):
        tally = row.overall
        rating = row.rating.mu, row.rating.sigma, conservative(row.rating)
        rates = tally.win_rate, tally.margin, tally.decision_ms, tally.late_rate
        writer.writerow(
            [
                *(_as_text(row.name), rank, *(round(figure, 4) for figure in rating)),
                *(tally.matches, tally.wins, tally.draws, tally.losses),
                *(round(rate, 4) if tally.matches else None for rate in rates),
                *(tally.errors, tally.forfeits, int(row.provisional)),
            ]
        )
    return "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """An apostrophe goes before a name that could be read as a formula, a number, a date or a truth value."""
    return name if name[0].isalpha() and not READ_AS_A_VALUE.fullmatch(name) else f"'{name}"
