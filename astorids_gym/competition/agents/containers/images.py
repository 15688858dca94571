"""The entries `image:NAME` and `docker:DIR`."""

import hashlib
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from docker.errors import APIError, ImageNotFound
from docker.utils.build import exclude_paths

from astorids_gym.competition.agents.containers.engine import engine, remove_leftovers
from astorids_gym.competition.agents.containers.relay import pull_relay_image
from astorids_gym.competition.agents.containers.sandbox import Sandbox
from astorids_gym.competition.agents.entry import Entry, EntryFailure, Host
from astorids_gym.competition.agents.program import Program
from astorids_gym.competition.files import read_text
from astorids_gym.core.errors import DISK_FULL, HostFault, UsageError, unknown

BUILD_SECONDS = 30 * 60
MAX_IMAGE_BYTES = 4 * 10**9
REPOSITORY = "astorids-entry"
NEVER_THE_AGENT = [".git", "**/__pycache__"]  # these change while the agent does not
ENGINE_LOST = re.compile(r"^unexpected EOF$|error during connect|Cannot connect to the Docker|= Unavailable")
STEP_FAILED = re.compile(r"code: \d+$")


class ContainerEntry(Entry):
    image: str  # an id, known once it is built

    def build(self) -> None:
        remove_leftovers()
        pull_relay_image()
        self.image = self.make_image()

    def make_image(self) -> str:
        raise NotImplementedError

    def host(self, echo: bool = False) -> Host:
        return Sandbox(self.name, self.image)


class ImageEntry(ContainerEntry):
    """An image that the engine already has."""

    def find_version(self) -> str:
        name = self.spec.partition(":")[2]
        with engine() as client:
            try:
                return str(client.images.get(name or "-").id)
            except APIError:
                tags = [tag for image in client.images.list() for tag in image.tags]
        raise unknown("Docker image", name, tags)

    def make_image(self) -> str:
        return self.version


class FolderEntry(ContainerEntry):
    """A folder with a Dockerfile at its top."""

    def __init__(self, name: str, spec: str, game: str) -> None:
        super().__init__(name, spec, game)
        self.folder = Path(spec.partition(":")[2]).expanduser().resolve()
        if not (self.folder / "Dockerfile").is_file():
            raise UsageError(f"{spec} needs a folder with a Dockerfile, and {self.folder} has none.")

    def context(self) -> list[str]:
        """The paths that a build is given."""
        ignores = [self.folder / name for name in ("Dockerfile.dockerignore", ".dockerignore")]
        lines = next((read_text(file) for file in ignores if file.is_file()), "").splitlines()
        patterns = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        return sorted(Path(n).as_posix() for n in exclude_paths(self.folder, patterns + NEVER_THE_AGENT))

    def find_version(self) -> str:
        digest = hashlib.sha256()
        for name in self.context():
            path = self.folder / name
            if path.is_symlink():
                digest.update(f"{name} -> {path.readlink()}\n".encode())
            elif path.is_file():
                with path.open("rb") as file:
                    digest.update(f"{name} {hashlib.file_digest(file, 'sha256').hexdigest()}\n".encode())
        return digest.hexdigest()[:16]

    def make_image(self) -> str:
        return build_image(self.name, self.folder, tag_for(str(self.folder)))


def tag_for(source: str) -> str:
    """A valid image name, whatever the entry is called."""
    return f"{REPOSITORY}:{hashlib.sha256(source.encode()).hexdigest()[:16]}"


def tagged_image(tag: str) -> str | None:
    """The id of an image that is already built."""
    with engine() as client, suppress(ImageNotFound):
        return str(client.images.get(tag).id)
    return None


def build_image(name: str, folder: Path, tag: str) -> str:
    """Build with the `docker` command, which unlike the SDK has BuildKit, and give the image's id."""
    if not shutil.which("docker"):
        raise HostFault("Building an entry needs the docker command, which is not on the PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        id_file = Path(scratch, "id")
        build = Program(
            ["docker", "build", "--force-rm", "--tag", tag, "--iidfile", str(id_file), str(folder)]
        )
        try:
            code = build.exit_code(BUILD_SECONDS)
        finally:
            build.kill()
        with engine() as client:
            client.ping()
            if code is None:
                reason = f"the build took over {BUILD_SECONDS / 60:g} minutes"
                raise EntryFailure(name, "build", reason, build.log())
            if code and DISK_FULL in build.log().lower() and not _has_room(client.info()["DockerRootDir"]):
                raise HostFault(f"The disk filled up while building {name}.")
            if code and _lost_the_engine(build.log()):
                raise HostFault(f"The connection to Docker broke while building {name}.")
            if code:
                raise EntryFailure(name, "build", f"docker build exited with code {code}", build.log())
            image = client.images.get(id_file.read_text().strip())
            if (size := image.attrs["Size"]) > MAX_IMAGE_BYTES:
                client.images.remove(tag)
                reason = f"the image is {size / 1e9:.1f} GB, and the limit is {MAX_IMAGE_BYTES / 1e9:g} GB"
                raise EntryFailure(name, "build", reason)
            return str(image.id)


def _has_room(folder: str) -> bool:
    """If the largest image would fit, a build that tells of a full disk has filled it, or only says so."""
    with suppress(OSError):  # the engine is on another machine
        return shutil.disk_usage(folder).free > MAX_IMAGE_BYTES
    return False


def _lost_the_engine(log: str) -> bool:
    """The last line is the docker command's own, though it may quote a step that failed."""
    last_line = log.strip().rpartition("\n")[2]
    return bool(ENGINE_LOST.search(last_line)) and not STEP_FAILED.search(last_line)
