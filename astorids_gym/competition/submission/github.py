"""The little that a workflow needs of GitHub, found through the variables that its runner sets."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import requests

from astorids_gym.core.errors import HostFault, UsageError

BOT = "github-actions[bot]"
PAGE_SIZE, MAX_PAGES = 100, 30


def variable(name: str) -> str:
    if not os.environ.get(name):
        raise UsageError(f"This command is for GitHub workflows, and needs the variable {name}.")
    return os.environ[name]


def read_event() -> dict[str, Any]:
    """The issue as it was when the event fired. Read again from the API, it could have been edited since."""
    return json.loads(Path(variable("GITHUB_EVENT_PATH")).read_bytes())


def set_output(name: str, value: str) -> None:
    assert "\n" not in value, "a second line would be a second output"
    with Path(variable("GITHUB_OUTPUT")).open("a", encoding="utf-8") as outputs:
        outputs.write(f"{name}={value}\n")


def answer(issue: int, text: str, spent_label: str | None = None) -> None:
    """Comment on an issue, and take off the label that asked for the answer."""
    _call("POST", f"issues/{issue}/comments", json={"body": text})
    if spent_label:
        _call("DELETE", f"issues/{issue}/labels/{spent_label}", tolerated=404)


def own_comments(issue: int) -> Iterator[str]:
    """What the workflows have written on an issue, oldest first."""
    for page in range(1, MAX_PAGES + 1):
        comments = _call(
            "GET", f"issues/{issue}/comments", params={"per_page": PAGE_SIZE, "page": page}
        ).json()
        yield from (each["body"] for each in comments if each["user"]["login"] == BOT)
        if len(comments) < PAGE_SIZE:
            return


def start_workflow(file: str) -> None:
    """A push made with the workflow's own token starts nothing, but a dispatch does."""
    _call("POST", f"actions/workflows/{file}/dispatches", json={"ref": variable("GITHUB_REF_NAME")})


def _call(method: str, path: str, tolerated: int = 0, **options: Any) -> requests.Response:
    url = f"{variable('GITHUB_API_URL')}/repos/{variable('GITHUB_REPOSITORY')}/{path}"
    headers = {"Authorization": f"Bearer {variable('GITHUB_TOKEN')}", "Accept": "application/vnd.github+json"}
    try:
        response = requests.request(method, url, headers=headers, timeout=30, **options)
        if response.status_code != tolerated:
            response.raise_for_status()
    except requests.RequestException as error:
        raise HostFault(f"A call to GitHub failed: {error}") from None
    return response
