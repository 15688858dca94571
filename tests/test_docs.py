"""The manual's links lead somewhere, its Python runs, and its commands exist. The quick ones run too."""

import re
import shlex
import shutil
import sys
from itertools import groupby
from pathlib import Path

import pytest
from typer.main import get_command

from astorids_gym.cli import app
from astorids_gym.core.errors import UsageError

ROOT = Path(__file__).parent.parent
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "competition" / "README.md", *DOCS]
EXTRAS = {"jax", "jumanji", "optax", "pettingzoo", "stable_baselines3"}
PROGRAM = get_command(app)

# A shell line is run if it is of a quick kind, and needs no person, server, container or trained model.
QUICK = re.compile(
    r"cd \w|astorids (arcade|match|new|schema|site|watch|league .*--replays|.*--(quick|parse-only))"
)
NOT_ALONE = re.compile(r"--watch|docker:|://|localhost|\.npz|\.zip")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```(?:{language})\n(.*?)^ *```", page.read_text("utf-8"))


def commands(page):
    """The words of each simple command in its shell blocks."""
    for line in "".join(blocks(page, "sh|bash|shell")).replace("\\\n", "").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        yield from (list(words) for _, words in groupby(lexer, {"&&", "|", ">", ";"}.__contains__))


def subcommand(words):
    """The command that these words name, and its arguments."""
    command = PROGRAM
    while words and hasattr(command, "commands") and words[0].islower() and words[0].isalpha():
        command, words = command.commands[words[0]], words[1:]
    return command, words


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def reader(tmp_path, monkeypatch, needs):
    """Runs an example in a folder like a reader's. It skips one that needs a missing extra."""
    for folder in ("entry", "competition"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("rust", "javascript"))
    (tmp_path / "issue.md").write_text(f"id: mine\nrepo_url: https://github.com/me/mine/commit/{'a1' * 20}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path.copy())  # loading an agent adds its folder
    monkeypatch.setattr("webbrowser.open", lambda address: True)

    def run(example, *arguments, **options):
        try:
            return example(*arguments, **options)
        except (ModuleNotFoundError, UsageError) as error:
            needs(
                "Install it with" not in str(error) and getattr(error, "name", "") not in EXTRAS,
                f"an extra. {error}",
            )
            raise

    return run


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in readme] == []


def test_the_page_of_commands_has_every_command():
    listed = re.findall(r"`(\w+)", (ROOT / "docs" / "commands.md").read_text("utf-8"))
    assert PROGRAM.commands.keys() - listed == set()


@each_page
def test_commands_named_in_the_text_have_those_options(page):
    for span in re.findall(r"`astorids ([^`]+)`", page.read_text("utf-8")):
        command, words = subcommand(span.split())
        options = {"--help", *(name for parameter in command.params for name in parameter.opts)}
        assert {word for word in words if word.startswith("--")} <= options, span


@each_page
def test_shell_examples_are_accepted_and_the_quick_ones_run(page, reader, monkeypatch):
    for program, *words in commands(page):
        line = " ".join([program, *words])
        if program == "astorids":
            command, arguments = subcommand(words)
            command.make_context(line, list(arguments))
        if QUICK.match(line) and not NOT_ALONE.search(line):
            if program == "cd":
                monkeypatch.chdir(*words)
            else:
                assert not reader(PROGRAM.main, words, standalone_mode=False), line


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(example, id=f"{page.name}-{number}")
        for page in PAGES
        for number, example in enumerate(blocks(page, "python|py"), 1)
    ],
)
def test_python_examples_run(example, reader, capsys):
    reader(exec, example, {"__name__": "example"})
    output = capsys.readouterr()
    assert "Traceback" not in output.out + output.err  # an agent's error does not stop its match
    assert bool(output.out) == ("print(" in example)
