"""Tracks in MOTChallenge's format."""

from contextlib import ExitStack
from pathlib import Path

from edgegait.frame import Frame
from edgegait.outputs.base import Camera
from edgegait.outputs.file_output import FileOutput, Write

ROWS_PER_WRITE = 200


class MotFile(FileOutput):
    """A row for each track in view in each frame. As the format asks, everything counts from 1."""

    max_waiting = 100

    def begin(self, partial: Path, stack: ExitStack) -> None:
        self._file = stack.enter_context(partial.open("w", encoding="ascii"))
        self._rows: list[str] = []
        stack.callback(lambda: self._file.writelines(self._rows))

    def prepare(self, camera: Camera, frame: Frame, number: int) -> Write | None:
        for track in camera.pipeline.tracks:
            x, y, width, height = track.box
            self._rows.append(f"{number},{track.id},{x + 1},{y + 1},{width},{height},1,-1,-1,-1\n")
        if len(self._rows) < ROWS_PER_WRITE:
            return None
        rows, self._rows = self._rows, []
        return lambda: self._file.writelines(rows)
