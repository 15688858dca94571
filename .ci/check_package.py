"""Installs the package as a user would, outside the checkout, and uses it there. Needs uv and Chromium.

python .ci/check_package.py wheel
python .ci/check_package.py git --python 3.13    # the last commit, by its git URL
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
GAMES = list(PROJECT["entry-points"]["astorids_gym.games"])


def run(*words: str | Path, code: int = 0) -> str:
    print("$", *words, flush=True)
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    if done.returncode != code:
        sys.exit(f"{done.stdout}\nIt exited with {done.returncode}, not {code}.")
    return done.stdout


def install(source: str, python: str) -> Path:
    """Into a new environment, which goes first on the path. Gives its folder of packages."""
    run("uv", "venv", "--python", python, "env")
    os.environ.pop("PYTHONPATH", None)
    os.environ["PATH"] = f"{Path('env/bin').resolve()}{os.pathsep}{os.environ['PATH']}"
    os.environ["UV_CONSTRAINT"] = str(shutil.copy(ROOT / "constraints.txt", "pins.txt"))
    if source == "wheel":
        run("uv", "build", "--out-dir", "dist", ROOT)  # by way of the source archive, which checks that too
    requirement = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run("uv", "pip", "install", "--python", "env", requirement)
    shutil.rmtree("dist", ignore_errors=True)
    return next(Path("env/lib").glob("*/site-packages"))


def check_files(packages: Path) -> None:
    tracked = run("git", "-C", ROOT, "ls-files", "astorids_gym").splitlines()
    if missing := [name for name in tracked if not (packages / name).is_file()]:
        sys.exit(f"The package lacks {', '.join(missing)}.")


def borrow_kernels(packages: Path) -> None:
    """This hides no missing file: a compiled kernel is used only if all its game's sources are the same."""
    for kernel in ROOT.glob("astorids_gym/**/__pycache__/*.nb[ic]"):
        target = packages / kernel.relative_to(ROOT)
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(kernel, target)


def add_extra(game: str) -> None:
    """By the command that its absence prints."""
    message = run("astorids", "match", "bots", "bots", "--game", game, code=2)
    run("sh", "-c", message.partition("Install it with: ")[2].strip() or "false")


def play_baselines(game: str) -> Path:
    """Gives the page of the last match, whose result is beside it."""
    page, models = Path(f"{game}.html"), sorted(ROOT.glob(f"astorids_gym/games/{game}/trained/*.npz"))
    for model in models:
        saved = "--replay", page, "--json", page.with_suffix(".json")
        run("astorids", "match", model.stem, "bots", "--game", game, "--strict", *saved)
    return page


def watch(pages: list[Path]) -> None:
    """Each must show its match's last step and verdict, with no error."""
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        tab, faults = playwright.chromium.launch(executable_path=chromium).new_page(), []
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        for page in pages:
            print("Opening", page, flush=True)
            steps = json.loads(page.with_suffix(".json").read_text("utf-8"))["steps"]
            tab.goto(f"{page.resolve().as_uri()}#step={steps}")
            expect(tab.locator("#step")).to_have_text(f"step {steps}", timeout=30_000)
            expect(tab.locator("#winner")).to_have_text(re.compile("wins|Draw"))
    if faults:
        sys.exit("\n".join(faults))


def check(source: str, python: str) -> None:
    packages = install(source, python)
    check_files(packages)
    borrow_kernels(packages)
    run("astorids", "league", "--games-per-pair", "2", "--set", "battle_seconds=2")
    for game in PROJECT["optional-dependencies"].keys() & GAMES:
        add_extra(game)
    watch([play_baselines(game) for game in GAMES])
    run("astorids", "site", "--games-per-pair", "2", "--set", "battle_seconds=2")
    for language in ("python", "rust", "javascript"):
        run("astorids", "new", language, "--lang", language)
    run("astorids", "match", "python/my_agent.py", "bots", "--strict", "--set", "battle_seconds=2")
    print(f"The package works, installed by {source}, on {run('python', '--version').strip()}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", choices=["wheel", "git"])
    parser.add_argument("--python", default=sys.executable, help="a version or an absolute path")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        check(arguments.source, arguments.python)
