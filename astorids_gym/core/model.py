"""A trained network as a file and as a policy. The file is an `.npz` without pickles, for NumPy alone."""

import hashlib
import io
import math
import warnings
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError, excerpt
from astorids_gym.core.game import Array, Game, View
from astorids_gym.core.learning import Learning, customs, learned_shape, seat_by_seat
from astorids_gym.core.network import Network, Weights

MAX_BYTES = 256 * 2**20
MAX_HEADER_BYTES = 2**16


@dataclass(frozen=True)
class ObservingPolicy:
    """A policy from a batched function of observations, whose answer is held for `repeat` steps."""

    learning: Learning
    decide: Callable[[Array], Array]  # (n, seats, size) to menu choices, or to action values if `continuous`
    continuous: bool
    repeat: int = 1
    version: str = "unknown"

    def start(self, view: View) -> Array:
        count, *shape = np.shape(self.decide(self.learning.observe(view)))
        return np.zeros(count, [("wait", "q"), ("held", "d" if self.continuous else "q", shape)])

    def act(self, memory: Array, view: View) -> tuple[Array, Array]:
        learning, wait, held = self.learning, memory["wait"], memory["held"]
        if (due := wait == 0).any():
            np.copyto(held, self.decide(learning.observe(view)), "unsafe", due[:, None, None])
        wait[:] = (wait - 1) % self.repeat
        if not self.continuous:
            return memory, learning.controls(view, held)
        return memory, held.reshape(len(held), held.shape[1] * customs(learning).seats_per_network, -1).copy()


class Header(msgspec.Struct, frozen=True):
    game: str
    observation_version: int
    network: Network
    continuous: bool  # whether the outputs are action values before a tanh, or scores for each menu's choices
    repeat: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 1
    format: Literal[1] = 1


@dataclass(frozen=True)
class Model:
    header: Header
    weights: Weights

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, header=np.frombuffer(msgspec.json.encode(self.header), np.uint8), **self.weights)
        return file.getvalue()

    @classmethod
    def load(cls, path: Path, game: Game) -> Self:
        """Raises `UsageError`, naming the file, unless it is a sound model that this game can play."""
        try:
            with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="error"):
                model = cls(*_read_arrays(archive))
        except OSError as error:
            raise UsageError(f"Cannot read the model {path}: {error.strerror or error}.") from None
        except Exception as error:  # NumPy reads an array's description as Python, which can fail in any way
            raise UsageError(f"{path} is damaged or is not a model: {excerpt(error)}.") from None
        if fault := model._fault(game):
            raise UsageError(f"The model {path} {fault}.")
        return model

    def _fault(self, game: Game) -> str | None:
        header, network = self.header, self.header.network
        if header.game != game.name:
            return f"was trained for {excerpt(header.game)}, not for {game.name}"
        game = self.variant_of(game)
        learning = game.learning
        if header.observation_version != learning.observation_version:
            return (
                f"reads observation version {excerpt(header.observation_version)}, "
                f"and {game.name} now gives version {learning.observation_version}"
            )
        values = learned_shape(game, game.settings(0, True, {}))[1]
        if (network.inputs, network.outputs) != (
            learning.observation_size,
            values if header.continuous else sum(learning.choices),
        ) or network.entities not in ((), learning.entities):
            return "is damaged: its arrays have the wrong shapes"
        if not all(np.isfinite(array).all() for array in self.weights.values()):
            return "is damaged: some of its weights are not finite"
        return None

    def policy(self, game: Game) -> ObservingPolicy:
        """Plays the most likely action. Its version is a hash of the model's arrays."""
        header, arrays = self.header, (self.weights[name].tobytes() for name in sorted(self.weights))
        version = hashlib.sha256(msgspec.json.encode(header) + b"".join(arrays)).hexdigest()[:16]
        learning = self.variant_of(game).learning
        decide = partial(self.decide, learning.choices)
        return ObservingPolicy(learning, decide, header.continuous, header.repeat, version)

    def variant_of(self, game: Game) -> Game:
        """The game as this model learned it: as it comes, or seat by seat."""
        variant = seat_by_seat(game)
        return variant if variant.learning.observation_version == self.header.observation_version else game

    def decide(self, menus: Sequence[int], observations: Any, xp: ModuleType = np) -> Any:
        """The most likely action values or choices. `xp` is `numpy` or `jax.numpy`."""
        with np.errstate(all="ignore"):  # finite weights can still overflow
            outputs = self.header.network.forward(xp, self.weights, observations)
        if self.header.continuous:
            return xp.fmax(xp.tanh(outputs), -1)  # no NaN may reach a game
        spans = pairwise(accumulate(menus, initial=0))
        return xp.stack([outputs[..., first:end].argmax(axis=-1) for first, end in spans], axis=-1)


def _read_arrays(archive: zipfile.ZipFile) -> tuple[Header, Weights]:
    members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}

    def read(name: str) -> Array:
        # Other methods unpack without a limit.
        if members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is compressed in a way that NumPy does not use")
        with archive.open(members[name]) as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    if sum(member.file_size for member in members.values()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MiB")
    if "header" not in members:
        raise ValueError("it has no header")
    if members["header"].file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its header is over {MAX_HEADER_BYTES >> 10} KiB")
    header = msgspec.json.decode(read("header").tobytes(), type=Header)
    shapes = header.network.shapes()
    if 4 * sum(map(math.prod, shapes.values())) > MAX_BYTES:
        raise ValueError(f"its weights take more than {MAX_BYTES >> 20} MiB")
    arrays = {name: read(name) for name in members if name != "header"}
    if shapes != {name: array.shape for name, array in arrays.items()}:
        raise ValueError("its arrays have the wrong shapes")
    return header, {name: each.astype("f", casting="same_kind", copy=False) for name, each in arrays.items()}
