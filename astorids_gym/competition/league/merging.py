"""Results that were played elsewhere, such as those of a league's shards."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.results import ResultsFile
from astorids_gym.competition.match.result import Result


def news_in(paths: Iterable[Path], league: League, progress: Progress) -> Iterator[Result]:
    """The results that count in other files, and that the league lacks. Add each before taking the next."""
    ours = league.ledger
    for path in paths:
        progress.working(f"Merging {path}")
        theirs, new, stale = ours.blank(), 0, 0
        for result in theirs.counted_in(ResultsFile(path)):
            if any(theirs.discards[name] < ours.discards[name] for name in result.names.values()):
                stale += 1
            elif ours.lacks(result):
                new += 1
                yield result
        progress.note(f"{path} has {theirs.matches:,} results of this league, of which {new:,} are new.")
        if stale:
            progress.note(
                f"Left out {stale:,} that may be from before a --rerun. "
                f"Begin each shard from a copy of {league.file.path}."
            )
