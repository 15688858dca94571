import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from astorids_gym.cli.options import RUNS
from astorids_gym.cli.viewing import VIDEOS
from astorids_gym.core.errors import UsageError
from astorids_gym.core.extras import needs_extra

if TYPE_CHECKING:
    from astorids_gym.viewer.replay import Replay


def watch(
    file: Annotated[Path, Argument(help="A replay, or a page that holds one.")],
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Instead of opening it, write a .gif, .mp4 or .html file.")
    ] = None,
    start: Annotated[float, Option(min=0, metavar="SECONDS", help="Where a video begins.")] = 0,
    end: Annotated[float | None, Option(min=0, metavar="SECONDS", help="Where a video ends.")] = None,
    size: Annotated[int, Option(min=160, max=3840, help="A video's longer edge, in pixels.")] = 960,
) -> None:
    """Open a replay in a browser, or render it."""
    from astorids_gym.competition.files import make_room_for
    from astorids_gym.viewer.files import PAGE_SUFFIXES, load_replay, save_replay

    # Even a page is made afresh from its data, so that a stranger's script never runs.
    replay, target = load_replay(file), save or RUNS / "watch" / f"{file.stem}.html"
    if target.suffix.lower() not in VIDEOS + PAGE_SUFFIXES:
        raise UsageError(f"--save takes a name that ends in .gif, .mp4 or .html, not {target.name!r}.")
    make_room_for(target)
    if target.suffix.lower() in VIDEOS:
        _film(replay, target, start, end, size)
    else:
        save_replay(replay, target)
    if save:
        print(f"Saved {target}.")
    else:
        print(f"Opening {target.resolve().as_uri()}", flush=True)
        webbrowser.open(target.resolve().as_uri())


def _film(replay: "Replay", path: Path, start: float, end: float | None, size: int) -> None:
    from rich.progress import track

    with needs_extra("render"):
        from astorids_gym.viewer.video import save_video

    step_seconds = replay.header.scene.step_seconds
    length = (replay.header.rows - 1) * step_seconds
    end = length if end is None else min(length, end)
    if not start <= end:
        raise UsageError(f"There is nothing from {start:g} s to {end:g} s. The match lasts {length:.1f} s.")

    def shown(steps: range) -> Iterable[int]:
        return track(steps, "Rendering", transient=True)

    save_video(replay, path, range(round(start / step_seconds), round(end / step_seconds) + 1), size, shown)
