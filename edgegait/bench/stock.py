"""The paper's method from stock OpenCV and NumPy, with the quickest call for each step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from edgegait.energy import HEIGHT, SHAPE, WIDTH
from edgegait.events import MIN_HEIGHT, Energy
from edgegait.frame import Pixels

STEP_SECONDS = 0.55


class FrontEnd:
    """Subtraction, the 8x8 median as a box filter's majority, and contours.

    The subtractor has OpenCV's defaults, and the shadows that it marks are dropped. Without
    `shadows` it does not look for them, which is quicker.
    """

    def __init__(self, subtractor: str = "MOG2", *, shadows: bool = True) -> None:
        create = getattr(cv2, f"createBackgroundSubtractor{subtractor}")
        self._subtractor, self._shadows = create(detectShadows=shadows), shadows
        self._changed: Any = None
        self.mask: Any = None

    def __call__(self, picture: Pixels, seconds: float) -> Any:
        changed = self._changed = self._subtractor.apply(picture, self._changed)
        if self._shadows:
            cv2.threshold(changed, 200, 255, cv2.THRESH_BINARY, changed)
        self.mask = cv2.boxFilter(changed, -1, (8, 8), self.mask, borderType=cv2.BORDER_REPLICATE)
        cv2.threshold(self.mask, 128, 255, cv2.THRESH_BINARY, self.mask)
        return cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


@dataclass
class _Walker:
    scored_at: float
    centre: complex = 0
    count: int = 0
    total: Energy = field(default_factory=lambda: np.zeros(SHAPE, np.float32))


class PaperPipeline:
    """The front end, a GEI for each blob followed by its centre, and `score` once a step.

    It looks for neither shadows nor the gait cycle, nor does it keep bad silhouettes out.
    """

    def __init__(self, score: Callable[[Energy], object]) -> None:
        self._front_end, self._score = FrontEnd(shadows=False), score
        self._walkers: list[_Walker] = []

    def __call__(self, picture: Pixels, seconds: float) -> None:
        before, self._walkers = self._walkers, []
        for contour in self._front_end(picture, seconds):
            x, y, width, height = cv2.boundingRect(contour)
            if height < MIN_HEIGHT:
                continue
            centre = complex(x + width / 2, y + height / 2)
            near = [i for i, one in enumerate(before) if abs(one.centre - centre) < height / 3]
            walker = before.pop(near[0]) if near else _Walker(seconds)
            cv2.accumulate(_aligned(self._front_end.mask[y:, x:][:height, :width]), walker.total)
            walker.centre, walker.count = centre, walker.count + 1
            self._walkers.append(walker)
            if seconds - walker.scored_at >= STEP_SECONDS:
                walker.scored_at = seconds
                self._score(walker.total / np.float32(255 * walker.count))


def _aligned(silhouette: Pixels) -> Any:
    mass = cv2.reduce(silhouette, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0].cumsum()
    scale = HEIGHT / len(silhouette)
    shift = (WIDTH - 1) / 2 - scale * int(mass.searchsorted(mass[-1] / 2))
    return cv2.warpAffine(silhouette, np.array([[scale, 0, shift], [0, scale, 0]]), (WIDTH, HEIGHT))
