"""What benchmarks/fuzz.py has found, and a few of its cases for each kind of reader."""

import io
import json
import socket
import zipfile

import msgspec
import numpy as np
import pytest

from astorids_gym.competition import Player
from astorids_gym.competition.agents.protocol import encode
from astorids_gym.competition.agents.server import AgentServer, with_agents
from astorids_gym.competition.league.results import ResultsFile
from astorids_gym.competition.submission.issue import BadEntry, parse_issue
from astorids_gym.core.errors import UsageError
from astorids_gym.core.model import Model
from astorids_gym.core.registry import load_game
from astorids_gym.core.shapes import Glow
from astorids_gym.viewer.replay import Replay


@pytest.fixture(scope="module")
def search(needs):
    try:
        from benchmarks.fuzzing import search
    except ModuleNotFoundError:
        needs(False, "the render extra")
    return search


@pytest.mark.parametrize(
    "name",
    [
        *("requests", "replies", "docker", "issue", "results", "segments"),
        *("action-astorids", "view-sumo", "replay-sumo", "model-sumo"),
    ],
)
def test_spoilt_input_is_refused_or_usable(search, name):
    reader = search.READERS[name]()
    breeder, refused = search.Breeder(reader, seed=1), 0
    assert not any(search.refusal(reader, case) for case in reader.seeds)
    for _ in range(40):
        case = breeder.next()[:20_000]
        breeder.note(case, reason := search.refusal(reader, case))
        refused += bool(reason)
    assert refused


def test_garbage_behind_a_bad_handshake_ends_the_connection_quietly():
    with (
        AgentServer(with_agents(Player)) as server,
        socket.create_connection(server.server_address) as client,
    ):
        client.sendall(b"GET /ws HTTP/1.1\r\nHost: a\r\n\r\n\xff\xff\xff\xff")
        served, address = server.get_request()
        with served:
            server.finish_request(served, address)
        assert client.recv(100) == b""


@pytest.mark.parametrize("escape", ["00110000", "ffffffff"])
def test_an_issue_with_an_escape_that_is_no_character(escape):
    with pytest.raises(BadEntry, match="not valid YAML"):
        parse_issue(f'```\nid: "\\U{escape}"\nrepo_url: x\n```')


def opening_view(game):
    settings = game.settings(0, True, {})
    return json.loads(encode(game.messages.write_view(game.view(game.start([settings], [0]), 0)))), settings


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("astorids", lambda view: view.update(time=1.7e308)),
        ("astorids", lambda view: view["ships"][0].update(x=float("nan"))),
        ("astorids", lambda view: view["asteroids"][0].update(vx=-1e300)),
        ("astorids", lambda view: view["ships"][0].update(team="x" * 100_000)),
        ("astorids", lambda view: view.update({"\ud800": 1})),
        ("sumo", lambda view: view.update({"\ud800": 1})),
        ("sumo", lambda view: view.update(observation=[float("inf")] * len(view["observation"]))),
    ],
)
def test_a_view_that_no_agent_could_use_gets_a_short_refusal(name, spoil):
    view, settings = opening_view(game := load_game(name))
    spoil(view)
    with pytest.raises(UsageError, match=r"^This is not .{10,350}$"):
        game.messages.read_view(view, settings, 0)


def test_a_sumo_view_may_hold_numpys_numbers():
    view, settings = opening_view(game := load_game("sumo"))
    read = game.messages.read_view(view | {"observation": np.array(view["observation"])}, settings, 0)
    assert read.observation[0].tolist() == view["observation"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("seed", -1), ("seed", 2**63), ("late", 10**400), ("total_ms", 1.7e308)],
    ids=range(4),
)
def test_a_result_whose_numbers_no_match_gives_is_refused(repository, tmp_path, field, value):
    result = json.loads((repository / "competition" / "league_results.jsonl").read_bytes().splitlines()[-1])
    (result if field in result else result["stats"]["blue"])[field] = value
    (path := tmp_path / "r.jsonl").write_text(json.dumps(result) + "\n")
    with pytest.raises(UsageError, match=f"line 1.*{field}"):
        list(ResultsFile(path).read())


