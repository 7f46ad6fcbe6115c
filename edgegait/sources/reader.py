"""What every kind of source provides."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable

from edgegait.errors import SourceError
from edgegait.frame import Frame

Frames = Generator[Frame, None, None]

DEFAULT_FPS = 25.0
POLL_SECONDS = 0.1
STALL_SECONDS = 3.0
STALLED = "no frames are arriving"


class PassedOver(SourceError):
    """Raised at the end of a folder, of which some recordings could not be read."""


class Reader(ABC):
    """One kind of source."""

    label: str
    live = False
    adjustable = False  # whether it can be asked for a size
    fps: float | None = None
    length: int | None = None
    clock: str | None = None  # where a recording's time of day comes from
    problem: str | None = None
    skipped = 0  # frames that a camera captured and never delivered

    @abstractmethod
    def frames(self, stop: threading.Event) -> Frames:
        """Yield frames whose pixels stay as they are for as long as the frame is held."""


class Replay(Reader):
    """Frames from the program itself: `Source(Replay(frames))` serves where a source does."""

    def __init__(
        self,
        frames: Iterable[Frame],
        label: str = "frames",
        *,
        live: bool = False,
        fps: float | None = None,
        length: int | None = None,
    ) -> None:
        self._frames = frames
        self.label, self.live, self.fps, self.length = label, live, fps, length

    def frames(self, stop: threading.Event) -> Frames:
        yield from self._frames
