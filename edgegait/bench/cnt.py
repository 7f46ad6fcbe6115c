"""OpenCV's CNT subtractor, from the contrib build, which needs an environment of its own."""

import sys
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from edgegait.bench.child import Child, answer, messages
from edgegait.bench.timing import Contender, Picture, Timed


class RemoteCnt(Contender):
    """Takes its turns in another Python, where it is fed and timed as the others are here."""

    def __init__(self, child: Child) -> None:
        super().__init__()
        self._child = child
        self.version: str = child.ask(None)

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        # Plain bytes, since the two NumPys may not read each other's pickles.
        plain = [(pixels.tobytes(), pixels.shape, seconds) for pixels, seconds in pictures]
        self.cpu += self._child.ask(plain)


def serve() -> None:
    contrib: Any = getattr(cv2, "bgsegm", None)
    if contrib is None:
        sys.exit("it has no CNT: pip install opencv-contrib-python-headless there")
    cv2.setNumThreads(1)
    subtractor, mask = contrib.createBackgroundSubtractorCNT(isParallel=False), None

    def subtract(picture: Any, seconds: float) -> None:
        nonlocal mask
        mask = subtractor.apply(picture, mask)

    timed = Timed(subtract, "grey")
    for turn in messages():
        if turn is None:
            answer(cv2.__version__)
            continue
        timed.take_turn(
            [Picture(np.frombuffer(data, np.uint8).reshape(shape), at) for data, shape, at in turn]
        )
        answer(timed.cpu[-len(turn) :])