@pytest.fixture(scope="module")
def sumo_model():
    return Model.load(load_game("sumo").learning.trained / "L2.npz", load_game("sumo"))


def rezipped(model, change=lambda member: member, method=zipfile.ZIP_STORED):
    old, file = zipfile.ZipFile(io.BytesIO(model.to_bytes())), io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def reweighted(model, value):
    return Model(model.header, {name: np.full(each.shape, value) for name, each in model.weights.items()})


@pytest.mark.parametrize(
    "make",
    [
        lambda model: rezipped(model, lambda member: member.replace(b"}", b"(", 1)),
        lambda model: rezipped(model, lambda member: member.replace(b"'descr'", b"'\x1b[31m'", 1)),
        lambda model: rezipped(model, method=zipfile.ZIP_LZMA),
        lambda model: reweighted(model, 1e300).to_bytes(),
        lambda model: reweighted(model, 1j).to_bytes(),
        lambda model: Model(msgspec.structs.replace(model.header, game="x" * 10**5), {}).to_bytes(),
    ],
)
def test_a_damaged_model_gets_one_short_line(sumo_model, tmp_path, make):
    (path := tmp_path / "m.npz").write_bytes(make(sumo_model))
    with pytest.raises(UsageError, match=r"is damaged or is not a model: [^\x00-\x1f]{5,350}$"):
        Model.load(path, load_game("sumo"))


@pytest.mark.filterwarnings("error")
def test_a_model_whose_sums_overflow_still_gives_actions(sumo_model):
    game, signs = load_game("sumo"), np.random.default_rng(0)
    weights = {
        name: signs.choice(np.float32([3e38, -3e38]), w.shape) for name, w in sumo_model.weights.items()
    }
    network = msgspec.structs.replace(sumo_model.header.network, activation="relu")
    policy = Model(msgspec.structs.replace(sumo_model.header, network=network), weights).policy(game)
    view = game.view(game.start([game.settings(0, True, {})], [0]), 0)
    assert np.abs(policy.act(policy.start(view), view)[1]).max() <= 1


@pytest.mark.parametrize("steps", [[5] * 201, [5, 4]], ids=["crowded", "out of order"])
def test_a_replay_with_drawings_that_no_match_gives_is_refused(search, steps):
    sound = Replay.from_bytes(search.READERS["replay-sumo"]().seeds[0])
    drawings = np.zeros((len(steps), sound.drawings.shape[1]))
    drawings[:, 0] = steps
    header = msgspec.structs.replace(sound.header, drawing_rows=len(steps))
    with pytest.raises(UsageError, match="drawings"):
        Replay.from_bytes(Replay(header, sound.steps, drawings).to_bytes())


def test_a_glow_far_wider_than_the_picture_fades_as_a_small_one_does(search):
    import pygame

    from astorids_gym.viewer.brush import Brush, Pose

    def halfway_out(radius):
        surface = pygame.Surface((9, 9), depth=32)
        Brush(surface, 1).draw(Glow(4 - radius / 2, 4, radius, color="white"), Pose(0, 0, 1))
        return surface.get_at((4, 4)).r

    assert [halfway_out(radius) for radius in (100, 10_000)] == pytest.approx([255 / 4] * 2, abs=2)


def test_a_picture_of_a_vast_crowd_stops_at_its_limit_of_shapes(search):
    from astorids_gym.viewer.painter import Painter

    game = load_game("sumo")
    scene = game.artist.scene(game.settings(0, True, {}))
    scene = msgspec.structs.replace(scene, layers=(msgspec.structs.replace(scene.layers[0], slots=20_000),))
    frames = np.zeros((6, scene.frame_size), np.float32)
    (bodies,) = scene.split(frames)[1]
    bodies[..., 0], bodies[..., 5] = 1, 1  # a sprite and a burst in every slot
    painter = Painter(scene, size=64)
    crowd = painter.paint(frames, 5)
    bodies[:, -1, 2] = 1  # the last one moves, unseen
    assert (painter.paint(frames, 5) == crowd).all()
    bodies[:, 0, 2] = 1
    assert (painter.paint(frames, 5) != crowd).any()
