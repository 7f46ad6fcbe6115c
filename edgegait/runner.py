"""The loop that joins sources, pipelines and outputs: one thread for each camera."""

import logging
import os
import queue
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack

from edgegait.config import Config
from edgegait.errors import EdgegaitError, InputError, SourceError
from edgegait.events import Event, Walk
from edgegait.frame import Frame
from edgegait.model import Model
from edgegait.outputs.base import Camera, Output
from edgegait.pacing import Pacing
from edgegait.pipeline import MAX_GAP_SECONDS, Pipeline
from edgegait.redaction import is_url
from edgegait.sources import Source, SourceName, StartTime, open_source

logger = logging.getLogger(__name__)

AnySource = SourceName | Source
Sources = AnySource | Sequence[AnySource] | Mapping[str, AnySource]

MAX_CAMERAS = 64
TICK_SECONDS = 0.25
CAMERA_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Runner:
    """Runs one source, a list of them, or a mapping from camera names to sources.

    Events name their camera if there are several, or if it was given a name. `config` may map
    camera names to settings. `fps`, `size`, `pixel_aspect`, `start` and `realtime` go to
    `open_source`.
    """

    def __init__(
        self,
        sources: Sources,
        outputs: Iterable[Output] = (),
        *,
        model: Model | str | os.PathLike[str] | None = None,
        config: Config | Mapping[str, Config] | None = None,
        fps: float | None = None,
        size: tuple[int, int] | None = None,
        pixel_aspect: float | None = None,
        start: StartTime = None,
        realtime: bool = False,
        on_walk: Callable[[Walk], None] | None = None,
    ) -> None:
        named = _named(sources)
        anonymous = len(named) == 1 and not isinstance(sources, Mapping)
        configs = config if isinstance(config, Mapping) else dict.fromkeys(named, config)
        if strangers := configs.keys() - named.keys():
            raise InputError(f"no camera is named {min(strangers)}: there is {', '.join(named)}")
        self.outputs = list(outputs)
        self.cameras: list[Camera] = []
        self.sources: list[Source] = []
        shared = model if isinstance(model, Model) else Model.load(model)
        for name, given in named.items():
            if isinstance(given, Source):
                source = given
            else:
                source = open_source(
                    given,
                    fps=fps,
                    size=size,
                    pixel_aspect=pixel_aspect,
                    start=start,
                    realtime=realtime,
                )
            # The channels of one recorder differ only in what is not shown.
            if not anonymous and is_url(source.label):
                source.label = f"{name}={source.label}"
            pipeline = Pipeline(
                shared, configs.get(name), camera=None if anonymous else name, on_walk=on_walk
            )
            self.sources.append(source)
            self.cameras.append(Camera(name, source.label, source.live, pipeline, fps=source.fps))
        self._lock = threading.Lock()
        self._stopping = False
        self._errors: list[Exception] = []
        self._running = len(self.cameras)
        self._wake: queue.SimpleQueue[bool] = queue.SimpleQueue()

    def stop(self) -> None:
        """Make `run` end the open tracks and return. Safe in a signal handler or any thread."""
        self._stopping = True

    def run(self) -> None:
        """Run until every source ends or `stop` is called.

        A source that fails does not stop the others; its error is raised once the outputs have
        everything that came before.
        """
        with ExitStack() as stack:
            workers = [
                threading.Thread(target=self._work, args=pair, name="edgegait camera", daemon=True)
                for pair in zip(self.cameras, self.sources, strict=True)
            ]
            # Each worker closes its source while the outputs close, so the waits do not add up.
            stack.callback(_join, workers)
            for camera in self.cameras:
                camera.stats.heartbeat = time.monotonic()
            for output in self.outputs:
                output.open(self.cameras)
                stack.callback(output.close)
            for worker in workers:
                worker.start()
            try:
                self._tick_until_done()
            except BaseException:
                self._abort()
                raise
            finally:
                self.stop()
                while self._running:
                    self._running -= self._wake.get()
        for error in self._errors[:-1]:
            if isinstance(error, SourceError):
                logger.warning("%s", error)
        if self._errors:
            raise self._errors[-1]

    def _abort(self) -> None:
        for camera in self.cameras:
            camera.stats.aborted = True
        self.stop()

    def _tick_until_done(self) -> None:
        counted_at, counts = time.monotonic(), [0] * len(self.cameras)
        while self._running and not self._stopping:
            try:
                self._running -= self._wake.get(timeout=TICK_SECONDS)
                continue
            except queue.Empty:
                now = time.monotonic()
            if now - counted_at >= 1:
                for index, camera in enumerate(self.cameras):
                    frames = camera.stats.frames
                    camera.stats.fps = (frames - counts[index]) / (now - counted_at)
                    counts[index] = frames
                counted_at = now
            with self._lock:
                for output in self.outputs:
                    output.on_tick()

    def _work(self, camera: Camera, source: Source) -> None:
        try:
            try:
                self._follow(camera, source)
            finally:
                self._publish(camera, camera.pipeline.flush())
        except Exception as error:
            self._errors.append(error)
            self._abort()
        finally:
            self._wake.put(True)
            source.close()

    def _follow(self, camera: Camera, source: Source) -> None:
        stats, seconds, pacing = camera.stats, 0.0, Pacing(time.monotonic())
        while not self._stopping:
            try:
                frame = source.read()
            except EOFError:
                return
            except EdgegaitError as error:
                self._errors.append(error)
                # A service that runs on without one of its cameras would hide the fault.
                if source.live:
                    self.stop()
                return
            stats.heartbeat = time.monotonic()
            if source.online != stats.online or source.problem != stats.problem:
                self._change_status(camera, source)
            if frame is None:
                continue
            # A pause between a day's recordings is no fault to warn of.
            if source.clock and frame.seconds - seconds > MAX_GAP_SECONDS:
                self._publish(camera, camera.pipeline.reset())
            events, seconds = camera.pipeline.process(frame), frame.seconds
            if source.live:
                camera.pipeline.ease = pacing.ease_after(stats.heartbeat, time.monotonic())
            stats.frames += 1
            camera.fps, camera.clock = source.fps, source.clock
            if frame.wall_time is not None and not camera.clock:
                stats.dropped = source.dropped
                latency = max(0.0, time.time() - frame.wall_time)
                stats.latency += (latency - stats.latency) / min(stats.frames, 16)
            self._publish(camera, events, frame)

    def _change_status(self, camera: Camera, source: Source) -> None:
        stats = camera.stats
        if stats.online and not source.online:
            stats.outages += 1
            self._publish(camera, camera.pipeline.reset())
        camera.live, stats.online, stats.problem = source.live, source.online, source.problem
        with self._lock:
            for output in self.outputs:
                output.on_status(camera)

    def _publish(self, camera: Camera, events: list[Event], frame: Frame | None = None) -> None:
        failure = None
        with self._lock:
            for output in self.outputs:
                # A closed pipe must not cost the other outputs their events.
                try:
                    if events:
                        output.on_events(camera, events)
                    if frame is not None:
                        output.on_frame(camera, frame)
                except Exception as error:
                    failure = failure or error
        if failure:
            raise failure


def _join(threads: Iterable[threading.Thread]) -> None:
    for thread in threads:
        if thread.is_alive():
            thread.join()


def _named(sources: Sources) -> dict[str, AnySource]:
    if isinstance(sources, Mapping):
        named = dict(sources)
    elif isinstance(sources, str) or not isinstance(sources, Sequence):
        named = {"camera": sources}
    else:
        named = {default_name(n, len(sources)): source for n, source in enumerate(sources, 1)}
    if not 1 <= len(named) <= MAX_CAMERAS:
        raise InputError(f"a run takes 1 to {MAX_CAMERAS} sources, not {len(named)}")
    for name in named:
        if not (isinstance(name, str) and CAMERA_NAME.fullmatch(name)):
            raise InputError(f"a camera's name takes up to 64 letters, digits, _ and -: {name!r}")
    return named


def default_name(position: int, cameras: int) -> str:
    """The name of a camera that was given none; `position` counts from 1."""
    return "camera" if cameras == 1 else f"camera{position}"
