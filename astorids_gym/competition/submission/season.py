"""The official league: played in a job that can write nothing, and published by one that runs no entry."""

import math
import secrets
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from astorids_gym.competition.agents.containers.checkout import GitEntry
from astorids_gym.competition.files import replace_text
from astorids_gym.competition.league.forecast import forecast
from astorids_gym.competition.league.leaderboard import leaderboard_page, standings
from astorids_gym.competition.league.league import League
from astorids_gym.competition.league.progress import Progress
from astorids_gym.competition.league.results import ResultsFile
from astorids_gym.competition.league.schedule import WHOLE, Shard, count_missing
from astorids_gym.competition.match.recording import ReplayFolder
from astorids_gym.competition.match.result import Result
from astorids_gym.competition.match.runner import Match
from astorids_gym.competition.submission.contest import LEADERBOARD, RESULTS, Contest
from astorids_gym.competition.submission.handover import Handover
from astorids_gym.competition.submission.repository import commit_at_tip
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import UsageError

SPARE_DISK_BYTES = 9 * 10**9  # the largest image, and its build cache
BUILDING_SHARE = 1 / 3  # of the time that is left, so that a run never goes on builds alone
MAX_REPLAYS = 300
JOB_HOURS = 2.5  # of matches: half of a job's time, as builds need some and shards are not quite even
MAX_JOBS = 16  # GitHub's free plan runs 20 at once, and submissions need a few


class FirstRoundReplays(ReplayFolder):
    def __init__(self, folder: Path, most: int) -> None:
        super().__init__(folder)
        self._most = most

    def finish(self, match: Match, result: Result) -> None:
        if result.round == 0 and len(list(self.folder.glob("*"))) < self._most:
            super().finish(match, result)


def plan_season(progress: Progress) -> list[Shard]:
    """A shard for each job that the missing matches call for. There is always one."""
    league = Contest.load().league().read()
    ahead = forecast(league)
    jobs = max(1, min(MAX_JOBS, math.ceil(ahead.hours / JOB_HOURS)))
    shards = [Shard(number, jobs) for number in range(1, jobs + 1)]
    shards = [shard for shard in shards if count_missing(league.ledger, ahead.left, league.rounds, shard)]
    progress.note(ahead.describe())
    return shards or [WHOLE]


def play_season(folder: Path, shard: Shard, seconds: float, progress: Progress) -> int:
    """Play what the official results lack, into the handover's own file. Gives the number of matches."""
    deadline, played, handover = time.monotonic() + seconds, 0, Handover.of_shard(folder, shard)
    seed = secrets.randbits(53)  # fresh, so that no entrant can know the maps
    with handover.reporting() as failures:
        league = Contest.load().league(handover.results, shard)
        league.set_aside = failures
        for record in ResultsFile(RESULTS).read():
            league.ledger.add(record)
        observers = [FirstRoundReplays(handover.replays, MAX_REPLAYS // shard.of)]
        with league.opened(progress):
            while time.monotonic() < deadline and (queue := _neediest_first(league)):
                wave = _build_wave(league, queue, deadline, progress)
                left = deadline - time.monotonic()
                played += league.play(progress, seed, seconds=left, observers=observers, among=wave)
                _prune(league, keep=_neediest_first(league)[:1])
    return played


def _neediest_first(league: League) -> list[str]:
    """The entry with the most matches to play, then its opponents, then the rest that have any."""
    pairs = {pair: count for pair, count in league.left().items() if not league.set_aside.keys() & set(pair)}
    need = Counter[str]()
    for pair, count in pairs.items():
        need.update(dict.fromkeys(pair, count))
    names = [name for name, _ in need.most_common()]
    first_in_line = {name for pair in pairs if names[0] in pair for name in pair}
    return sorted(names, key=lambda name: name not in first_in_line)


def _build_wave(league: League, queue: list[str], deadline: float, progress: Progress) -> list[str]:
    """Build as many entries as the disk and the time allow. A runner cannot hold every image at once."""
    enough = time.monotonic() + BUILDING_SHARE * (deadline - time.monotonic())
    wave: list[str] = []
    for name in queue:
        if len(wave) >= 2 and (time.monotonic() > enough or _disk_is_low()):
            break
        wave += league.prepare([name], progress, deadline)
    return wave


def _prune(league: League, keep: list[str]) -> None:
    submissions = [entry for entry in league.entries.values() if isinstance(entry, GitEntry)]
    for entry in submissions:
        if entry.name in league.prepared and entry.name not in keep:
            entry.remove_image()
            league.prepared.remove(entry.name)
    if submissions and _disk_is_low():
        for kind in ("builder", "image"):
            subprocess.run(["docker", kind, "prune", "--force"], capture_output=True, check=False)


def _disk_is_low() -> bool:
    return shutil.disk_usage(".").free < SPARE_DISK_BYTES


def publish_season(folder: Path, progress: Progress) -> bool:
    """Add the scheduled results to the branch's tip, with a new leaderboard. Gives whether it changed."""
    handovers = Handover.all_in(folder)
    failures = {name: failure for each in handovers for name, failure in each.outcome()[0].items()}

    def update() -> list[Path]:
        contest = Contest.load()
        league = contest.league()
        with league.opened(progress):
            for handover in handovers:
                _take(handover, league, progress)
        unfinished = league.unfinished()
        league.set_aside = {name: failure for name, failure in failures.items() if name in unfinished}
        replace_text(LEADERBOARD, leaderboard_page(league, standings(league), contest.title))
        return [*league.file.paths(), LEADERBOARD]

    return commit_at_tip(update, "Update the league")


def _take(handover: Handover, league: League, progress: Progress) -> None:
    """One job's damaged results must not cost the others theirs."""
    try:
        taken, left = handover.copy_scheduled(league)
    except UsageError as error:
        progress.note(one_line(f"Left out the rest of a job's results. {error}", 1000))
    else:
        if handover.results.exists():
            progress.note(f"Took {taken:,} new results, and left out {left:,} that are not scheduled.")
