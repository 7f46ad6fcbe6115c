"""How every contender is fed and timed.

Contenders take turns at the same run of frames, so that all meet the same load and heat. Each
picture is written into the contender's own buffer just before the timed call, as a decoder leaves
it. Within a turn, a contender's state stays in whatever cache can hold it.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from edgegait.frame import Pixels

Step = Callable[[Pixels, float], object]
Advance = Callable[[int], None]

# The first calls allocate and seed.
WARM_UP = 10
FPS = 30
TURN_FRAMES = 25


class Picture(NamedTuple):
    """An I420 frame, (H * 3 // 2, W)."""

    pixels: Pixels
    seconds: float


class Contender(Protocol):
    """`cpu` holds the CPU seconds of each frame so far."""

    cpu: list[float]

    def take_turn(self, pictures: Sequence[Picture]) -> None: ...


class Timed:
    """Calls `step` on each picture: back to back, but after a sleep for the frames of `paced`."""

    def __init__(self, step: Step, takes: Literal["i420", "grey"], paced: range = range(0)) -> None:
        self._step, self._takes, self._paced = step, takes, paced
        self._buffer: Pixels | None = None
        self.cpu: list[float] = []
        self.wall: list[float] = []

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        for pixels, seconds in pictures:
            if len(self.cpu) in self._paced:
                time.sleep(1 / FPS)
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
        if self._takes == "grey":
            pixels = pixels[: len(pixels) // 3 * 2]
        if self._buffer is None:
            self._buffer = np.empty_like(pixels)
        np.copyto(self._buffer, pixels)
        return self._buffer


def paced_frames(length: int) -> range:
    """Two seconds of a clip to play at a camera's pace, once walkers have been scored."""
    first = max(min(4 * FPS, length - 2 * FPS), WARM_UP)
    return range(first, min(first + 2 * FPS, length))


def race(pictures: Iterable[Picture], contenders: Sequence[Contender], advance: Advance) -> None:
    """Give every contender every picture. Only one turn's pictures are in memory.

    The order is fixed: were it to rotate, one of two contenders would get two turns running.
    """
    remaining = iter(pictures)
    while turn := list(itertools.islice(remaining, TURN_FRAMES)):
        for contender in contenders:
            contender.take_turn(turn)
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
