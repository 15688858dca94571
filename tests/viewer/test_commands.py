"""Recording and rendering, as users ask for them."""

import json
import sys

import numpy as np
import pytest

from astorids_gym.competition import run_match
from astorids_gym.competition.match.recording import Recording
from astorids_gym.core.errors import UsageError
from astorids_gym.core.extras import needs_extra
from astorids_gym.viewer.files import load_replay, save_replay

SHORT = ("--set", "battle_seconds=1")


def health(replay):
    """Each side's late steps, errors and rejections."""
    return replay.steps[:, -8:].reshape(-1, 2, 4).sum(axis=0)[:, :3].tolist()


def test_recording_changes_no_result_and_the_starter_draws_its_aim(repository):
    def play(*observers):
        starter = str(repository / "entry" / "my_agent.py")
        result = run_match("bots", starter, 4, overrides={"battle_seconds": 12}, observers=observers)
        return result.winner, result.score, result.steps, result.summary

    recording = Recording()
    assert play(recording) == play()
    assert set(recording.replay.drawings[:, 1]) == {1} and recording.replay.header.dropped == (0, 0)


def test_a_replay_holds_an_agents_faults_and_bad_drawings_cost_no_action(astorids, agent_file, tmp_path):
    agent = agent_file(
        """
        if state["tick"] == 6:
            raise KeyError("lost")
        ships = [ship_command(0, thrust=True)] + [ship_command(9)] * (state["tick"] == 10)
        return {"ships": ships, "debug": [{"type": "circle", "x": 1, "y": 2, "r": 3}] * 1000}
        """
    )
    astorids("match", agent, "idle", *SHORT, "--replay", "new/m.html", "--json", "m.json")
    replay, result = load_replay(tmp_path / "new/m.html"), json.loads((tmp_path / "m.json").read_text())
    assert health(replay) == [[0, 1, 1], [0, 0, 0]]
    assert result["stats"]["blue"]["actions"] == 29 and result["stats"]["blue"]["rejected"] == 1
    assert replay.steps[:, replay.header.scene.frame_size + 1].sum() == 29  # steps of thrust
    assert replay.header.dropped == (29 * 900, 0)
    notes = {note.kind: note for note in replay.header.notes}
    assert (notes["error"].step, notes["rejected"].step) == (3, 5) and "lost" in notes["error"].text


def test_late_steps_are_in_the_replay(agent_file):
    slow, recording = agent_file('time.sleep(0.1)\nreturn {"ships": []}'), Recording()
    result = run_match("idle", slow, realtime=True, overrides={"battle_seconds": 0.3}, observers=[recording])
    assert health(recording.replay)[1][0] == result.stats["red"].late > 0


def test_a_forfeit_before_the_first_step_still_has_a_replay(agent_file, tmp_path):
    broken = agent_file(top="Player.prepare_to_play_as = lambda *_: 1 / 0")
    run_match(broken, "idle", realtime=True, observers=[Recording(tmp_path / "m.replay")])
    header = load_replay(tmp_path / "m.replay").header
    assert (header.rows, header.outcome.winner) == (1, 1) and "forfeit" in header.outcome.remark


def test_evaluate_saves_each_match(astorids, tmp_path):
    astorids("evaluate", "bots", "--opponents", "idle", "--games", 2, *SHORT, "--replays", "seen")
    names = [load_replay(path).header.names for path in sorted((tmp_path / "seen").iterdir())]
    assert names == [("entry", "idle"), ("idle", "entry")]


def test_watch_opens_a_page_made_afresh_from_the_data(astorids, replay, tmp_path):
    save_replay(replay, path := tmp_path / "theirs.html")
    path.write_bytes(path.read_bytes() + b"<script>alert('theirs')</script>")
    output = astorids("watch", path, env={"BROWSER": "echo"})
    opened = tmp_path / "runs" / "watch" / "theirs.html"
    assert opened.resolve().as_uri() in output and b"alert('theirs')" not in opened.read_bytes()
    assert load_replay(opened).header == replay.header


@pytest.mark.parametrize("name", ["out/clip.gif", "clip.MP4"])
def test_watch_renders_a_video(astorids, replay, render_extra, tmp_path, name):
    from imageio_ffmpeg import read_frames

    save_replay(replay, tmp_path / "m.replay")
    astorids("watch", "m.replay", "--save", name, "--start", 2, "--end", 3, "--size", 320)
    about, *pictures = read_frames(str(tmp_path / name), output_params=["-fps_mode", "passthrough"])
    first, last = (np.frombuffer(pictures[at], np.uint8).astype(int) for at in (0, -1))
    assert about["size"] == (320, 196) and about["duration"] == pytest.approx(1.03, abs=0.05)
    assert len(pictures) == 31 and abs(first - last).max() > 100


def test_watch_refuses_bad_input(astorids, replay, tmp_path):
    save_replay(replay, tmp_path / "m.replay")
    (tmp_path / "short.replay").write_bytes(replay.to_bytes()[:999])
    assert "cut short" in astorids.refuses("watch", "short.replay")
    assert "Cannot read nothing.replay" in astorids.refuses("watch", "nothing.replay")
    assert ".gif, .mp4 or .html" in astorids.refuses("watch", "m.replay", "--save", "m.avi")
    assert "astorids watch FILE --save m.gif" in astorids.refuses(
        "match", "idle", "idle", "--replay", "m.gif"
    )


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(UsageError, match=r"pygame.*pip install .*\[render\]"), needs_extra("render"):
        import pygame  # noqa: F401
