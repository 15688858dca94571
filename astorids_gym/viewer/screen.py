"""The render modes of the environments: a batch's matches as pictures, or the first of them in a window."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pygame
from msgspec.structs import replace

from astorids_gym.core.errors import UsageError
from astorids_gym.core.game import Array, Events, Game, Settings, State
from astorids_gym.core.scene import Scene, SlowMotion
from astorids_gym.viewer.painter import MAX_MEMORY, Painter

_painter = lru_cache(maxsize=16)(Painter)


@dataclass
class _Reel:
    """A match's latest frames."""

    scene: Scene
    frames: deque[Array]
    step: int = -1


class Screen:
    """Told of every step, so that pictures have trails and bursts. It paints only when asked, or windowed."""

    def __init__(self, game: Game, windowed: bool, substeps: bool = False) -> None:
        self._game, self.windowed = game, windowed
        self._slow_motion: SlowMotion | None = getattr(game.artist, "slow_motion", None) if substeps else None
        if substeps and not self._slow_motion:
            raise UsageError(f"{game.name} has no substeps to show.")
        self.substeps = self._slow_motion.substeps if self._slow_motion else 1
        self._reels: dict[int, _Reel] = {}
        self._window: pygame.Window | None = None
        self._dismissed = False
        self._clock = pygame.time.Clock()

    def begin(self, state: State, places: Sequence[int], settings: Sequence[Settings]) -> None:
        """New matches have begun at these places in the batch."""
        for place, chosen in zip(places, settings, strict=True):
            scene = self._game.artist.scene(chosen)
            scene = replace(scene, step_seconds=scene.step_seconds / self.substeps)
            self._reels[place] = _Reel(scene, deque(maxlen=MAX_MEMORY))
        self._take(state, None, places)

    def step(self, state: State, events: Events) -> None:
        for earlier in self._slow_motion.between(state, events) if self._slow_motion else ():
            self._take(earlier, None, self._reels)
        self._take(state, events, self._reels)

    def picture(self, place: int = 0, ago: int = 0) -> Array:
        """(height, width, 3) uint8"""
        reel = self._reels[place]
        return _painter(reel.scene).paint(np.array(reel.frames)[: len(reel.frames) - ago], reel.step - ago)

    def substep_pictures(self, place: int) -> list[Array]:
        """Those of the last step, oldest first. A new match has only one."""
        count = min(self.substeps, len(self._reels[place].frames))
        return [self.picture(place, ago) for ago in reversed(range(count))]

    def close(self) -> None:
        if self._window:
            self._window.destroy()
            self._window = None

    def _take(self, state: State, events: Events | None, places: Iterable[int]) -> None:
        for place in places:
            reel = self._reels[place]
            reel.frames.append(np.zeros(reel.scene.frame_size, np.float32))
            self._game.artist.draw(state, events, place, reel.frames[-1])
            reel.step += 1
            if place == 0 and self.windowed and not self._dismissed:
                self._show()

    def _show(self) -> None:
        """No faster than game speed. Once a person closes the window, it stays closed."""
        picture = self.picture()
        size = picture.shape[1], picture.shape[0]
        if self._window is None:
            pygame.display.init()
            self._window = pygame.Window(self._game.name.title(), size)
        self._window.get_surface().blit(pygame.image.frombuffer(picture.data, size, "RGB"))
        self._window.flip()
        self._clock.tick(1 / self._reels[0].scene.step_seconds)
        if any(event.type in (pygame.QUIT, pygame.WINDOWCLOSE) for event in pygame.event.get()):
            self._dismissed = True
            self.close()
