"""A source reads on a thread of its own, so that decoding overlaps the pipeline."""

import logging
import math
import threading
import time
import weakref
from collections import deque
from contextlib import closing
from typing import Self

from edgegait.errors import SourceError
from edgegait.frame import Frame
from edgegait.sources.reader import POLL_SECONDS, STALL_SECONDS, STALLED, Reader

logger = logging.getLogger(__name__)

CLOSE_SECONDS = 0.4
# A thread that is still inside a C++ decoder when Python exits aborts the process.
DECODE_SECONDS = 10.0
MAX_BATCH = 4
BATCH_PIXELS = 3_000_000
# In real time, a longer pause between recordings is skipped.
LONGEST_PAUSE = 2.0


class _Pump:
    """The reading thread and its queue. It holds no Source, so a forgotten Source closes."""

    def __init__(self, reader: Reader, realtime: bool) -> None:
        self.reader, self.realtime = reader, realtime
        self._due, self._seconds = 0.0, -math.inf
        self.queue: deque[Frame] = deque()
        self.changed = threading.Condition(threading.Lock())
        self.stop = threading.Event()
        self.finished = False
        self.error: Exception | None = None
        self.overwritten = 0
        # Waking a thread costs as much as a small frame, so a file's frames pass in batches.
        self.batch = 1
        self.thread = threading.Thread(target=self._run, name="edgegait source", daemon=True)

    def _run(self) -> None:
        try:
            with closing(self.reader.frames(self.stop)) as frames:
                for frame in frames:
                    if self.realtime and not self.reader.live:
                        self._wait_for(frame)
                    self._put(frame)
                    if self.stop.is_set():
                        break
        except Exception as error:
            self.error = error
        finally:
            with self.changed:
                self.finished = True
                self.changed.notify_all()

    def _wait_for(self, frame: Frame) -> None:
        step, self._seconds, now = frame.seconds - self._seconds, frame.seconds, time.monotonic()
        self._due = self._due + step if 0 <= step <= LONGEST_PAUSE else now
        self.stop.wait(self._due - now)

    def _put(self, frame: Frame) -> None:
        with self.changed:
            if self.reader.live:
                self.overwritten += len(self.queue)
                self.queue.clear()
            elif not self.realtime:
                self.batch = min(MAX_BATCH, 1 + BATCH_PIXELS // (frame.width * frame.height))
            self.queue.append(frame)
            if len(self.queue) >= self.batch:
                self.changed.notify()
            while len(self.queue) >= 2 * self.batch and not self.stop.is_set():
                self.changed.wait()

    def take(self, timeout: float) -> Frame | None:
        with self.changed:
            if self.thread.ident is None:
                self.thread.start()
            if not self.queue and not self.finished:
                self.changed.wait(timeout)
            if self.queue:
                if len(self.queue) <= self.batch + 1:
                    self.changed.notify()
                return self.queue.popleft()
            if self.finished:
                error, self.error = self.error, None
                raise error or EOFError
            return None

    def close(self) -> None:
        self.stop.set()
        if self.thread is threading.current_thread():
            return
        with self.changed:
            self.queue.clear()
            self.changed.notify_all()
        # A read that hangs in a driver or on a socket cannot be interrupted, only left behind.
        if self.thread.is_alive():
            self.thread.join(CLOSE_SECONDS if self.reader.live else DECODE_SECONDS)


class Source:
    """An iterator of frames, and a context manager.

    A file gives every frame. A live source gives the newest, counts the others in `dropped`, and
    waits through outages, during which `online` is False and `problem` says why.
    """

    def __init__(
        self, reader: Reader, *, pixel_aspect: float | None = None, realtime: bool = False
    ) -> None:
        self._reader = reader
        self._pixel_aspect = pixel_aspect
        self._pump = _Pump(reader, realtime)
        self._close = weakref.finalize(self, self._pump.close)
        self._last_seen: float | None = None
        self.label = reader.label
        self.online = False
        self.problem: str | None = None

    @property
    def live(self) -> bool:
        return self._reader.live

    @property
    def fps(self) -> float | None:
        """The nominal frame rate, where known."""
        return self._reader.fps

    @property
    def length(self) -> int | None:
        """About how many frames a file or folder holds."""
        return self._reader.length

    @property
    def clock(self) -> str | None:
        """Where a recording's time of day comes from: given, name, metadata or modified."""
        return self._reader.clock

    @property
    def dropped(self) -> int:
        return self._pump.overwritten + self._reader.skipped

    def read(self, timeout: float = POLL_SECONDS) -> Frame | None:
        """The next frame, or None if none came in `timeout` seconds. EOFError marks the end."""
        if self._pump.stop.is_set():
            raise SourceError(f"{self.label} is closed")
        frame = self._pump.take(timeout)
        now = time.monotonic()
        if frame is not None or self._last_seen is None:
            self._last_seen = now
        if frame is not None:
            if self.problem:
                logger.warning("%s is online", self.label)
            self.online, self.problem = True, None
            frame.pixel_aspect = self._pixel_aspect or frame.pixel_aspect
        elif self.live:
            stalled = self.online and now - self._last_seen > STALL_SECONDS
            problem = self._reader.problem or (STALLED if stalled else None)
            if problem and problem != self.problem:
                logger.warning("%s is offline: %s; trying again", self.label, problem)
                self.online, self.problem = False, problem
        return frame

    def close(self) -> None:
        self._close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        try:
            while (frame := self.read()) is None:
                pass
        except EOFError:
            raise StopIteration from None
        return frame

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
