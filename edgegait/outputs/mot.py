"""Tracks in MOTChallenge's format."""

from contextlib import ExitStack
from pathlib import Path

from edgegait.frame import Frame
from edgegait.outputs.base import Camera
from edgegait.outputs.file_output import FileOutput


class MotFile(FileOutput):
    """A row for each track in view in each frame. As the format asks, everything counts from 1."""

    def begin(self, partial: Path, stack: ExitStack) -> None:
        self._file = stack.enter_context(partial.open("w", encoding="ascii"))

    def write(self, camera: Camera, frame: Frame, number: int) -> None:
        for track in camera.pipeline.tracks:
            x, y, width, height = track.box
            self._file.write(f"{number},{track.id},{x + 1},{y + 1},{width},{height},1,-1,-1,-1\n")
