"""Video files."""

import os
import threading

import av

from edgegait.errors import SourceError
from edgegait.sources.reader import Frames, Reader
from edgegait.sources.recording import DEMUXING, Recording


class VideoFile(Reader):
    def __init__(self, path: str, fps: float | None) -> None:
        self.label = path
        try:
            # The prefix keeps a name such as 12:30.mp4 from being read as a protocol.
            container = av.open(f"file:{path}", container_options=DEMUXING)
        except av.FFmpegError as error:
            if isinstance(error, OSError) and not os.access(path, os.R_OK):
                raise SourceError(f"cannot open {path}: {error.strerror}") from None
            raise SourceError(f"{path} {_fault_of(path)}") from None
        self.metadata, self._container = dict(container.metadata), container
        self._recording = Recording(container, path, fps)
        self.fps, self.length = self._recording.fps, self._recording.length

    def frames(self, stop: threading.Event) -> Frames:
        return self._recording.frames()

    def close(self) -> None:
        self._container.close()


def _fault_of(path: str) -> str:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            start = file.read(8)
        if not start:
            return "is empty"
        if start[4:] == b"ftyp":
            return (
                "has no whole index, which an MP4 or MOV gets last: it is cut short or still being "
                "written, and no frame can be read until a tool such as untrunc repairs it"
            )
    return "is not a video, or is cut short or damaged"
