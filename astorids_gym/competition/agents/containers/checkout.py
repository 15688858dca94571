"""The entry `git:URL@SHA`: one commit, fetched alone and built from its Dockerfile."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from docker.errors import APIError

from astorids_gym.competition.agents.containers.engine import engine
from astorids_gym.competition.agents.containers.images import (
    ContainerEntry,
    build_image,
    tag_for,
    tagged_image,
)
from astorids_gym.competition.agents.entry import EntryFailure
from astorids_gym.competition.agents.program import Program
from astorids_gym.competition.text import one_line
from astorids_gym.core.errors import DISK_FULL, HostFault, UsageError

FETCH_SECONDS = 600
MAX_BYTES = 500 * 10**6
MAX_FILES = 50_000
SPEC = re.compile(r"git:(?P<url>[^-\s].*)@(?P<commit>[0-9a-f]{40})", re.IGNORECASE)
PASSWORD = re.compile(r"https?://[^/]*@", re.IGNORECASE)
LFS_POINTER = b"version https://git-lfs.github.com/spec/"
MAX_POINTER_BYTES = 1024
READ_BY_DOCKER = {"Dockerfile", ".dockerignore", "Dockerfile.dockerignore"}
LINK, SUBMODULE = b"120000", b"160000"
GIT_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"}

# What git says when a fetch fails.
NO_COMMIT = re.compile(r"not our ref|unadvertised object|couldn't find remote ref|no such remote ref")
OUR_FAULT = re.compile(
    r"could not resolve|failed to connect|timed out|connection reset|early eof"
    rf"|error: (5\d\d|429)|{DISK_FULL}"
)


class GitEntry(ContainerEntry):
    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game)
        if PASSWORD.search(spec):
            raise UsageError("A git: spec gets published, so it may hold no credentials. Give them to git.")
        if not (parts := SPEC.fullmatch(spec)):
            raise UsageError(f"A git spec is git:URL@SHA, with the full 40-digit commit hash, not {spec!r}.")
        self.url, self.commit = parts["url"], parts["commit"].lower()
        self._tag = tag_for(f"{self.url}@{self.commit}")

    def find_version(self) -> str:
        return self.commit

    def make_image(self) -> str:
        if image := tagged_image(self._tag):
            return image
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return build_image(self.name, Checkout(self, Path(scratch)).make(), self._tag)

    def remove_image(self) -> None:
        with engine() as client, suppress(APIError):
            client.images.remove(self._tag)


class Checkout:
    """The commit's files, with git's own folder kept apart: nothing of the fetch can reach a build."""

    def __init__(self, entry: GitEntry, scratch: Path) -> None:
        self._entry, self._store, self._files = entry, scratch / "store", scratch / "files"

    def make(self) -> Path:
        url, commit = self._entry.url, self._entry.commit
        self._files.mkdir()
        self._git("init", "--quiet", "--template=")
        self._git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, commit)
        if self._git("cat-file", "-t", commit).strip() != "commit":
            raise self._refusal(f"{commit} is not a commit")
        small_files = self._inspect_tree()
        self._git("checkout", "--quiet", "--detach", commit)
        for name in small_files:
            if (self._files / name).read_bytes().startswith(LFS_POINTER):
                raise self._refusal(
                    f"{name} is a Git LFS pointer, and LFS is not fetched: commit the file itself"
                )
        return self._files

    def _command(self, *words: str) -> list[str]:
        places = [f"--git-dir={self._store}", f"--work-tree={self._files}"]
        return ["git", *places, "-c", "core.autocrlf=false", "-c", f"core.hooksPath={os.devnull}", *words]

    def _git(self, *words: str) -> str:
        git = Program(self._command(*words), env=os.environ | GIT_ENVIRONMENT)
        deadline = time.monotonic() + FETCH_SECONDS
        try:
            while (code := git.exit_code(0.25)) is None:
                if time.monotonic() > deadline:
                    raise self._refusal(f"fetching it took over {FETCH_SECONDS // 60} minutes")
                with suppress(FileNotFoundError):  # git renames its files as it goes
                    self._check_size(sum(file.stat().st_size for file in self._store.rglob("*")))
        finally:
            git.kill()
        log = git.log()
        if code == 0:
            return log
        if OUR_FAULT.search(log.lower().replace(self._entry.url.lower(), "")):
            raise HostFault(f"Git could not fetch {self._entry.name}: {one_line(log)}")
        if NO_COMMIT.search(log):
            raise self._refusal(f"the repository has no commit {self._entry.commit}. Was it pushed?", log)
        if words[0] == "fetch":
            raise self._refusal("the repository does not exist, or is private", log)
        raise self._refusal(f"git {words[0]} failed", log)

    def _inspect_tree(self) -> list[str]:
        """Check the commit before it is written out. Gives the files small enough to be LFS pointers."""
        command = self._command("ls-tree", "-r", "-t", "-l", "-z", self._entry.commit)
        with subprocess.Popen(command, stdout=subprocess.PIPE) as git:
            assert git.stdout
            limit = 400 * MAX_FILES  # a few nested trees can stand for billions of files
            listing = git.stdout.read(limit)
            git.kill()
        if len(listing) == limit or listing.count(b"\0") > MAX_FILES:
            raise self._refusal(f"the commit has more than {MAX_FILES:,} files and folders")
        sizes = {}
        for row in listing.split(b"\0")[:-1]:
            facts, _, path = row.partition(b"\t")
            (mode, kind, _, size), name = facts.split(), os.fsdecode(path)
            if mode == SUBMODULE:
                raise self._refusal(
                    f"{name} is a submodule, and submodules are not fetched: commit its files"
                )
            if mode == LINK and name in READ_BY_DOCKER:
                raise self._refusal(f"{name} is a symbolic link, and must be a plain file")
            if kind == b"blob" and mode != LINK:
                sizes[name] = int(size)
        self._check_size(sum(sizes.values()))
        if "Dockerfile" not in sizes:
            raise self._refusal("the commit has no file named Dockerfile at its top")
        return [name for name, size in sizes.items() if size < MAX_POINTER_BYTES]

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise self._refusal(f"the commit is over the limit of {MAX_BYTES // 10**6} MB")

    def _refusal(self, reason: str, log: str = "") -> EntryFailure:
        return EntryFailure(self._entry.name, "fetch", reason, log)
