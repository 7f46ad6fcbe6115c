"""Folders of frames."""

import logging
import threading

from edgegait.errors import InputError, SourceError
from edgegait.frame import Frame
from edgegait.sources import clock
from edgegait.sources.pictures import list_pictures, read_frame
from edgegait.sources.reader import DEFAULT_FPS, Frames, Reader

logger = logging.getLogger(__name__)


class Folder(Reader):
    def __init__(
        self, path: str, fps: float | None, start: float | None = None, *, is_dated: bool = False
    ) -> None:
        self._paths = list_pictures(path)
        if not self._paths:
            raise SourceError(f"{path} holds no pictures or recordings")
        self._rate = fps or DEFAULT_FPS
        self._rate_is_assumed = fps is None
        self.label, self.fps, self.length = path, self._rate, len(self._paths)
        self._start = None if start is None else clock.Start(start, "given")
        if is_dated and not self._start:
            first = self._paths[0]
            self._start = clock.start_in_name(first) or clock.start_by_change(first, 0)
        self.clock = self._start and self._start.origin

    def frames(self, stop: threading.Event) -> Frames:
        if self._rate_is_assumed:
            logger.warning(
                "taking %s as %g frames a second; set fps if not", self.label, self._rate
            )
        if self._start:
            clock.announce(self.label, self._start.time, self._start.origin)
        for index, path in enumerate(self._paths):
            try:
                frame = Frame(read_frame(path), index / self._rate)
            except InputError as error:
                # Skipping it would shift every later frame's number.
                raise SourceError(f"{self.label} ends at frame {index}: {error}") from None
            if self._start:
                frame.wall_time = self._start.time + frame.seconds
            yield frame
