"""A local stand-in for GitHub: its git repositories, its issue API, and a runner for the real workflows."""

import json
import os
import shlex
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import Template

import pytest
import yaml

CONTEST = """
games_per_pair: 2
games_per_baseline: 2
baselines: [idle]
settings: {battle_seconds: 1, decision_ms: 5000}
trusted_authors: [Trusted-Account]
"""


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *map(str, words)], cwd=folder, text=True).strip()


class Api(BaseHTTPRequestHandler):
    def answer(self):
        hub, path = self.server.hub, self.path.partition("?")[0].removeprefix("/repos/host/arena/")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        assert self.headers["Authorization"] == "Bearer token"
        reply = {}
        match self.command, path.split("/"):
            case "GET", ["issues", number, "comments"]:
                reply = hub.comments.get(int(number), [])
            case "POST", ["issues", number, "comments"]:
                assert len(body["body"]) <= 65_536
                hub.comments.setdefault(int(number), []).append(
                    body | {"user": {"login": "github-actions[bot]"}}
                )
            case _:
                hub.calls.append((self.command, path))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class Hub:
    def __init__(self, root, astorids, workflows, port):
        self.root, self.astorids, self.workflows = root, astorids, workflows
        self.comments, self.calls, self.runs = {}, [], 0
        self.env = {
            "GITHUB_API_URL": f"http://127.0.0.1:{port}",
            "GITHUB_REPOSITORY": "host/arena",
            "GITHUB_REF_NAME": "main",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{root.as_uri()}/.insteadOf",
            "GIT_CONFIG_VALUE_0": "https://github.com/",
        }
        self.origin = root / "arena.git"
        git(root, "init", "-q", "--bare", "-b", "main", self.origin)
        house = json.dumps({"_note": "house entries", "house": "random"})
        self.push({"competition/contest.yaml": CONTEST, "competition/entries.json": house})

    def clone(self):
        self.runs += 1
        folder = self.root / f"checkout-{self.runs}"
        git(self.root, "init", "-q", "-b", "main", folder)
        git(folder, "remote", "add", "origin", self.origin)
        if git(self.origin, "branch"):
            git(folder, "pull", "-q", "origin", "main")
        return folder

    def push(self, files):
        folder = self.clone()
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.commit(folder)
        git(folder, "push", "-q", "origin", "main")

    def read(self, name):
        return git(self.origin, "show", f"main:{name}")

    def entries(self):
        return json.loads(self.read("competition/entries.json"))

    def commit(self, folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-q", "--allow-empty", "-m", "A change")
        return git(folder, "rev-parse", "HEAD")

    def host(self, files, name="agent"):
        """Puts a folder's files in a new commit of an entrant's repository, and gives the link to it."""
        repository = self.root / "entrant" / name
        shutil.copytree(files, repository, dirs_exist_ok=True, symlinks=True)
        git(repository, "init", "-q")
        return f"https://github.com/entrant/{name}/commit/{self.commit(repository)}"

    def event(
        self, number, id, url, action="labeled", author=(1, "first-account"), at="2030-01-01T00:00:00Z"
    ):
        user = {"id": author[0], "login": author[1]}
        body = f"### Entry\n\n```yaml\nid: {id}\nrepo_url: {url}\n```"
        issue = {"number": number, "user": user, "updated_at": at, "body": body}
        return {
            "action": action,
            "issue": issue,
            "sender": user,
            "label": {"name": "evaluate"},
            "changes": {"body": {}},
        }

    def job(self, workflow, name, temp, event=None, checkout=None, code=0, **env):
        """Runs a job's own commands in a fresh checkout, and gives its outputs."""
        temp.mkdir(exist_ok=True)
        (temp / "event.json").write_text(json.dumps(event))
        (temp / "outputs").write_text("")
        env |= self.env | {
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_OUTPUT": str(temp / "outputs"),
        }
        checkout = checkout or self.clone()
        for step in yaml.safe_load((self.workflows / workflow).read_text())["jobs"][name]["steps"]:
            if "run" in step:
                program, *words = (
                    Template(word).substitute(env, RUNNER_TEMP=temp) for word in shlex.split(step["run"])
                )
                token = {"GITHUB_TOKEN": "token" if "GITHUB_TOKEN" in step.get("env", {}) else ""}
                assert program == "astorids"
                assert all((name in env) == (name in step.get("env", {})) for name in ("TICKET", "SHARD"))
                self.log = self.astorids(*words, cwd=checkout, env=env | token, code=code)
        return dict(line.split("=", 1) for line in (temp / "outputs").read_text().splitlines())

    def receive(self, event):
        return self.job("evaluate-entry.yml", "receive", self.root / "temp", event).get("ticket")

    def evaluate(self, event):
        """The first two jobs. Gives what the third needs."""
        ticket, temp = self.receive(event), self.root / f"temp-{self.runs}"
        self.job("evaluate-entry.yml", "evaluate", temp, TICKET=ticket)
        return ticket, temp

    def admit(self, ticket, temp, **options):
        self.job(
            "evaluate-entry.yml",
            "admit",
            temp,
            TICKET=ticket,
            REPLAYS_URL="https://replays.invalid",
            **options,
        )
        return self.last_comment(json.loads(ticket)["issue"])

    def league(self):
        temp = self.root / f"temp-{self.runs}"
        self.job("league.yml", "play", temp, SHARD="1/1")
        self.job("league.yml", "publish", temp)
        return temp

    def last_comment(self, number):
        return self.comments[number][-1]["body"]


@pytest.fixture
def hub(tmp_path, astorids, repository, needs, monkeypatch):
    needs(shutil.which("git"), "git")
    (tmp_path / "hub").mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.hub = Hub(tmp_path / "hub", astorids, repository / ".github" / "workflows", server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.hub
        server.shutdown()
