"""Files, folders, streams and cameras, read as frames. Each kind imports only what it needs."""

import logging
import os
import re

from edgegait.errors import InputError
from edgegait.frame import MAX_SIDE, MIN_SIDE
from edgegait.sources.reader import Reader, Replay
from edgegait.sources.source import Source

__all__ = ["Replay", "Source", "SourceName", "open_source"]

logger = logging.getLogger(__name__)

SourceName = str | int | os.PathLike[str]

MIN_FPS = 1
MAX_FPS = 1000

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_PICAMERA = re.compile(r"picamera2?(?::(\d+))?", re.IGNORECASE)


def open_source(
    source: SourceName, *, fps: float | None = None, size: tuple[int, int] | None = None
) -> Source:
    """Open a video file, a folder of frames, a stream's URL, a USB camera's number or "picamera".

    fps: the rate of a folder (25 if None), of a file in place of its own timestamps, or to ask
        a camera for.
    size: the width and height to ask a camera for.
    """
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"fps must be from {MIN_FPS} to {MAX_FPS}, not {fps}")
    if size is not None and not (len(size) == 2 and MIN_SIDE <= min(size) <= max(size) <= MAX_SIDE):
        raise InputError(f"size must be a width and height of {MIN_SIDE} to {MAX_SIDE}, not {size}")
    if not isinstance(source, str | int | os.PathLike):
        raise InputError(f"a source must be a path, URL or number, not {type(source).__name__}")
    reader = _reader(source, fps, size)
    if size is not None and not reader.adjustable:
        logger.warning("%s keeps its own size: only a camera takes one", reader.label)
    return Source(reader)


def _reader(source: SourceName, fps: float | None, size: tuple[int, int] | None) -> Reader:
    name = str(source) if isinstance(source, int) else os.fspath(source)
    if _URL.match(name):
        from edgegait.sources.stream import Stream

        return Stream(name)
    is_path = not isinstance(source, int) and os.path.exists(name)
    if not is_path and (picamera := _PICAMERA.fullmatch(name)):
        from edgegait.sources.picamera import PiCamera

        return PiCamera(int(picamera[1] or 0), fps, size)
    if (not is_path and name.isdecimal()) or name.startswith(("/dev/video", "/dev/v4l/")):
        from edgegait.sources.usb import UsbCamera

        return UsbCamera(name, fps, size)
    if os.path.isdir(name):
        from edgegait.sources.folder import Folder

        return Folder(name, fps)
    from edgegait.sources.video import VideoFile

    return VideoFile(name, fps)
