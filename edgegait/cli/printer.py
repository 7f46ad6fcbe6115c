"""Standard output, on a thread of its own: its reader may stop reading, or go away."""

import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence

from edgegait.errors import EdgegaitError
from edgegait.events import Event
from edgegait.outputs.backlog import Backlog
from edgegait.outputs.base import Camera, Output

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.5


def print_event(camera: Camera, event: Event) -> None:
    """One JSON line. It passes by `sys.stdout`, whose lock a stalled write would hold for ever."""
    line = f"{json.dumps(event.to_dict())}\n".encode()
    while line:
        line = line[os.write(sys.stdout.fileno(), line) :]


class Printer(Output):
    """Calls `show` for each event. Recordings wait for it; cameras never do.

    is_hurried: whether the user has asked for the run to end.
    is_alone: whether this is the only output, so that a closed pipe may end the run.
    """

    def __init__(
        self,
        show: Callable[[Camera, Event], None],
        is_hurried: Callable[[], bool],
        *,
        is_alone: bool,
    ) -> None:
        self._show, self._is_hurried, self._is_alone = show, is_hurried, is_alone
        self._backlog: Backlog[tuple[Camera, Event]] = Backlog()
        self._added = self._shown = 0
        self._owed_since = 0.0
        self._news = threading.Event()
        self._closed = False
        self._errors: list[Exception] = []
        self._thread = threading.Thread(target=self._run, name="edgegait printer", daemon=True)

    def open(self, cameras: Sequence[Camera]) -> None:
        self._cameras = cameras
        self._thread.start()

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        if not self._owed:
            self._owed_since = time.monotonic()
        for event in events:
            self._backlog.add(event.type, (camera, event))
        self._added += len(events)
        self._news.set()
        if not any(each.live for each in self._cameras):
            self._drain(self._backlog.capacity // 10)
        self.on_tick()

    def on_tick(self) -> None:
        if self._errors:
            raise self._errors.pop()

    def close(self) -> None:
        self._drain(0)
        unprinted = self._added - self._shown if self._thread.is_alive() else 0
        self._closed = True
        self._news.set()
        self.on_tick()
        if unprinted:
            raise EdgegaitError(f"{unprinted} events were not printed: the reader stopped reading")

    @property
    def _owed(self) -> int:
        return self._added - self._shown - self._backlog.lost.total()

    def _drain(self, down_to: int) -> None:
        is_live = any(camera.live for camera in self._cameras)
        while self._owed > down_to and self._thread.is_alive():
            is_stalled = time.monotonic() - self._owed_since > PATIENCE_SECONDS
            if is_stalled and (is_live or self._is_hurried()):
                return
            time.sleep(0.002)

    def _run(self) -> None:
        try:
            while self._news.wait():
                self._news.clear()
                if self._closed:
                    return
                while entry := self._backlog.take():
                    self._show(*entry.item)
                    self._shown += 1
                    self._owed_since = time.monotonic()
        except Exception as error:
            if isinstance(error, BrokenPipeError) and not self._is_alone:
                logger.warning("standard output was closed: the other outputs carry on")
            else:
                self._errors.append(error)
