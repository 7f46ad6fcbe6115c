"""The finder: a box for each person, from the picture and its background."""

from collections.abc import Iterable

import numpy as np

from edgegait._native.people import read_boxes, without_doubles
from edgegait._native.scene import Foreground
from edgegait.events import Corners
from edgegait.people.network import Network

LEAST_SCORE = 0.12
MULTIPLY_ADDS_A_PIXEL = 1_345


class Finder:
    def __init__(self) -> None:
        self._network = Network("finder")
        # The first run is slow, and should not fall on a frame.
        self._network(np.zeros((32, 40, 48), np.int8))
        self.multiply_adds = 0

    def find(
        self, scene: Foreground, windows: Iterable[tuple[Corners, int, int]]
    ) -> list[tuple[float, Corners]]:
        """Scores and boxes, best first. A window is its corners, rows and columns."""
        found = []
        for corners, rows, columns in windows:
            planes = np.empty((rows // 4, columns // 4, 48), np.int8)
            scene.sample(corners, planes)
            found += read_boxes(self._network(planes)[0], corners, LEAST_SCORE)
            self.multiply_adds += MULTIPLY_ADDS_A_PIXEL * rows * columns
        return without_doubles(found)
