"""The video again, with boxes, labels and each track's GEI."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from edgegait.errors import InputError
from edgegait.events import Event
from edgegait.frame import Frame, Pixels
from edgegait.outputs.base import Camera
from edgegait.outputs.canvas import COLOURS, Canvas
from edgegait.outputs.file_output import FileOutput, Write
from edgegait.outputs.levels import in_range

SUFFIXES = (".mp4", ".mkv", ".mov")
TICKS_PER_SECOND = 90_000

_TIME_BASE = Fraction(1, TICKS_PER_SECOND)
_X264 = {"preset": "ultrafast", "crf": "23"}


class AnnotatedVideo(FileOutput):
    """H.264 at the source's size, rounded up to even, with its timing and pixel aspect."""

    max_waiting = 4

    def __init__(self, path: str | os.PathLike[str], caption: str | None = None) -> None:
        super().__init__(path)
        if self.path.suffix.lower() not in SUFFIXES:
            raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
        self._caption = caption
        self._stream: av.VideoStream | None = None
        self._greeted: set[int] = set()
        self._seconds = 0.0
        self._ticks = 0
        self._step = TICKS_PER_SECOND // 25

    def begin(self, partial: Path, stack: ExitStack) -> None:
        kind = {".mkv": "matroska"}.get(self.path.suffix.lower(), self.path.suffix.lower()[1:])
        self._container = stack.enter_context(av.open(f"file:{partial}", "w", kind))
        stack.callback(self._encode, None)

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        self._greeted |= {event.track for event in events if event.greet}
        self._greeted -= {event.track for event in events if event.type == "end"}

    def prepare(self, camera: Camera, frame: Frame, number: int) -> Write:
        if self._stream is None:
            self._stream = self._add_stream(frame, camera.fps)
        else:
            # Where the source's clock runs backwards, the last good step stands in.
            step = round(frame.seconds * TICKS_PER_SECOND) - round(self._seconds * TICKS_PER_SECOND)
            self._step = step if step >= TICKS_PER_SECOND // 1000 else self._step
            self._ticks += self._step
        self._seconds = frame.seconds
        width, height = _round_up(frame.width), _round_up(frame.height)
        buffer = np.empty((height * 3 // 2, width), np.uint8)
        planes = [buffer[:height], *buffer[height:].reshape(2, height // 2, width // 2)]
        _copy(frame, planes)
        canvas = Canvas(planes, frame.pixel_aspect)
        canvas.shapes(camera.pipeline.config)
        canvas.draw(camera.pipeline.tracks, self._greeted)
        caption = "camera moving" if camera.pipeline.camera_moving else self._caption
        if caption:
            canvas.text(caption, 0, frame.height + 1, COLOURS["unknown"])
        picture = av.VideoFrame.from_numpy_buffer(buffer, "yuv420p")
        picture.pts, picture.time_base = self._ticks, _TIME_BASE
        return lambda: self._encode(picture)

    def _add_stream(self, frame: Frame, fps: float | None) -> av.VideoStream:
        rate = Fraction(fps or 30).limit_denominator(1001)
        stream = self._container.add_stream("libx264", rate, _X264)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = _round_up(frame.width), _round_up(frame.height)
        codec.pix_fmt, codec.color_range = "yuv420p", ColorRange.MPEG
        aspect = Fraction(frame.pixel_aspect).limit_denominator(1000)
        codec.sample_aspect_ratio = aspect
        stream.time_base = codec.time_base = _TIME_BASE
        return stream

    def _encode(self, picture: av.VideoFrame | None) -> None:
        """PyAV scales a picture whose size has changed to the stream's. None ends the video."""
        if self._stream is not None:
            self._container.mux(self._stream.encode(picture))


def _round_up(side: int) -> int:
    return side + side % 2


def _copy(frame: Frame, planes: list[Pixels]) -> None:
    pixels = frame.pixels
    if frame.width % 2 or frame.height % 2:
        padding = [(0, frame.height % 2), (0, frame.width % 2), (0, 0)]
        pixels = np.pad(pixels, padding[: pixels.ndim], "edge")
    if pixels.ndim == 3:
        frame = Frame.from_i420(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2YUV_I420)), 0)
        pixels = frame.pixels
    copied = [pixels, *(frame.chroma or ())]
    planes[0][:], *chroma = in_range(copied, full=False) if frame.full_range else copied
    planes[1][:], planes[2][:] = chroma or (128, 128)
