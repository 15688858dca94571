"""A trained network as a file and as a policy. The file is an `.npz` without pickles, for NumPy alone."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
import numpy as np

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Game, View
from astorids_gym.core.learning import Learning
from astorids_gym.core.network import Network, Weights

MAX_BYTES = 256 * 2**20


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
        return memory, held.copy() if self.continuous else learning.controls(view, held)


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
            with path.open("rb") as file:
                if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                    raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MiB")
                file.seek(0)
                arrays = dict(np.load(file, allow_pickle=False))
            if "header" not in arrays:
                raise ValueError("it has no header")
            header = msgspec.json.decode(bytes(arrays.pop("header")), type=Header)
            model = cls(header, {name: np.asarray(array, np.float32) for name, array in arrays.items()})
        except OSError as error:
            raise UsageError(f"Cannot read the model {path}: {error.strerror or error}.") from None
        except (
            ValueError,
            TypeError,
            EOFError,
            MemoryError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise UsageError(f"{path} is damaged or is not a model: {error}.") from None
        if fault := model._fault(game):
            raise UsageError(f"The model {path} {fault}.")
        return model

    def _fault(self, game: Game) -> str | None:
        header, network = self.header, self.header.network
        if header.game != game.name:
            return f"was trained for {header.game}, not for {game.name}"
        learning = game.learning
        if header.observation_version != learning.observation_version:
            return (
                f"reads observation version {header.observation_version}, "
                f"and {game.name} now gives version {learning.observation_version}"
            )
        values = game.action_shape(game.settings(0, True, {}))[1]
        if (
            (network.inputs, network.outputs)
            != (learning.observation_size, values if header.continuous else sum(learning.choices))
            or network.entities not in ((), learning.entities)
            or network.shapes() != {name: array.shape for name, array in self.weights.items()}
        ):
            return "is damaged: its arrays have the wrong shapes"
        if not all(np.isfinite(array).all() for array in self.weights.values()):
            return "is damaged: some of its weights are not finite"
        return None

    def policy(self, game: Game) -> ObservingPolicy:
        """Plays the most likely action. Its version is a hash of the model's arrays."""
        header, arrays = self.header, (self.weights[name].tobytes() for name in sorted(self.weights))
        version = hashlib.sha256(msgspec.json.encode(header) + b"".join(arrays)).hexdigest()[:16]
        decide = partial(self._decide, list(pairwise(accumulate(game.learning.choices, initial=0))))
        return ObservingPolicy(game.learning, decide, header.continuous, header.repeat, version)

    def _decide(self, menus: list[tuple[int, int]], observations: Array) -> Array:
        outputs = self.header.network.forward(np, self.weights, observations)
        if self.header.continuous:
            return np.tanh(outputs)
        return np.stack([outputs[..., first:end].argmax(axis=-1) for first, end in menus], axis=-1)
