"""The clips that are timed, as I420 pictures made one at a time."""

import itertools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edgegait.bench.timing import FPS, WARM_UP, Picture, Step
from edgegait.errors import InputError
from edgegait.frame import Frame, Pixels
from edgegait.pipeline import Pipeline
from edgegait.simulation import Scene, crowd
from edgegait.sources import Source, open_source

Size = tuple[int, int]

MIN_FRAMES = 2 * WARM_UP
SIMULATED_FRAMES, SOURCE_FRAMES = 210, 600
# A camera cannot be read twice, and its pictures may not go to disk.
RECORDING_PIXELS = 130_000_000
CAMERA_WAIT_SECONDS = 15


@dataclass(frozen=True)
class Clip:
    """`walkers` is the size of a simulated crowd, and None for a recording."""

    name: str
    size: Size
    length: int
    pictures: Callable[[], Iterator[Picture]]
    walkers: int | None = None
    pixel_aspect: float = 1.0
    full_range: bool = False

    @property
    def lead_in(self) -> int:
        """The frames before simulated walkers appear."""
        return 0 if self.walkers is None else WARM_UP

    @property
    def size_name(self) -> str:
        return "{}x{}".format(*self.size)

    @property
    def title(self) -> str:
        return f"{self.name}, {self.size_name}"

    def feeding(self, pipeline: Pipeline) -> Step:
        aspect, full_range = self.pixel_aspect, self.full_range
        return lambda picture, seconds: pipeline.process(
            Frame.from_i420(picture, seconds, pixel_aspect=aspect, full_range=full_range)
        )


def hall(walkers: int, size: Size, frames: int) -> Scene:
    """It is empty for the frames that are not counted."""
    if not walkers:
        return Scene(size=size, duration=frames / FPS)
    try:
        return crowd(walkers, size, duration=frames / FPS, start=WARM_UP / FPS)
    except InputError:
        raise InputError("{}x{} is too flat for simulated walkers".format(*size)) from None


def simulated(walkers: int, size: Size, frames: int | None) -> Clip:
    length = frames or SIMULATED_FRAMES

    def pictures() -> Iterator[Picture]:
        return _converted(hall(walkers, size, length).frames(FPS), size, length)

    name = {0: "empty", 1: "1 walker"}.get(walkers, f"{walkers} walkers")
    return Clip(f"simulated, {name}", size, length, pictures, walkers)


def all_recorded(
    names: Sequence[str], size: Size | None, frames: int | None, fps: float | None
) -> list[Clip]:
    """Clips of one name, such as `a/video.mp4` and `b/video.mp4`, are told apart by folder."""
    clips = {name: recorded(name, size, frames, fps) for name in names}
    named = []
    for name, clip in clips.items():
        twins = [os.path.abspath(other) for other in clips if clips[other].name == clip.name]
        if len(set(twins)) > 1 and os.path.exists(name):
            clip = replace(clip, name=os.path.relpath(name, os.path.commonpath(twins)))
        named.append(clip)
    return named


def recorded(name: str, size: Size | None, frames: int | None, fps: float | None = None) -> Clip:
    """The first `frames` of a source, scaled to `size` if one is given."""
    with open_source(name, fps=fps) as source:
        arriving = _until_silent(source)
        if (first := next(arriving, None)) is None:
            raise InputError(f"{source.label} gives no frames: {source.problem or 'timed out'}")
        scaled = size or (first.width // 2 * 2, first.height // 2 * 2)
        count, arriving = frames or SOURCE_FRAMES, itertools.chain([first], arriving)
        if not source.live and (os.path.isfile(name) or os.path.isdir(name)):
            length = sum(1 for _ in itertools.islice(arriving, count))
            label = Path(name).resolve().name
            clip = Clip(label, scaled, length, partial(_decoded, name, fps, scaled, length))
        else:
            count = min(count, max(RECORDING_PIXELS // (scaled[0] * scaled[1]), MIN_FRAMES))
            kept = list(_converted(arriving, scaled, count))
            clip = Clip(source.label, scaled, len(kept), kept.__iter__)
    if clip.length < MIN_FRAMES:
        raise InputError(f"{source.label} has {clip.length} frames, and timing needs {MIN_FRAMES}")
    return replace(
        clip,
        pixel_aspect=1.0 if size else first.pixel_aspect,
        # OpenCV's I420 has video's range.
        full_range=first.full_range and first.pixels.ndim == 2,
    )


def _until_silent(source: Source) -> Iterator[Frame]:
    """A source's own iterator would wait for a missing camera for ever."""
    heard = time.monotonic()
    with suppress(EOFError):
        while time.monotonic() - heard < CAMERA_WAIT_SECONDS:
            if frame := source.read():
                yield frame
                heard = time.monotonic()


def _decoded(name: str, fps: float | None, size: Size, count: int) -> Iterator[Picture]:
    with open_source(name, fps=fps) as source:
        yield from _converted(source, size, count)


def _converted(frames: Iterator[Frame], size: Size, count: int) -> Iterator[Picture]:
    for frame in itertools.islice(frames, count):
        yield Picture(as_i420(frame, size), frame.seconds)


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
