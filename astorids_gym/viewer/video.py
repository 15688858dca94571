"""A replay as a GIF or an MP4. Pictures stream to ffmpeg, so none are held in memory."""

import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from imageio_ffmpeg import get_ffmpeg_exe
from msgspec.structs import replace

from astorids_gym.core.errors import HostFault
from astorids_gym.core.shapes import Glow
from astorids_gym.viewer.drawings import drawings_at
from astorids_gym.viewer.painter import Painter
from astorids_gym.viewer.replay import Replay

MAX_FPS = 50  # browsers slow down a quicker GIF
PALETTE_SAMPLES = 24
GIF_COLORS = 64  # more make a far larger file, for glows that are a little smoother
MP4 = "-c:v libx264 -crf 18 -preset veryfast -pix_fmt yuv420p -movflags +faststart"


def save_video(
    replay: Replay, path: Path, steps: range, size: int, track: Callable[[range], Iterable[int]] = iter
) -> None:
    """Film some steps at game speed. `track` wraps them, to show progress."""
    header, scene, gif = replay.header, replay.header.scene, path.suffix.lower() == ".gif"
    if gif:  # its few colours would turn a wide glow into rings
        scene = replace(
            scene, backdrop=tuple(shape for shape in scene.backdrop if not isinstance(shape, Glow))
        )
    painter = Painter(scene, header.names, size)
    steps = steps[:: math.ceil(1 / (scene.step_seconds * MAX_FPS))]
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*painter.size)]
    source += ["-r", f"{1 / (scene.step_seconds * steps.step):f}", "-i", "-"]

    def film(chosen: Iterable[int], *arguments: str | Path) -> None:
        drawn = ((step, drawings_at(step, replay.drawings, header.styles)) for step in chosen)
        pictures = (painter.paint(replay.frames[: step + 1], step, drawings).data for step, drawings in drawn)
        _ffmpeg(pictures, [*source, *arguments])

    with tempfile.TemporaryDirectory() as folder:
        palette, video = Path(folder, "palette.png"), Path(folder, "video" + path.suffix.lower())
        if gif:
            samples = steps[:: math.ceil(len(steps) / PALETTE_SAMPLES)]
            film(samples, "-vf", f"palettegen=max_colors={GIF_COLORS}", palette)
            film(track(steps), "-i", palette, "-lavfi", "paletteuse=dither=none", video)
        else:
            film(track(steps), *MP4.split(), video)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(video, path)


def _ffmpeg(pictures: Iterable[memoryview], arguments: Sequence[str | Path]) -> None:
    command = [get_ffmpeg_exe(), "-loglevel", "error", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdin
        with suppress(BrokenPipeError):  # its own message says why it stopped
            process.stdin.writelines(pictures)
        _, complaint = process.communicate()
    if process.returncode:
        raise HostFault(f"ffmpeg failed: {complaint.decode(errors='replace').strip()}")
