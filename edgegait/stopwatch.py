"""A frame's time in each stage."""

from time import perf_counter

STAGES = ("read", "mixture", "finder", "tracking", "cutter", "gait", "model")


class Stopwatch:
    """Does nothing unless it is `running`."""

    def __init__(self, running: bool) -> None:
        self._running = running
        self._last = 0.0
        self.seconds = dict.fromkeys(STAGES, 0.0)

    def start(self) -> None:
        if self._running:
            self.seconds, self._last = dict.fromkeys(STAGES, 0.0), perf_counter()

    def lap(self, stage: str) -> None:
        """Give the time since the last lap to a stage."""
        if self._running:
            now = perf_counter()
            self.seconds[stage] += now - self._last
            self._last = now
