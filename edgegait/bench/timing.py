"""How every contender is fed and timed.

Contenders take turns at the same run of frames, so that all meet the same load and heat. Each
picture is written into the contender's own buffer just before the timed call, as a decoder leaves
it. Within a turn, a contender's state stays in whatever cache can hold it.
"""

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from edgegait.frame import Pixels

Format = Literal["i420", "grey", "bgr", "as is"]
Step = Callable[[Any, float], object]

# The first calls allocate and seed. The cold start covers them.
WARM_UP = 10
FPS = 30
TURN_FRAMES = 200
TURN_BYTES = 100 << 20


class Picture(NamedTuple):
    """An I420 frame, (H * 3 // 2, W), or a GEI."""

    pixels: Any
    seconds: float


class Contender(ABC):
    """`cpu` holds the CPU seconds of each frame so far."""

    def __init__(self) -> None:
        self.cpu: list[float] = []

    @abstractmethod
    def take_turn(self, pictures: Sequence[Picture]) -> None: ...

    def cpu_ms(self) -> float:
        return mean_ms(self.cpu[WARM_UP:])


class Timed(Contender):
    """Calls `step` on each picture, back to back."""

    def __init__(self, step: Step, takes: Format) -> None:
        super().__init__()
        self._step, self._takes = step, takes
        self._buffer: Pixels | None = None
        self.wall: list[float] = []

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        for pixels, seconds in pictures:
            delivered = self._deliver(pixels)
            cpu, wall = time.thread_time(), time.perf_counter()
            self._step(delivered, seconds)
            wall, cpu = time.perf_counter() - wall, time.thread_time() - cpu
            self.wall.append(wall)
            self.cpu.append(cpu)
            self.after_call()

    def after_call(self) -> None:
        """Untimed."""

    def _deliver(self, pixels: Pixels) -> Pixels:
        if self._takes == "bgr":
            self._buffer = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_YUV2BGR_I420, self._buffer))
            return self._buffer
        if self._takes == "grey":
            pixels = pixels[: len(pixels) // 3 * 2]
        if self._buffer is None:
            self._buffer = np.empty_like(pixels)
        np.copyto(self._buffer, pixels)
        return self._buffer


class Paced(Timed):
    """Counts only the frames of `paced`, and sleeps before each, so that its caches go cold."""

    def __init__(self, step: Step, takes: Format, paced: range) -> None:
        super().__init__(step, takes)
        self._paced = paced

    def after_call(self) -> None:
        if len(self.cpu) in self._paced:
            time.sleep(1 / FPS)

    def cpu_ms(self) -> float:
        return mean_ms(self.cpu[self._paced.start : self._paced.stop])


def paced_frames(length: int, seconds: int) -> range:
    """Which of a clip's frames to play at a camera's pace: once walkers have been scored."""
    first = max(min(4 * FPS, length - seconds * FPS), WARM_UP)
    return range(first, min(first + seconds * FPS, length))


def race(
    pictures: Iterable[Picture], contenders: Iterable[Contender], advance: Callable[[int], None]
) -> None:
    """Give every contender every picture. Only one turn's pictures are in memory."""
    remaining, order = iter(pictures), list(contenders)
    for first in remaining:
        count = min(TURN_FRAMES, TURN_BYTES // first.pixels.nbytes)
        turn = [first, *itertools.islice(remaining, max(count - 1, 0))]
        for contender in order:
            contender.take_turn(turn)
        order.append(order.pop(0))
        advance(len(turn))
        del turn


def mean_ms(seconds: Sequence[float]) -> float:
    return rounded(1e3 * float(np.mean(seconds)))


def spread_ms(seconds: Sequence[float]) -> dict[str, float]:
    counted = 1e3 * np.asarray(seconds)
    figures = counted.mean(), *np.percentile(counted, [50, 99, 100])
    return dict(zip(("mean", "median", "p99", "worst"), map(rounded, figures), strict=True))


def rounded(figure: float) -> float:
    return float(f"{figure:.4g}")
