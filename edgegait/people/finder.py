"""The finder: a box for each person, from the picture and its background."""

import math
from collections.abc import Iterable

import numpy as np

from edgegait._native.people import read_boxes, without_doubles
from edgegait._native.scene import Foreground
from edgegait.events import Corners, Sighting
from edgegait.people.network import Network

LEAST_SCORE = 0.12
# The finder takes each 4x4 cell as one pixel of many channels, which runs far faster.
CELL, FOLDED_PLANES = 4, 48
# The log of a factor. The finder was trained on people squeezed as much.
MOST_STRETCH = 0.3
MULTIPLY_ADDS_A_PIXEL = 1_756


class Finder:
    def __init__(self) -> None:
        self._network = Network("finder", flexible=True)
        # The first run is slow, and should not fall on a frame.
        self._network(np.zeros((32, 40, FOLDED_PLANES), np.int8))
        self.multiply_adds = 0

    def find(
        self, scene: Foreground, windows: Iterable[tuple[Corners, int, int]]
    ) -> list[Sighting]:
        """The best comes first. A window is its corners, rows and columns."""
        found = []
        for corners, rows, columns in windows:
            rows, columns = self._ready_shape(rows // CELL, columns // CELL)
            planes = np.empty((rows, columns, FOLDED_PLANES), np.int8)
            scene.sample(corners, planes)
            found += read_boxes(self._network(planes)[0], corners, LEAST_SCORE)
            self.multiply_adds += MULTIPLY_ADDS_A_PIXEL * CELL * CELL * rows * columns
        return without_doubles(found)

    def _ready_shape(self, rows: int, columns: int) -> tuple[int, int]:
        """A window is stretched a little, if that spares fitting the network to its shape."""
        best, least = (rows, columns), MOST_STRETCH
        for tall, wide, _ in self._network.shapes:
            down, across = math.log(tall / rows), math.log(wide / columns)
            if (stretch := max(abs(down), abs(across), abs(down - across))) < least:
                best, least = (tall, wide), stretch
        return best
