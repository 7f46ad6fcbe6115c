"""Frames in, events out."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from edgegait._native import kernels
from edgegait._native.people import Tracker
from edgegait._native.scene import Foreground
from edgegait.config import Config
from edgegait.engine import Engine, News
from edgegait.errors import InputError
from edgegait.events import Event, Tally, Track, Walk
from edgegait.frame import Frame, Pixels
from edgegait.layout import Layout
from edgegait.model import Model
from edgegait.people.cutter import Cutter
from edgegait.people.finder import Finder
from edgegait.people.lookout import Lookout
from edgegait.stopwatch import Stopwatch
from edgegait.visitor import Setting
from edgegait.visits.visit import Venue

logger = logging.getLogger(__name__)

MAX_GAP_SECONDS = 2.0


class Pipeline:
    """Watches one fixed camera. Use one for each camera, from one thread at a time.

    `camera` names the events. `on_walk` is called with each straight walk's GEI when it ends.
    With `timed`, `stage_seconds` holds the last frame's time in each stage.
    An `ease` above 1 spaces the finder's looks that many times further apart.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        config: Config | None = None,
        *,
        camera: str | None = None,
        on_walk: Callable[[Walk], object] | None = None,
        timed: bool = False,
    ) -> None:
        if not isinstance(config, Config | None):
            raise InputError(f"config must be a Config, not {type(config).__name__}")
        self.model = model if isinstance(model, Model) else Model.load(model)
        self.config = config or Config()
        self.camera = camera
        self.tally = Tally(
            reduce=self.config.reduce, is_masked=bool(self.config.watch or self.config.ignore)
        )
        self.camera_moving = False
        self.ease = 1.0
        self._on_walk = on_walk
        self._stopwatch = Stopwatch(timed)
        self._finder, self._cutter = Finder(), Cutter()
        self._busy = threading.Lock()
        self._kernels = kernels.table()
        self._engine: Engine | None = None
        self._layout: Layout
        self._format: tuple[object, ...] = ()
        # Kept until they are handed over, so that an error on the way loses none.
        self._events: list[Event] = []
        self._walks: deque[Walk] = deque()
        self._last_id = 0
        self._frame = -1
        self._seconds = 0.0
        self._wall_time: float | None = None
        self._warned: set[str] = set()

    def process(self, frame: Frame | Pixels, seconds: float | None = None) -> list[Event]:
        """Take a Frame, or a grey or BGR array and its time. No reference to it is kept.

        A change of size or colour, time that runs backwards, or a gap of over 2 s ends the
        tracks and starts the scene again, as `reset` does.
        """
        if not isinstance(frame, Frame):
            frame = Frame(frame, seconds)  # type: ignore[arg-type]
        elif seconds is not None:
            raise InputError("a Frame has its own time: give seconds only with an array")
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("a pipeline takes one frame at a time: use one for each thread")
        try:
            self._advance(frame)
        finally:
            self._busy.release()
        return self._hand_over()

    def flush(self) -> list[Event]:
        """End the open tracks."""
        self._end_tracks()
        return self._hand_over()

    def reset(self) -> list[Event]:
        """End the open tracks and learn the scene again, as after moving the camera."""
        self._stop()
        return self._hand_over()

    @property
    def tracks(self) -> list[Track]:
        """Who is in view now."""
        if not self._engine:
            return []
        tracks = []
        for one in self._engine.in_view():
            box, visit = self._layout.source_box(one.track.box), self._engine.visits[one.track.id]
            place = visit.course.distance, visit.course.motion, visit.zones
            tracks.append(Track(one.track.id, box, *one.summary, one.evidence.energy, *place))
        return tracks

    @property
    def mask(self) -> Pixels:
        """The people in the last frame, 0 or 255, in the source's pixels."""
        if not self._format:
            return np.zeros((0, 0), np.uint8)
        layout = self._layout
        shape = layout.height, layout.width
        mask = (
            self._engine.mask(shape, layout.aspect) if self._engine else np.zeros(shape, np.uint8)
        )
        return layout.source_mask(mask)

    @property
    def stage_seconds(self) -> dict[str, float]:
        return self._stopwatch.seconds if self._engine else {}

    @property
    def multiply_adds(self) -> dict[str, int]:
        """The work that each network has done so far."""
        return {"finder": self._finder.multiply_adds, "cutter": self._cutter.multiply_adds}

    def _advance(self, frame: Frame) -> None:
        pixels, chroma, engine = frame.pixels, frame.chroma, self._engine
        form, elapsed = (
            (pixels.shape, chroma is None, frame.pixel_aspect),
            frame.seconds - self._seconds,
        )
        if engine is None or form != self._format or not 0 <= elapsed <= MAX_GAP_SECONDS:
            layout = Layout(frame, self.config)
            self._explain_restart(frame)
            self._stop()
            engine = self._engine = self._start(layout)
            self._layout, self._format, elapsed = layout, form, 0
        if not self._layout.unchanged:
            upright = self._layout.upright
            pixels, chroma = upright(pixels), chroma and (upright(chroma[0]), upright(chroma[1]))
        self._frame += 1
        self._seconds, self._wall_time = frame.seconds, frame.wall_time
        self._stopwatch.start()
        engine.scene.read(pixels, pixels.ndim == 3, chroma)
        self._stopwatch.lap("read")
        if news := engine.step(frame.seconds, elapsed, self._frame, self.ease):
            self._report(news)
        self.camera_moving = engine.scene.camera_moving
        self.tally.seconds += elapsed
        if self.camera_moving:
            self.tally.moving_seconds += elapsed

    def _start(self, layout: Layout) -> Engine:
        config, size = self.config, (layout.width * layout.aspect, layout.height)
        # The paper's 8x8 would erase a distant walker's limbs.
        median = config.median or (3 if min(layout.width, layout.height) < 900 else 5)
        ignored = [layout.corners("ignore", zone) for zone in config.ignore]
        watched = [layout.corners("watch", zone) for zone in config.watch]
        shapes = layout.shapes("zone", config.zones), layout.shapes("line", config.lines)
        scene = Foreground(
            self._kernels, layout.width, layout.height, layout.aspect, median, ignored
        )
        tracker = Tracker(*size, self._last_id, watched)
        cutter, stopwatch, records = self._cutter, self._stopwatch, self._on_walk is not None
        focal_length = layout.lens.focal_length
        setting = Setting(
            self.model, config, self._kernels, scene, cutter, stopwatch, size, focal_length, records
        )
        lookout = Lookout(scene, tracker, self._finder, cutter, size, stopwatch)
        return Engine(setting, lookout, tracker, Venue(layout.lens, config.greet_distance, *shapes))

    def _end_tracks(self) -> None:
        if self._engine:
            self._report(self._engine.end_all(self._seconds))

    def _stop(self) -> None:
        self._end_tracks()
        if self._engine:
            self._last_id = self._engine.tracker.last_id
        self._engine, self.camera_moving = None, False

    def _explain_restart(self, frame: Frame) -> None:
        if self._engine is None:
            return
        if frame.seconds < self._seconds:
            cause = "time ran backwards"
        elif frame.seconds - self._seconds > MAX_GAP_SECONDS:
            cause = f"over {MAX_GAP_SECONDS:g} s passed between frames"
        else:
            cause = "the frame size or colour format changed"
        # A source that does this on every frame must not flood the log.
        logger.log(
            logging.DEBUG if cause in self._warned else logging.WARNING,
            "%s at frame %d: ending the tracks and learning the scene again",
            cause,
            self._frame + 1,
        )
        self._warned.add(cause)

    def _report(self, news: list[News]) -> None:
        when, origin = (self._seconds, self._frame), (self.camera, self._wall_time)
        for kind, visitor, box, summary, _, visit, greet in news:
            if kind == "update":
                box = visitor.track.box  # between looks, it has moved on from the finder's
            seen = kind, visitor.track.id, *when, self._layout.source_box(box), *summary, *origin
            course, duration = visit.course, round(self._seconds - visit.began, 3)
            record = visit.end() if kind == "end" else None
            event = Event._make(
                (*seen, course.distance, course.motion, greet, visit.zones, duration, record)
            )
            self._events.append(event)
            self._walks += visitor.walks
            visitor.walks.clear()
            if kind == "end":
                self.tally.count(event)

    def _hand_over(self) -> list[Event]:
        while self._walks and self._on_walk:
            self._on_walk(self._walks.popleft())
        events, self._events = self._events, []
        return events
