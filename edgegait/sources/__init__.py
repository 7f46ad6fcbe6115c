"""Files, folders, streams and cameras, read as frames. Each kind imports only what it needs."""

import logging
import os
import re
from datetime import datetime
from typing import Literal

from edgegait.errors import InputError, SourceError
from edgegait.frame import MAX_SIDE, MIN_SIDE, checked_pixel_aspect
from edgegait.redaction import is_url, may_hold_secret
from edgegait.sources.reader import Reader, Replay
from edgegait.sources.source import Source

__all__ = ["Replay", "Source", "SourceName", "open_source"]

logger = logging.getLogger(__name__)

SourceName = str | int | os.PathLike[str]
StartTime = datetime | Literal["stated"] | None

MIN_FPS = 1
MAX_FPS = 1000

_PICAMERA = re.compile(r"picamera2?(?::(\d+))?", re.IGNORECASE)


def open_source(
    source: SourceName,
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    pixel_aspect: float | None = None,
    start: StartTime = None,
    realtime: bool = False,
) -> Source:
    """Open a video, a folder of frames or of videos, a URL, a USB camera's number or "picamera".

    fps: the rate of a folder (25 if None), of a file in place of its own timestamps, or to ask
        a camera for.
    size: the width and height to ask a camera for.
    pixel_aspect: a pixel's width over its height, in place of the source's own tag.
    start: when a recording began, which gives its frames a `wall_time`. "stated" takes it from
        the file, as a folder of videos always does.
    realtime: give a recording's frames no faster than they were taken.
    """
    if pixel_aspect is not None:
        pixel_aspect = checked_pixel_aspect(pixel_aspect)
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"fps must be from {MIN_FPS} to {MAX_FPS}, not {fps}")
    if size is not None and not (len(size) == 2 and MIN_SIDE <= min(size) <= max(size) <= MAX_SIDE):
        raise InputError(f"size must be a width and height of {MIN_SIDE} to {MAX_SIDE}, not {size}")
    if not isinstance(source, str | int | os.PathLike):
        raise InputError(f"a source must be a path, URL or number, not {type(source).__name__}")
    if not (start is None or start == "stated" or isinstance(start, datetime)):
        raise InputError(f'start must be a datetime or "stated", not {start!r}')
    reader = _reader(source, fps, size, start)
    if size is not None and not reader.adjustable:
        logger.warning("%s keeps its own size: only a camera takes one", reader.label)
    return Source(reader, pixel_aspect=pixel_aspect, realtime=realtime)


def _reader(
    source: SourceName, fps: float | None, size: tuple[int, int] | None, start: StartTime
) -> Reader:
    name = str(source) if isinstance(source, int) else os.fspath(source)
    reader = _device(name, isinstance(source, int), fps, size)
    if reader and isinstance(start, datetime):
        raise InputError(f"{reader.label} takes no start time: only a file or folder does")
    return reader or _recorded(name, fps, start)


def _device(
    name: str, is_number: bool, fps: float | None, size: tuple[int, int] | None
) -> Reader | None:
    if is_url(name.lstrip()):
        from edgegait.sources.stream import Stream

        return Stream(name, fps)
    is_path = not is_number and os.path.exists(name)
    if not is_path and (picamera := _PICAMERA.fullmatch(name)):
        from edgegait.sources.picamera import PiCamera

        return PiCamera(int(picamera[1] or 0), fps, size)
    if (not is_path and name.isdecimal()) or name.startswith(("/dev/video", "/dev/v4l/")):
        from edgegait.sources.usb import UsbCamera

        return UsbCamera(name, fps, size)
    return None


def _recorded(name: str, fps: float | None, start: StartTime) -> Reader:
    if may_hold_secret(name):
        raise SourceError(
            "the source is no file, and no address such as rtsp://HOST/PATH; "
            "it is not shown, since it may hold a password"
        )
    paths = [name]
    given = start.timestamp() if isinstance(start, datetime) else None
    if os.path.isdir(name):
        from edgegait.sources.folder import Folder
        from edgegait.sources.recordings import list_recordings

        if not (paths := list_recordings(name)):
            return Folder(name, fps, given, is_dated=start is not None)
    elif start is None:
        from edgegait.sources.video import VideoFile

        return VideoFile(name, fps)
    from edgegait.sources.timeline import Timeline

    return Timeline(name, paths, fps, given)
