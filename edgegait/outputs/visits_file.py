"""The visits file, which grows by a row as each track ends."""

import csv
import fcntl
import io
import os
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from edgegait.errors import EdgegaitError, InputError
from edgegait.events import Event
from edgegait.outputs.base import Camera, Output
from edgegait.visits.rows import COLUMNS, model_mark, row_of

_HEADER = ",".join(COLUMNS).encode()


class VisitsFile(Output):
    """Appends whole rows, on a thread of its own.

    The file is opened for each write, so it may be moved away while a camera runs, and several
    runs may share it.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._rows: deque[list[object]] = deque()
        self._writes: deque[Future[None]] = deque()

    def open(self, cameras: Sequence[Camera]) -> None:
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"cannot write {self.path}: it is not a regular file")
        self._append(b"")
        self._models = {camera: model_mark(camera.pipeline.model) for camera in cameras}
        self._writer = ThreadPoolExecutor(1, "edgegait visits")

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        for end in events:
            if end.record:
                clock = camera.clock or ("run" if end.wall_time is None else "live")
                wall_time = time.time() if end.wall_time is None else end.wall_time
                self._rows.append(row_of(end, wall_time, camera.name, clock, self._models[camera]))
                self._writes.append(self._writer.submit(self._write_waiting))
        self.on_tick()

    def on_tick(self) -> None:
        while self._writes and self._writes[0].done():
            self._writes.popleft().result()

    def close(self) -> None:
        self._writer.shutdown()
        self.on_tick()

    def _write_waiting(self) -> None:
        if rows := [self._rows.popleft() for _ in range(len(self._rows))]:
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows(rows)
            self._append(text.getvalue().encode())

    def _append(self, rows: bytes) -> None:
        try:
            with self.path.open("a+b", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                size = os.fstat(file.fileno()).st_size
                rows = self._lead_in(file.fileno(), size) + rows
                try:
                    while rows:
                        rows = rows[file.write(rows) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(size)
                    raise
        except OSError as error:
            raise EdgegaitError(f"cannot write {self.path}: {error.strerror}") from error

    def _lead_in(self, file: int, size: int) -> bytes:
        """The header of a new file, or the end of a line that a power cut left open."""
        if not size:
            return _HEADER + b"\n"
        first = os.pread(file, 1000, 0).removeprefix(b"\xef\xbb\xbf").splitlines()[:1]
        if [line.replace(b'"', b"") for line in first] != [_HEADER]:
            raise InputError(
                f"cannot add to {self.path}: it is not a visits file as edgegait writes them; "
                "name a new file, and give the report both"
            )
        return b"" if os.pread(file, 1, size - 1) == b"\n" else b"\n"
