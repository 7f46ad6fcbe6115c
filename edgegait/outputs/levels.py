"""Between video's range of levels and the full one."""

from collections.abc import Sequence

import numpy as np

from edgegait.frame import Pixels

# What the full range's 0 and 255 become in video, for Y, U and V.
_VIDEO_ENDS = ((16, 235), (16, 240), (16, 240))


def in_range(planes: Sequence[Pixels], *, full: bool) -> list[Pixels]:
    """Y, or Y, U and V, brought from the other range to the one asked for."""
    import cv2

    converted: list[Pixels] = []
    for plane, ends in zip(planes, _VIDEO_ENDS, strict=False):
        before, after = (ends, (0, 255)) if full else ((0, 255), ends)
        table = np.interp(np.arange(256), before, after).round().astype(np.uint8)
        converted.append(np.asarray(cv2.LUT(plane, table)))
    return converted
