"""OpenCV's CNT subtractor, from the contrib build, which needs an environment of its own."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgegait.bench.timing import Picture, Timed
from edgegait.errors import EdgegaitError

# Appended, so that the other environment's own OpenCV comes first.
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


class RemoteCnt:
    """Takes its turns in another Python, where it is fed and timed as the others are here."""

    def __init__(self, python: str) -> None:
        self.cpu: list[float] = []
        self._python = python
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._process = subprocess.Popen(
            [python, "-P", "-c", _START, Path(__file__).parents[2]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def version(self) -> str:
        return str(self._ask(None))

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        # Plain bytes, since the two NumPys may not read each other's pickles.
        self.cpu += self._ask([(pixels.tobytes(), pixels.shape, at) for pixels, at in pictures])

    def close(self) -> None:
        with suppress(BrokenPipeError), self._errors, self._process:
            self._process.kill()

    def _ask(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(message, self._process.stdin, protocol=5)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self._errors.seek(0)
            lines = self._errors.read().strip().splitlines() or ["it gave no answer"]
            raise EdgegaitError(f"timing in {self._python} failed: {lines[-1]}") from None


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
    while True:
        turn = pickle.load(sys.stdin.buffer) or []
        timed.take_turn(
            [Picture(np.frombuffer(data, np.uint8).reshape(shape), at) for data, shape, at in turn]
        )
        pickle.dump(timed.cpu[-len(turn) :] if turn else cv2.__version__, sys.stdout.buffer)
        sys.stdout.buffer.flush()
