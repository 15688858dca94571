"""Reading an entry out of an issue's Markdown. Only what a reader of the page can see counts."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import msgspec
import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import UsageError

MAX_BODY = 65_536  # GitHub's own limit
MAX_BLOCK = 4000
MAX_NESTED_FENCES = 3
MAX_ID = 48
KEYS = ("id", "repo_url", "commit")
KEY = re.compile(r"""(?:^|[{,])[ \t]*["']?(id|repo_url|commit)["']?[ \t]*:""", re.IGNORECASE | re.MULTILINE)
PLACEHOLDER = re.compile(r"<[\w -]+>")
BLANK_FIELD = "_No response_"
EXAMPLE = "https://github.com/OWNER/REPO/commit/HASH"

Fields = list[tuple[str, str]]


class BadEntry(UsageError):
    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"The entry cannot be read: {cause}. {one_line(advice, 500)}")


class Submission(msgspec.Struct, frozen=True):
    id: str
    owner: str
    repo: str
    commit: str

    @property
    def spec(self) -> str:
        return f"git:https://github.com/{self.owner}/{self.repo}@{self.commit}"


def parse_issue(body: str | None) -> Submission:
    """Raises `BadEntry` unless the text holds exactly one entry."""
    if len(body or "") > MAX_BODY:
        raise BadEntry("the text is too long", f"The limit is {MAX_BODY:,} characters.")
    text = (body or "").removeprefix("\ufeff").replace("\xa0", " ")
    candidates = [fields for fields in _candidates(text, MAX_NESTED_FENCES) if _keys(fields) - {"commit"}]
    if not candidates:
        raise BadEntry("no entry found", "Add a YAML block with the keys id and repo_url.")
    whole = [fields for fields in candidates if _keys(fields) >= {"id", "repo_url"}]
    entries = {_submission(fields) for fields in whole or candidates}
    if len(entries) > 1:
        raise BadEntry("more than one entry", "Keep one, and open another issue for each of the others.")
    return entries.pop()


def _keys(fields: Fields) -> set[str]:
    return {key for key, _ in fields}


def _candidates(text: str, depth: int) -> Iterator[Fields]:
    """An entry may be a code block, the answers under a form's headings, or bare lines of `key: value`."""
    answers: Fields = []
    bare_lines: list[str] = []
    heading = None
    tokens = MarkdownIt().parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        is_code = token.type in ("fence", "code_block")
        if not is_code and token.type != "inline":
            continue
        content = token.content if is_code else _without_comments(token)
        if before and before.type == "heading_open" and content.strip("`*: ").lower() in KEYS:
            heading = content.strip("`*: ").lower()
            continue
        if heading:
            is_answer = not (before and before.type == "heading_open") and content.strip() != BLANK_FIELD
            answers.append((heading, content if is_answer else ""))
            heading = None
        elif not is_code:
            bare_lines += [line for line in content.splitlines() if KEY.match(line)]
        elif depth and re.search(r"(?m)^ *(```|~~~)", content):
            yield from _candidates(content, depth - 1)
        elif KEY.search(content):
            yield _read_yaml(content)
    yield answers + ([(heading, "")] if heading else [])
    yield _read_yaml("\n".join(bare_lines))


def _without_comments(inline: Token) -> str:
    text = inline.content
    for child in inline.children or ():
        if child.type == "html_inline" and child.content.startswith("<!--"):
            text = text.replace(child.content, "", 1)
    return text


def _read_yaml(block: str) -> Fields:
    """Every value stays text: `007` and `off` are fine ids. Text that never was an entry gives nothing."""
    looks_like_entry = any(key.lower() == "repo_url" for key in KEY.findall(block))
    try:
        if len(block) > MAX_BLOCK:
            raise yaml.YAMLError(f"it is over {MAX_BLOCK:,} characters")
        mapping = yaml.compose(block.expandtabs(1), Loader=yaml.BaseLoader)
        if not isinstance(mapping, yaml.MappingNode):
            raise yaml.YAMLError("it is not a set of keys and values")
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:  # the last two: "\UFFFFFFFF"
        if not looks_like_entry:
            return []
        problem = getattr(error, "problem", None) or error
        raise BadEntry(
            "not valid YAML", f"Write one `key: value` a line, with the space ({problem})."
        ) from None
    fields = []
    for key, value in mapping.value:
        if isinstance(key, yaml.ScalarNode) and (name := key.value.lower()) in KEYS:
            if not isinstance(value, yaml.ScalarNode):
                raise BadEntry(f"{name} is not plain text", f"Write `{name}: value`, with no brackets.")
            fields.append((name, value.value))
    return fields


def _submission(fields: Fields) -> Submission:
    values = dict.fromkeys(KEYS, "")
    for key in KEYS:
        given = [value.strip() for name, value in fields if name == key]
        if len(given) > 1:
            raise BadEntry(f"{key} given twice", "Keep one.")
        if given and (placeholder := PLACEHOLDER.search(given[0])):
            raise BadEntry("placeholder not filled in", f"Replace {placeholder[0]} in {key}.")
        values[key] = given[0].strip("`<> ") if given else ""
        if key != "commit" and not values[key]:
            raise BadEntry(f"{key} missing", "An entry needs both id and repo_url.")
    owner, repo, linked = _read_url(values["repo_url"])
    commits = {_read_hash(text) for text in (linked, values["commit"].partition("#")[0].strip()) if text}
    if not commits:
        raise BadEntry("no commit given", f"Link to one commit, as in {EXAMPLE}")
    if len(commits) > 1:
        raise BadEntry("two different commits", "The one in repo_url is enough: remove the commit key.")
    return Submission(_read_id(values["id"]), owner, repo, commits.pop())


def _read_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", text):
        raise BadEntry("id has forbidden characters", "Use only lower-case letters, digits, - and _.")
    if len(text) > MAX_ID:
        raise BadEntry("id too long", f"It has {len(text)} characters, and the limit is {MAX_ID}.")
    return text.lower()


def _read_url(text: str) -> tuple[str, str, str]:
    """The owner, the repository, and the commit or branch that it links to, if any."""
    text = re.sub(r"^git@github\.com:", "github.com/", text)
    if not re.fullmatch(r"(https?://)?(www\.)?github\.com/\S*", text, re.IGNORECASE | re.ASCII):
        raise BadEntry("not a GitHub URL", f"repo_url must look like {EXAMPLE}")
    path = urlsplit(text if "://" in text.partition(".")[0] else f"//{text}").path
    owner, repo, view, reference, *deeper = [*filter(None, path.split("/")), "", "", "", ""]
    repo = repo.removesuffix(".git")
    if not re.fullmatch(r"[^\W_][\w-]{0,38}/(?!\.\.?$)[\w.-]{1,100}", f"{owner}/{repo}", re.ASCII):
        raise BadEntry("not a GitHub repository", f"repo_url must look like {EXAMPLE}")
    if view not in ("", "commit", "commits", "tree"):
        raise BadEntry("not a link to a commit", f"repo_url must look like {EXAMPLE}")
    if any(deeper):
        _read_hash(reference)
        raise BadEntry("link to a subfolder", "The Dockerfile must be at the top. End the link at the hash.")
    return owner, repo, reference


def _read_hash(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]+", text):
        raise BadEntry("branch instead of commit", f"A branch can change. Link to one commit: {EXAMPLE}")
    if len(text) != 40:
        raise BadEntry("commit hash not full length", "Give all 40 digits, as `git rev-parse HEAD` prints.")
    return text.lower()
