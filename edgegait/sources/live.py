"""What cameras and streams share: reconnection, and one clock across connections."""

import threading
import time
from abc import abstractmethod
from contextlib import closing

from edgegait.errors import SourceError
from edgegait.sources.reader import Frames, Reader

FIRST_RETRY_SECONDS = 0.5
LAST_RETRY_SECONDS = 3.0
MAX_CLOCK_JUMP_SECONDS = 2.0


class Refused(SourceError):
    """A failure that ends the run if no frame has come yet: retrying would hide a typing error."""


class LiveReader(Reader):
    """Captures again after every failure, until it is stopped."""

    live = True

    @abstractmethod
    def capture(self, stop: threading.Event) -> Frames:
        """Connect and yield frames timed by the device's clock. Raise SourceError on failure."""

    def frames(self, stop: threading.Event) -> Frames:
        clock = _Clock()
        delay = FIRST_RETRY_SECONDS
        while not stop.is_set():
            clock.reconnect()
            try:
                with closing(self.capture(stop)) as frames:
                    for frame in frames:
                        if self.live:
                            frame.seconds = clock.place(frame.seconds)
                            frame.wall_time = frame.wall_time or time.time()
                        self.problem, delay = None, FIRST_RETRY_SECONDS
                        yield frame
                return
            except SourceError as error:
                if not self.live:
                    raise
                if isinstance(error, Refused) and not clock.started:
                    raise SourceError(f"cannot open {self.label}: {error}") from None
                self.problem = str(error)
            stop.wait(delay)
            delay = min(2 * delay, LAST_RETRY_SECONDS)


class _Clock:
    """Seconds since the first frame: the device's steps where they are credible, else ours."""

    def __init__(self) -> None:
        self.started = False
        self._seconds = 0.0
        self._arrival = 0.0
        self._stamp: float | None = None

    def reconnect(self) -> None:
        self._stamp = None

    def place(self, stamp: float) -> float:
        arrival = time.monotonic()
        step = arrival - self._arrival if self.started else 0.0
        if self._stamp is not None and 0 < stamp - self._stamp < step + MAX_CLOCK_JUMP_SECONDS:
            step = stamp - self._stamp
        self.started, self._arrival, self._stamp = True, arrival, stamp
        self._seconds += step
        return self._seconds
