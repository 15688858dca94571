"""What replays, the viewer and the site cost. Needs the test extra and Chromium."""

import itertools
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import ASTORIDS, Report, best, command_seconds
from playwright.sync_api import sync_playwright

from astorids_gym.competition import run_match
from astorids_gym.competition.match.recording import Recording
from astorids_gym.core.registry import load_game

STARTER = str(Path(__file__).parent.parent / "entry" / "my_agent.py")
FULL_LENGTH = {"team_lives": 1000}  # nobody is eliminated, so a match has all its 1,800 steps
WHEN_PLAYING = """() => new Promise(function look(done) {
    const moved = /step [1-9]/.test(document.getElementById("step")?.textContent);
    moved ? done(performance.now()) : requestAnimationFrame(() => look(done));
})"""
FRAME_RATE = """async () => {
    const start = await new Promise(requestAnimationFrame);
    for (let frame = 1; frame < 300; frame++) await new Promise(requestAnimationFrame);
    return 300_000 / (await new Promise(requestAnimationFrame) - start);
}"""


def sizes(report, folder):
    for name in ("match.replay", "match.html"):
        run_match(STARTER, STARTER, overrides=FULL_LENGTH, observers=[Recording(folder / name)])
        report.limit(f"A full `{name}`, both sides drawing", 400, (folder / name).stat().st_size / 1000, "KB")


def recording(report, folder, spec, label, pairs):
    with ExitStack() as stack:
        addresses = []
        for _ in range(2):
            command = [*ASTORIDS, "serve", spec, "--port", "0"]
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(server.kill)
            addresses.append(re.search(r"ws://\S+", server.stdout.readline())[0])

        def seconds(*observers):
            return best(lambda: run_match(*addresses, overrides=FULL_LENGTH, observers=observers), repeat=1)

        ratios = [seconds(Recording(folder / "timed.replay")) / seconds() for _ in range(pairs)]
    report.limit(
        f"Recording a WebSocket match of {label} adds", 10, 100 * statistics.median(ratios) - 100, "%"
    )


def page(report, folder):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        waits = []
        for _ in range(5):
            tab = browser.new_page(viewport={"width": 1440, "height": 860})
            tab.goto((folder / "match.html").as_uri(), wait_until="commit")
            waits.append(tab.evaluate(WHEN_PLAYING) / 1000)
            rate = tab.evaluate(FRAME_RATE)
            tab.close()
    report.time("From opening that page to playing", None, 1, statistics.median(waits), "s")
    report.row("Its frame rate, without a GPU", None, 60, round(rate), None, "/s", at_most=False)


def site(report, folder, entries=50, results=200_000):
    game, chance, names = load_game(), random.Random(0), [f"entry-{number}" for number in range(entries)]
    played = run_match("bots", "bots").to_dict()
    draws = [
        {name: getattr(game.settings(seed, False, {}), name) for name in game.drawn} for seed in range(999)
    ]
    matches = (
        (round, pair) for round in itertools.count() for pair in itertools.permutations(range(entries), 2)
    )
    with (folder / "results.jsonl").open("w") as file:
        for round, (blue, red) in itertools.islice(matches, results):
            changes = {
                "names": {"blue": names[blue], "red": names[red]},
                "winner": "blue" if chance.gauss(blue - red, 15) > 0 else "red",
                "round": round,
                "drawn": chance.choice(draws),
            }
            print(json.dumps(played | changes), file=file)
    words = ["site", *(f"{name}=bots" for name in names), "--turn-based", "--results", "results.jsonl"]
    seconds = command_seconds(*words, cwd=folder)
    assert f"{results:,} matches" in (folder / "runs/site/index.html").read_text("utf-8")
    report.time(f"The site of {entries} entries and {results:,} results", None, 15, seconds, "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report, folder = Report(), Path(name)
        sizes(report, folder)
        recording(report, folder, "bots", "bots", pairs=21)
        recording(report, folder, STARTER, "starter entries", pairs=7)
        page(report, folder)
        site(report, folder)
