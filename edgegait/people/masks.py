"""The picture's mask: the cutter's outlines, sharpened by the mixture's own edges."""

import math
from collections.abc import Iterable

import numpy as np

from edgegait.frame import Pixels
from edgegait.people.cutter import Outline
from edgegait.people.network import Floats

# What a pixel's being changed or unchanged adds to the cutter's logit.
CHANGED, UNCHANGED = 2.0, -0.5


def people_mask(changed: Pixels, outlines: Iterable[Outline], aspect: float) -> Pixels:
    mask = np.zeros_like(changed)
    for outline in outlines:
        x0, y0, x1, y1 = outline.crop
        rows, logits = _stretched(outline.logits, y0, y1, mask.shape[0])
        columns, logits = _stretched(logits.T, x0 / aspect, x1 / aspect, mask.shape[1])
        lean = np.where(changed[rows, columns], np.float32(CHANGED), np.float32(UNCHANGED))
        mask[rows, columns][logits.T + lean > 0] = 255
    return mask


def _stretched(values: Floats, start: float, end: float, limit: int) -> tuple[slice, Floats]:
    """The pixels from `start` to `end` that are in the picture, and the rows of values at them."""
    first, last = max(math.ceil(start), 0), min(math.floor(end), limit)
    places = (np.arange(first, last, dtype=np.float32) + 0.5 - start) / (end - start) * len(values)
    places = (places - 0.5).clip(0, len(values) - 1.001)
    below = places.astype(int)
    share = (places - below).astype(np.float32)[:, None]
    return slice(first, max(first, last)), values[below] * (1 - share) + values[below + 1] * share
