"""How a source's picture maps to the upright, possibly reduced one that is processed."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from edgegait.config import Config, Zone
from edgegait.errors import InputError
from edgegait.events import Box, Corners, Point
from edgegait.frame import MIN_SIDE, Frame, Pixels
from edgegait.visits.lens import USUAL_FOV, Lens, LensFrame, focal_length
from edgegait.visits.zones import Shape

Number = TypeVar("Number", int, float)


class Layout:
    def __init__(self, frame: Frame, config: Config) -> None:
        self.source_size = frame.width, frame.height
        self.turns = config.rotate // 90
        self.step = config.reduce
        # A processed pixel's width over its height. The stages measure in square pixels.
        self.aspect = frame.pixel_aspect ** (-1 if self.turns % 2 else 1)
        self.unchanged = self.step == 1 and not self.turns
        self.height, self.width = self.upright(frame.pixels).shape[:2]
        if min(self.width, self.height) < MIN_SIDE:
            raise InputError(f"reduce {self.step} leaves a frame under {MIN_SIDE} px")
        size = self.width * self.aspect, self.height
        fov = config.fov or (frame.fov if isinstance(frame, LensFrame) else None)
        side = size[self.turns % 2] if fov else max(size)
        self.lens = Lens(*size, focal_length(side, fov or USUAL_FOV))

    def upright(self, plane: Pixels) -> Pixels:
        """A view of one plane as it is processed."""
        plane = plane[:: self.step, :: self.step]
        for _ in range(self.turns):
            plane = plane[::-1].swapaxes(0, 1)
        return plane

    def source_mask(self, mask: Pixels) -> Pixels:
        if self.unchanged:
            return mask
        for _ in range(self.turns):
            mask = mask.swapaxes(0, 1)[::-1]
        width, height = self.source_size
        return mask.repeat(self.step, 0).repeat(self.step, 1)[:height, :width].copy()

    def source_box(self, corners: Corners) -> Box:
        x0, y0, x1, y1 = corners
        x, y = min(round(x0 / self.aspect), self.width - 1), round(y0)
        box = x, y, max(round(x1 / self.aspect) - x, 1), max(round(y1) - y, 1)
        if self.unchanged:
            return box
        x, y, width, height = _turned(box, self.width, self.height, -self.turns % 4)
        x, y, step = x * self.step, y * self.step, self.step
        right, bottom = self.source_size
        return x, y, min(width * step, right - x), min(height * step, bottom - y)

    def corners(self, key: str, zone: Zone) -> Corners:
        """A zone's left, top, right and bottom in the processed picture."""
        right, bottom = self.source_size
        if zone[0] >= right or zone[1] >= bottom:
            raise InputError(f"the {key} zone {list(zone)} is outside the {right}x{bottom} picture")
        x, y, width, height = (round(value / self.step) for value in zone)
        right, bottom = -(-right // self.step), -(-bottom // self.step)
        x, y, width, height = _turned((x, y, width, height), right, bottom, self.turns)
        return x * self.aspect, y, (x + width) * self.aspect, y + height

    def shapes(self, kind: str, shapes: Mapping[str, Sequence[float]]) -> list[Shape]:
        """Named zones or lines in the processed picture."""
        right, bottom = self.source_size
        placed = []
        for name, numbers in shapes.items():
            xs, ys = numbers[::2], numbers[1::2]
            if min(xs) >= right or min(ys) >= bottom or min(max(xs), max(ys)) <= 0:
                raise InputError(f"the {kind} {name} is outside the {right}x{bottom} picture")
            placed.append(Shape(name, list(map(self._point, xs, ys))))
        return placed

    def _point(self, x: float, y: float) -> Point:
        right, bottom = (side / self.step for side in self.source_size)
        x, y, _, _ = _turned((x / self.step, y / self.step, 0, 0), right, bottom, self.turns)
        return x * self.aspect, y


def _turned(
    box: tuple[Number, Number, Number, Number],
    picture_width: Number,
    picture_height: Number,
    turns: int,
) -> tuple[Number, Number, Number, Number]:
    """Where a box lies after quarter turns clockwise of its picture."""
    x, y, width, height = box
    for _ in range(turns):
        x, y, width, height = picture_height - y - height, x, height, width
        picture_width, picture_height = picture_height, picture_width
    return x, y, width, height
