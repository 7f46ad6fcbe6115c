"""The clips that are timed, as I420 pictures made one at a time."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edgegait.bench.timing import FPS, WARM_UP, Picture
from edgegait.errors import InputError
from edgegait.frame import Frame, Pixels
from edgegait.simulation import Scene, crowd
from edgegait.sources import open_source

Size = tuple[int, int]

MIN_FRAMES = 2 * WARM_UP
# A camera cannot be read twice, and its pictures may not go to disk.
RECORDING_BYTES = 200 << 20
CAMERA_WAIT_SECONDS = 15


@dataclass(frozen=True)
class Clip:
    name: str
    size: Size
    length: int
    pictures: Callable[[], Iterator[Picture]]
    walkers: int | None = None

    @property
    def size_name(self) -> str:
        return "{}x{}".format(*self.size)

    @property
    def title(self) -> str:
        return f"{self.name}, {self.size_name}"


def hall(walkers: int, size: Size, frames: int) -> Scene:
    """It is empty for the frames that are not counted."""
    return crowd(walkers, size, duration=frames / FPS, start=WARM_UP / FPS)


def simulated(walkers: int, size: Size, frames: int) -> Clip:
    def pictures() -> Iterator[Picture]:
        for frame in itertools.islice(hall(walkers, size, frames).frames(FPS), frames):
            yield Picture(as_i420(frame, size), frame.seconds)

    name = {0: "simulated, empty", 1: "simulated, 1 walker"}.get(walkers)
    return Clip(name or f"simulated, {walkers} walkers", size, frames, pictures, walkers)


def recorded(name: str, size: Size | None, frames: int) -> Clip:
    """The first `frames` of a source, scaled to `size` if one is given."""
    with open_source(name) as source:
        first = source.read(CAMERA_WAIT_SECONDS)
        if first is None:
            raise InputError(f"{source.label} gives no frames: {source.problem or 'timed out'}")
        scaled = size or (first.width // 2 * 2, first.height // 2 * 2)
        kept = []
        if source.live:
            frames = min(frames, max(RECORDING_BYTES // as_i420(first, scaled).nbytes, MIN_FRAMES))
            while len(kept) < frames and (frame := source.read(CAMERA_WAIT_SECONDS)):
                kept.append(Picture(as_i420(frame, scaled), frame.seconds))
        length = (
            len(kept) if source.live else 1 + sum(1 for _ in itertools.islice(source, frames - 1))
        )
    if length < MIN_FRAMES:
        raise InputError(f"{source.label} has {length} frames, and timing needs {MIN_FRAMES}")

    def decoded() -> Iterator[Picture]:
        with open_source(name) as again:
            for frame in itertools.islice(again, length):
                yield Picture(as_i420(frame, scaled), frame.seconds)

    return Clip(
        source.label if source.live else Path(name).resolve().name,
        scaled,
        length,
        kept.__iter__ if kept else decoded,
    )


def as_i420(frame: Frame, size: Size) -> Pixels:
    if frame.pixels.ndim == 3:
        return np.asarray(cv2.cvtColor(_scaled(frame.pixels, size), cv2.COLOR_BGR2YUV_I420))
    width, height = size
    picture = np.full((height * 3 // 2, width), 128, np.uint8)
    target = Frame.from_i420(picture, 0)
    target.pixels[:] = _scaled(frame.pixels, size)
    for plane, given in zip(target.chroma or (), frame.chroma or (), strict=False):
        plane[:] = _scaled(given, (width // 2, height // 2))
    return picture


def _scaled(plane: Pixels, size: Size) -> Pixels:
    if plane.shape[1::-1] == size:
        return plane
    # Averaging areas would hide the sensor's noise, which is work for a mixture.
    return np.asarray(cv2.resize(plane, size, interpolation=cv2.INTER_CUBIC))
