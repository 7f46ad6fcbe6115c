"""The paper's front end from stock OpenCV, with the quickest call for each step."""

from typing import Any

import cv2

from edgegait.frame import Pixels


class FrontEnd:
    """MOG2 at its defaults less its shadows, the 8x8 median as a box filter's vote, contours."""

    def __init__(self) -> None:
        self._subtractor = cv2.createBackgroundSubtractorMOG2()
        self._changed: Any = None
        self.mask: Any = None

    def __call__(self, picture: Pixels, seconds: float) -> Any:
        changed = self._changed = self._subtractor.apply(picture, self._changed)
        cv2.threshold(changed, 200, 255, cv2.THRESH_BINARY, changed)
        self.mask = cv2.boxFilter(changed, -1, (8, 8), self.mask, borderType=cv2.BORDER_REPLICATE)
        cv2.threshold(self.mask, 128, 255, cv2.THRESH_BINARY, self.mask)
        return cv2.findContours(self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
