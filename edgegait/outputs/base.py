"""What the runner hands to an output."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgegait.events import Event
    from edgegait.frame import Frame
    from edgegait.pipeline import Pipeline


@dataclass(slots=True)
class Stats:
    """How one source is doing. Any thread may read it."""

    online: bool = False
    problem: str | None = None  # why it is offline, with no password
    frames: int = 0
    dropped: int = 0  # frames of a live source that were never processed
    outages: int = 0
    fps: float = 0.0  # frames processed in the last second
    latency: float = 0.0  # smoothed seconds from capture to events; 0 for a file
    heartbeat: float = 0.0  # time.monotonic() when the loop last turned, online or not
    aborted: bool = False  # a failure that was not the source's own ended the run


@dataclass(eq=False, slots=True)
class Camera:
    """One source and its pipeline."""

    name: str  # letters, digits, _ and -; "camera" if it is alone and unnamed
    label: str  # the source as typed, with no password
    live: bool
    pipeline: "Pipeline"
    stats: Stats = field(default_factory=Stats)
    fps: float | None = None  # the nominal rate, where known
    clock: str | None = None  # where a recording's time of day comes from


class Output:
    """Receives a run's results. Override what you need.

    Calls never overlap, and the camera waits for each, so they must not block. An exception
    ends the run.
    """

    def open(self, cameras: Sequence[Camera]) -> None:
        """The run is about to start."""

    def on_events(self, camera: Camera, events: Sequence["Event"]) -> None:
        """One or more events: from a frame, or the ends that an outage or a stop brings."""

    def on_frame(self, camera: Camera, frame: "Frame") -> None:
        """A frame was processed and its events were handed over.

        Only here may `camera.pipeline.tracks` and `.mask` be read. The pixels belong to the
        source: copy what you keep.
        """

    def on_status(self, camera: Camera) -> None:
        """`camera.stats.online` or `.problem` changed."""

    def on_tick(self) -> None:
        """Called four times a second, with or without frames."""

    def close(self) -> None:
        """The run is over, however it ended. Return within a second."""
