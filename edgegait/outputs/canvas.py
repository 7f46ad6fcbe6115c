"""Boxes, labels and GEIs, drawn straight on YUV planes: video needs no colour conversion."""

import math
from collections.abc import Container, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.config import Config
from edgegait.events import Box, Energy, Gender, Track
from edgegait.frame import Pixels

Colour = tuple[int, int, int]

# Y, U, V of orange, teal and grey, which colour-blind viewers can tell apart.
COLOURS: dict[Gender, Colour] = {
    "female": (170, 58, 176),
    "male": (160, 146, 62),
    "unknown": (200, 128, 128),
}
_SHAPE: Colour = (175, 160, 134)
_BLACK = 16
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def label(track: Track) -> str:
    """The track's id and answer, with the probability of that answer."""
    if track.gender == "unknown" or track.p_female is None:
        return f"{track.id} {(track.reason or 'unknown').replace('_', ' ')}"
    return f"{track.id} {track.gender} {max(track.p_female, 1 - track.p_female):.0%}"


class Canvas:
    """The three planes of a 4:2:0 picture with even sides."""

    def __init__(self, planes: Sequence[Pixels], pixel_aspect: float) -> None:
        self._pixel_aspect = pixel_aspect
        self._planes = planes
        self._height, self._width = planes[0].shape
        self._scale = max(0.32, self._height / 1100)
        self._line = 2 * max(1, round(self._height / 540))

    def draw(self, tracks: Sequence[Track], greeted: Container[int] = ()) -> None:
        for track in tracks:
            if track.energy is not None:
                self._energy(track.energy, track.box)
        for track in tracks:
            self._outline(track.box, COLOURS[track.gender])
        for track in tracks:
            self.text(label(track), track.box[0], track.box[1], COLOURS[track.gender])
            if track.id in greeted:
                x, y, _, height = track.box
                self.text(f"greeted, {track.distance:.1f} m", x, y + height, COLOURS[track.gender])

    def shapes(self, config: Config) -> None:
        """Zones and lines, and an arrow the way that is `in`."""
        for name, numbers in (*config.zones.items(), *config.lines.items()):
            points = np.reshape(numbers, (-1, 2))
            self._path(points)
            middle = points.mean(axis=0)
            if len(points) == 2:
                along = (points[1] - points[0]) * self._height / 20 / math.dist(*points)
                tip = middle + np.array([-along[1], along[0]])
                self._path(np.array([middle - along / 2, tip, middle + along / 2]))
            self.text(name, int(points[0, 0]), int(points[0, 1]), _SHAPE)

    def _path(self, points: NDArray[np.floating]) -> None:
        for plane, value, step in zip(self._planes, _SHAPE, (1, 2, 2), strict=True):
            corners = (points / step).astype(np.int32)
            cv2.polylines(plane, [corners], True, (value,), self._line // step)

    def text(self, words: str, left: int, bottom: int, colour: Colour) -> None:
        """Black words on a coloured strip, moved inside the picture if need be."""
        weight = max(1, round(self._scale * 1.5))
        (width, rise), drop = cv2.getTextSize(words, _FONT, self._scale, weight)
        strip = np.full((_even(rise + drop + 3), width + 6), colour[0], np.uint8)
        cv2.putText(strip, words, (3, rise + 1), _FONT, self._scale, (_BLACK,), weight, cv2.LINE_AA)
        width, height = self._across(strip.shape[1]), len(strip)
        x, y = self._inside(left - self._line, bottom - height, width, height)
        self._fill(x, y, width, height, colour)
        self._paste(np.asarray(cv2.resize(strip, (width, height))), x, y)

    def _across(self, shown_width: float) -> int:
        """The even number of pixels that a player stretches to this width."""
        return 2 * max(1, round(shown_width / self._pixel_aspect / 2))

    def _outline(self, box: Box, colour: Colour) -> None:
        line = self._line
        x, y = _even(box[0]) - line, _even(box[1]) - line
        width, height = _even(box[2] + 1) + 2 * line, _even(box[3] + 1) + 2 * line
        self._fill(x, y, width, line, colour)
        self._fill(x, y + height - line, width, line, colour)
        self._fill(x, y, line, height, colour)
        self._fill(x + width - line, y, line, height, colour)

    def _energy(self, energy: Energy, box: Box) -> None:
        height = _even(min(max(box[3] * 2 // 3, 32), self._height // 3))
        width = self._across(height * energy.shape[1] / energy.shape[0])
        left = box[0] + box[2] + 2 * self._line
        if left + width > self._width:
            left = box[0] - 2 * self._line - width
        x, y = self._inside(left, box[1] + self._line, width, height)
        self._fill(x, y, width, height, (_BLACK, 128, 128))
        scaled = cv2.resize(energy, (width, height), interpolation=cv2.INTER_LINEAR)
        self._paste(np.asarray(cv2.convertScaleAbs(scaled, alpha=219, beta=_BLACK)), x, y)

    def _inside(self, x: int, y: int, width: int, height: int) -> tuple[int, int]:
        x, y = min(x, self._width - width), min(y, self._height - height)
        return _even(max(x, 0)), _even(max(y, 0))

    def _fill(self, x: int, y: int, width: int, height: int, colour: Colour) -> None:
        left, top, right, bottom = max(x, 0), max(y, 0), max(x + width, 0), max(y + height, 0)
        for plane, value, step in zip(self._planes, colour, (1, 2, 2), strict=True):
            plane[top // step : bottom // step, left // step : right // step] = value

    def _paste(self, grey: Pixels, x: int, y: int) -> None:
        target = self._planes[0][y : y + grey.shape[0], x : x + grey.shape[1]]
        target[:] = grey[: target.shape[0], : target.shape[1]]


def _even(number: int) -> int:
    return number & ~1
