import os
import signal
import subprocess
import sys
import textwrap
import threading
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from astorids_gym.competition.agents.server import AgentServer, with_agents
from astorids_gym.core.errors import UsageError
from astorids_gym.core.registry import GROUP, load_game

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests on Docker run one after another: each run clears up after any other that was killed."""
    for item in items:
        if "docker_client" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("docker"))


def require(available, what):
    """Skip where something optional is missing, unless this is the CI that must have everything."""
    if not available:
        must_run = os.environ.get("CI") and not os.environ.get("ASTORIDS_TESTS_MAY_SKIP")
        (pytest.fail if must_run else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def needs():
    return require


@pytest.fixture(params=sorted(entry_points(group=GROUP).names), scope="module")
def every_game(request):
    try:
        return load_game(request.param)
    except UsageError as missing:
        require(False, f"an extra. {missing}")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Compile once, so that the processes that tests start find the cache."""
    load_game().compile()


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def docker_client():
    import docker

    try:
        client = docker.from_env()
        ready = client.info()["OSType"] == "linux"
    except (docker.errors.DockerException, OSError):
        ready = False
    require(ready, "a running Docker engine for Linux containers")
    return client


class Command:
    """The real `astorids` program, run in a folder of the test's own."""

    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start(self, *words, env=None, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        command = [sys.executable, "-m", "astorids_gym.competition", *map(str, words)]
        options = {"cwd": self.folder, "env": os.environ | (env or {})} | pipes | options
        self.started.append(subprocess.Popen(command, **options))
        return self.started[-1]

    def __call__(self, *words, code=0, **options):
        """Its output, once it has ended with the expected exit code."""
        process = self.start(*words, **options)
        output, _ = process.communicate(timeout=600)
        assert process.returncode == code, output
        return output

    def refuses(self, *words, code=2, **options):
        """The message with which it turns down bad input."""
        output = self(*words, code=code, **options)
        assert "Traceback" not in output
        return output


@pytest.fixture
def astorids(tmp_path):
    command = Command(tmp_path)
    yield command
    for process in command.started:
        with process:
            process.kill()


@pytest.fixture
def agent_file(tmp_path):
    """Writes an agent whose `get_action` has the given body, and gives its path."""

    def write(body='return {"ships": []}', name="agent.py", top=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "import os, sys, time\nfrom astorids_gym.competition import Player, ship_command\n"
            f"{top}\n\nclass Mine(Player):\n    def get_action(self, state):\n"
            + textwrap.indent(textwrap.dedent(body), " " * 8)
        )
        return str(path)

    return write


@pytest.fixture
def serve():
    """Serves an agent class on a free port of this process, and gives its address."""
    servers = []

    def start(new_agent):
        servers.append(AgentServer(with_agents(new_agent)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"ws://127.0.0.1:{servers[-1].port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def tiny_entry(tmp_path):
    """Writes a folder with a Dockerfile, whose agent runs `act` on each step and then coasts."""

    def write(act="", dockerfile="", name="tiny"):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        (folder / "server.py").write_text(Path(__file__).with_name("tiny_server.py").read_text())
        (folder / "act.py").write_text(textwrap.dedent(act))
        (folder / "Dockerfile").write_text(
            'FROM python:3.13-slim\nCOPY server.py act.py /\nCMD ["python", "-u", "/server.py"]\n'
            + dockerfile
        )
        return folder

    return write


@pytest.fixture
def containers(docker_client, tmp_path_factory, monkeypatch):
    """Lists the containers that this test has made. None may be left when it ends."""
    scratch = str(tmp_path_factory.mktemp("locks"))  # each container is labelled with a lock in here
    monkeypatch.setenv("TMPDIR", scratch)
    monkeypatch.setattr("tempfile.tempdir", scratch)

    def current():
        listed = docker_client.api.containers(all=True, filters={"label": "astorids.owner"})
        return [each for each in listed if each["Labels"]["astorids.owner"].startswith(scratch)]

    yield current
    assert not current()
