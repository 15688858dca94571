"""A person at the keyboard, as a policy."""

import numpy as np

from astorids_gym.core.game import Array, Memory, Policy, View
from astorids_gym.core.scene import Scene
from astorids_gym.viewer.live import LiveServer

SEAT = 0


class Human:
    """Steers a side's first seat by the keys held on a live page. The `wingmen` play the others."""

    version = "human"

    def __init__(self, server: LiveServer, scene: Scene, wingmen: Policy) -> None:
        self._server, self._wingmen = server, wingmen
        self._pushes = np.array([key.action for key in scene.keys])

    def start(self, view: View) -> Memory:
        return self._wingmen.start(view)

    def act(self, memory: Memory, view: View) -> tuple[Memory, Array]:
        memory, actions = self._wingmen.act(memory, view)
        held = np.isin(range(len(self._pushes)), self._server.keys())
        actions = np.array(actions)
        actions[:, SEAT] = self._pushes[held].sum(axis=0).clip(-1, 1)
        return memory, actions
