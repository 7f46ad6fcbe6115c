"""Folders of frames."""

import logging
import threading

from edgegait.errors import InputError, SourceError
from edgegait.frame import Frame
from edgegait.sources.pictures import list_pictures, read_frame
from edgegait.sources.reader import DEFAULT_FPS, Frames, Reader

logger = logging.getLogger(__name__)


class Folder(Reader):
    def __init__(self, path: str, fps: float | None) -> None:
        self._paths = list_pictures(path)
        if not self._paths:
            raise SourceError(f"{path} holds no pictures: name the folder that the frames are in")
        self._rate = fps or DEFAULT_FPS
        self._rate_is_assumed = fps is None
        self.label, self.fps, self.length = path, self._rate, len(self._paths)

    def frames(self, stop: threading.Event) -> Frames:
        if self._rate_is_assumed:
            logger.warning(
                "taking %s as %g frames a second; set fps if not", self.label, self._rate
            )
        for index, path in enumerate(self._paths):
            try:
                frame = Frame(read_frame(path), index / self._rate)
            except InputError as error:
                # Skipping it would shift every later frame's number.
                raise SourceError(f"{self.label} ends at frame {index}: {error}") from None
            yield frame
