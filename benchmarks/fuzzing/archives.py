"""Readers of replays and models."""

import gzip
import io
import zipfile
from contextlib import suppress
from itertools import islice

import msgspec
import numpy as np

from astorids_gym.competition import run_match
from astorids_gym.competition.match.recording import Recording
from astorids_gym.core.duel import play_out
from astorids_gym.core.learning import learned_shape
from astorids_gym.core.model import Header as ModelHeader
from astorids_gym.core.model import Model
from astorids_gym.core.network import Network
from astorids_gym.viewer.drawings import Sketchbook, drawings_at
from astorids_gym.viewer.files import load_replay, save_replay
from astorids_gym.viewer.page import viewer_page
from astorids_gym.viewer.painter import Painter
from astorids_gym.viewer.replay import Header, Replay, row_size

from .files import OnDisk
from .games import DRAWINGS, first_bot
from .mutation import NUMBERS, SCRAPS, spoil_bytes, spoil_json


class Replays(OnDisk):
    def __init__(self, game):
        super().__init__()
        recording, sketchbook = Recording(), Sketchbook()
        run_match(first_bot(game), first_bot(game), game=game.name, observers=[recording])
        sketchbook.add(5, 0, DRAWINGS)
        steps, drawings = recording.replay.steps[-6:], np.array(sketchbook.numbers).reshape(len(DRAWINGS), -1)
        sizes = {"rows": len(steps), "drawing_rows": len(drawings), "styles": sketchbook.styles}
        self._sound = Replay(msgspec.structs.replace(recording.replay.header, **sizes), steps, drawings)
        self.seeds = [self._sound.to_bytes()]

    def spoil(self, random, case):
        opening, _, compressed = case.partition(b"\n")
        kind = random.randrange(20)
        if kind == 0:
            return spoil_bytes(random, viewer_page("Title", case).encode()[-20_000:])
        with suppress(Exception):  # it is too spoilt to be taken apart
            text, _, tables = gzip.decompress(compressed).partition(b"\n")
            if kind in (1, 2, 3):
                return opening + b"\n" + gzip.compress(text + b"\n" + spoil_bytes(random, tables), 1, mtime=0)
            if kind > 4:
                text = spoil_json(random, text)
                with suppress(Exception):
                    return self._with_tables_to_fit(random, msgspec.json.decode(text, type=Header))
                return opening + b"\n" + gzip.compress(text + b"\n" + tables, 1, mtime=0)
        return spoil_bytes(random, case)

    def _with_tables_to_fit(self, random, header):
        assert header.rows * row_size(header.scene) + header.drawing_rows < 2 * 10**6
        steps = np.resize(self._sound.steps, (header.rows, row_size(header.scene)))
        drawings = np.resize(self._sound.drawings, (header.drawing_rows, self._sound.drawings.shape[1]))
        if steps.shape[1] != self._sound.steps.shape[1]:
            steps[:] = 1  # every slot is in use
        for table in (steps, drawings):
            table[:, random.randrange(table.shape[1])] = random.choice((0, 1, -1, 1e3, 1e9, -1e9))
        return Replay(header, steps, drawings).to_bytes()

    def read(self, case):
        replay = load_replay(self.saved("match.replay", case))
        header, step = replay.header, min(5, replay.header.rows - 1)
        drawings = drawings_at(step, replay.drawings, header.styles)
        Painter(header.scene, header.names, 320).paint(replay.frames[: step + 1], step, drawings)
        save_replay(replay, self.folder / "match.html")


class Models(OnDisk):
    def __init__(self, game):
        super().__init__()
        self._game, learning, self.seeds = game, game.learning, []
        values = learned_shape(game, game.settings(0, True, {}))[1]
        for outputs, entities in [(values, ()), (sum(learning.choices) or values, learning.entities)]:
            network = Network(learning.observation_size, (4,), outputs, entities=entities)
            header = ModelHeader(game.name, learning.observation_version, network, outputs == values)
            self.seeds.append(Model(header, network.initial(np.random.default_rng(0), 1)).to_bytes())

    def spoil(self, random, case):
        with suppress(Exception):  # it is too spoilt to be taken apart
            if (kind := random.randrange(5)) == 0:
                at = case.index(b"PK\1\2")  # the zip file's directory
                return case[:at] + spoil_bytes(random, case[at:])
            if kind == 1:
                return self._spoil_member(random, zipfile.ZipFile(io.BytesIO(case)))
            if kind in (2, 3):
                return self._spoil_arrays(random, dict(np.load(io.BytesIO(case))))
        return spoil_bytes(random, case)

    def _spoil_member(self, random, old):
        chosen, file = random.choice(old.namelist()), io.BytesIO()
        scraps = [*SCRAPS, b"(", b"'", b"9", b"O", b"<U9", b"<c8", b"|V0", b"0,", b"L", b"\\"]
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
        with zipfile.ZipFile(file, "w") as new:
            for name in old.namelist():
                data = old.read(name)
                data = spoil_bytes(random, data[:90], scraps) + data[90:] if name == chosen else data
                new.writestr(zipfile.ZipInfo(name), data, random.choice(methods))
        return file.getvalue()

    def _spoil_arrays(self, random, arrays):
        name, file = random.choice(list(arrays)), io.BytesIO()
        if random.random() < 0.5:
            arrays["header"] = np.frombuffer(spoil_json(random, bytes(arrays["header"])), np.uint8)
            with suppress(ValueError):
                shapes = msgspec.json.decode(bytes(arrays["header"]), type=ModelHeader).network.shapes()
                if sum(map(np.prod, shapes.values())) < 10**6:
                    arrays = {"header": arrays["header"]} | {n: np.ones(s, "f") for n, s in shapes.items()}
        else:
            kind = random.choice(["f", "f", "d", "e", ">f4", "q", "?", "F", "U9", "S9", "M8[s]", "f,f", "O"])
            shape = random.choice([arrays[name].shape] * 5 + [(), (0,), (2, 2, 2), (0, 2**40)])
            arrays[name] = np.full(shape, random.choice(NUMBERS)).astype(kind)
        np.savez(file, **arrays)
        return file.getvalue()

    def read(self, case):
        game = self._game
        policy = Model.load(self.saved("model.npz", case), game).policy(game)
        state = game.start([game.settings(0, True, {})], [0])
        for state, _ in islice(play_out(game, state, [policy, policy]), 3):  # noqa: B020
            view = game.view(state, 0)
            assert np.abs(policy.act(policy.start(view), view)[1]).max() <= 1
