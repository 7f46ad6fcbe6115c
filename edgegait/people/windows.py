"""Which parts of the picture the finder is shown, and how large."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from edgegait.events import Corners

# The finder's input is made of squares of this side.
TILE = 32
MOST_SIDE = 1024
# The whole picture is reduced to about this many pixels, and no window is shown with more.
WHOLE_PIXELS = 52_000
# A window is reduced less than that if the people in it would be shorter than this.
WANTED_HEIGHT = 34
# And more if they would be taller than this, which the finder would box in parts.
TALLEST_HEIGHT = 70
_MARGIN = 7


class Window(NamedTuple):
    corners: Corners
    rows: int
    columns: int


class Subject(NamedTuple):
    """Something to look at, and the height of the person it is or the tallest it may be."""

    corners: Corners
    height: float
    is_person: bool


def plan(subjects: Iterable[Subject], width: float, height: float) -> list[Window]:
    """Windows that cover the subjects, joined wherever one costs no more than two."""
    coarsest = _scale_for(width * height)
    groups: list[tuple[Corners, list[Subject]]] = []
    for subject in subjects:
        x0, y0, x1, y1 = subject.corners
        margin = _MARGIN * coarsest + 0.08 * subject.height
        area, members = (x0 - margin, y0 - margin, x1 + margin, y1 + margin), [subject]
        index = 0
        while index < len(groups):
            if _is_cheaper_joined(area, groups[index][0], TILE * coarsest / 2):
                other, more = groups.pop(index)
                area, members, index = _union(area, other), members + more, 0
            else:
                index += 1
        groups.append((area, members))
    windows = [_window(area, members, width, height, coarsest) for area, members in groups]
    if sum(window.rows * window.columns for window in windows) > 1.5 * WHOLE_PIXELS:
        return plan([Subject((0, 0, width, height), height, False)], width, height)
    return windows


def _scale_for(pixels: float) -> float:
    return max(math.sqrt(pixels / WHOLE_PIXELS), 1)


def _union(a: Corners, b: Corners) -> Corners:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def _is_cheaper_joined(a: Corners, b: Corners, rounding: float) -> bool:
    if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
        return True
    joined, *apart = (
        (x1 - x0 + rounding) * (y1 - y0 + rounding) for x0, y0, x1, y1 in (_union(a, b), a, b)
    )
    return joined < 1.15 * sum(apart)


def _window(
    area: Corners, members: list[Subject], width: float, height: float, coarsest: float
) -> Window:
    x0, y0, x1, y1 = max(area[0], 0), max(area[1], 0), min(area[2], width), min(area[3], height)
    tallest = max(member.height for member in members)
    shortest = min([tallest, *(member.height for member in members if member.is_person)])
    nearest = max((member.height for member in members if member.is_person), default=0)
    scale = max(
        min(shortest / WANTED_HEIGHT, max(coarsest, nearest / TALLEST_HEIGHT)),
        _scale_for((x1 - x0) * (y1 - y0)),
        coarsest / 3,
    )
    x0, x1, columns = _span(x0, x1, width, scale)
    y0, y1, rows = _span(y0, y1, height, scale)
    return Window((x0, y0, x1, y1), rows, columns)


def _span(start: float, end: float, limit: float, scale: float) -> tuple[float, float, int]:
    """Widen a span to whole tiles inside the picture; the picture's whole side is stretched."""
    count = min(math.ceil((end - start) / scale / TILE - 0.15) * TILE or TILE, MOST_SIDE)
    length = max(count * scale, end - start)
    if length >= limit:
        return 0, limit, min(round(limit / scale / TILE) * TILE or TILE, MOST_SIDE)
    start = min(max((start + end - length) / 2, 0), limit - length)
    return start, start + length, count
