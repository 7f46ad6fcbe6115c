"""Frames in, events out."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from edgegait._native import kernels
from edgegait._native.engine import Engine
from edgegait.config import Config
from edgegait.energy import SHAPE
from edgegait.errors import InputError
from edgegait.events import MIN_HEIGHT, Event, Tally, Track, Walk
from edgegait.evidence import Evidence
from edgegait.frame import Frame, Pixels
from edgegait.layout import Layout
from edgegait.model import Model

logger = logging.getLogger(__name__)

MAX_GAP_SECONDS = 2.0
SETTLED_STEPS = 4
LONG_STEPS = 8


class Pipeline:
    """Watches one fixed camera. Use one for each camera, from one thread at a time.

    `camera` names the events. `on_walk` is called with each straight walk's GEI when it ends.
    With `timed`, `stage_seconds` holds the last frame's time in each compiled stage.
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
        self.tally = Tally()
        self.camera_moving = False
        self._on_walk = on_walk
        self._timed = timed
        self._kernels = kernels.table()
        self._engine: Engine | None = None
        self._layout: Layout
        self._format: tuple[object, ...] = ()
        self._evidence: defaultdict[int, Evidence] = defaultdict(Evidence)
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
        pixels, chroma, engine = frame.pixels, frame.chroma, self._engine
        events = []
        if (
            engine is None
            or (pixels.shape, chroma is None) != self._format
            or not 0 <= frame.seconds - self._seconds <= MAX_GAP_SECONDS
        ):
            layout = Layout(frame, self.config)
            self._explain_restart(frame)
            events = self.reset()
            engine = self._start(layout)
            self._format = pixels.shape, chroma is None
        if not self._layout.unchanged:
            upright = self._layout.upright
            pixels, chroma = upright(pixels), chroma and (upright(chroma[0]), upright(chroma[1]))
        self._frame += 1
        self._seconds, self._wall_time = frame.seconds, frame.wall_time
        news = engine.process(pixels, pixels.ndim == 3, chroma, frame.seconds, self._frame)
        if engine.camera_moving != self.camera_moving:
            self.camera_moving = not self.camera_moving
            self.tally.camera_moves += self.camera_moving
        if news:
            events += self._report(engine, news)
        return events

    def flush(self) -> list[Event]:
        """End the open tracks."""
        return self._report(self._engine, self._engine.end_all()) if self._engine else []

    def reset(self) -> list[Event]:
        """End the open tracks and learn the scene again, as after moving the camera."""
        events = self.flush()
        if self._engine:
            self._last_id = self._engine.last_id
        self._engine, self.camera_moving = None, False
        return events

    @property
    def tracks(self) -> list[Track]:
        """Who is in view now."""
        tracks = []
        for track, box in self._engine.in_view() if self._engine else ():
            evidence = self._evidence[track]
            box = self._layout.source_box(box)
            tracks.append(Track(track, box, *evidence.summary, evidence.energy))
        return tracks

    @property
    def mask(self) -> Pixels:
        """The last frame's cleaned foreground, 0 or 255, in the source's pixels."""
        if not self._format:
            return np.zeros((0, 0), np.uint8)
        mask = np.zeros((self._layout.height, self._layout.width), np.uint8)
        if self._engine:
            self._engine.read_mask(mask)
        return self._layout.source_mask(mask)

    @property
    def stage_seconds(self) -> dict[str, float]:
        return self._engine.stage_seconds if self._engine else {}

    def _start(self, layout: Layout) -> Engine:
        config, side = self.config, min(layout.width, layout.height)
        engine = Engine(
            self._kernels,
            layout.width,
            layout.height,
            # The paper's 8x8 would erase a distant walker's limbs.
            config.median or (3 if side < 900 else 5),
            MIN_HEIGHT,
            self._last_id,
            [layout.corners("watch", zone) for zone in config.watch],
            [layout.corners("ignore", zone) for zone in config.ignore],
        )
        engine.timed = self._timed
        self._engine, self._layout = engine, layout
        return engine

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

    def _report(self, engine: Engine, slots: list[int]) -> list[Event]:
        events, walks, origin = [], [], (self.camera, self._wall_time)
        for slot in slots:
            kind, track, box, reason, steps, turned = engine.report(slot)
            evidence = self._evidence[track]
            if turned or kind == "end":
                walks += self._end_walk(engine, slot, track, evidence)
                if turned:
                    engine.turn(slot)
                    self._score(engine, slot, evidence)
            elif kind != "new" and steps != evidence.steps and _is_worth_scoring(steps):
                self._score(engine, slot, evidence)
            if kind is None:
                continue
            if not evidence.estimate and kind != "new":
                evidence.summary = "unknown", None, None, 0.0, reason
            box = self._layout.source_box(box)
            event = Event._make(
                (kind, track, self._seconds, self._frame, box, *evidence.summary, *origin)
            )
            events.append(event)
            if kind == "end":
                del self._evidence[track]
                self.tally.count(event)
        # Called last, so that a callback that raises leaves every track consistent.
        for walk in walks:
            if self._on_walk:
                self._on_walk(walk)
        return events

    def _score(self, engine: Engine, slot: int, evidence: Evidence) -> None:
        steps = engine.steps(slot)
        if steps == evidence.steps:
            return
        evidence.energy = energy = np.empty(SHAPE, np.float32)
        evidence.period, heading = engine.read_walk(slot, self.config.energy_threshold, energy)
        view = self.config.view
        # A straight walk's angle settles early, and estimating it is half a prediction's cost.
        if view is None and evidence.estimate and steps > SETTLED_STEPS and steps % SETTLED_STEPS:
            view = evidence.estimate.view
        latest = self.model.predict(energy, view, heading=heading)
        evidence.add_step(self.model, latest, steps)

    def _end_walk(self, engine: Engine, slot: int, track: int, evidence: Evidence) -> list[Walk]:
        self._score(engine, slot, evidence)
        walks = []
        if self._on_walk and evidence.estimate and evidence.energy is not None:
            frames = tuple(engine.walk_frames(slot))
            view, cycles = evidence.estimate.view, evidence.steps / 2
            walks.append(Walk(track, evidence.energy, view, cycles, evidence.period, frames))
        evidence.end_walk()
        return walks


def _is_worth_scoring(steps: int) -> bool:
    """One step hardly changes a long walk's GEI, so those are scored once a cycle."""
    return steps < LONG_STEPS or steps % 2 == 0
