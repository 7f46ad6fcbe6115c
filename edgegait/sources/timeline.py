"""Recordings, one after another, as a single source with the time of day."""

import logging
import os
import threading
from collections.abc import Sequence
from contextlib import closing, suppress

from edgegait.errors import SourceError
from edgegait.sources import clock
from edgegait.sources.clock import Start
from edgegait.sources.reader import DEFAULT_FPS, Frames, PassedOver, Reader
from edgegait.sources.video import VideoFile

logger = logging.getLogger(__name__)

# A longer pause than the pipeline carries tracks across.
BREAK_SECONDS = 2.5


class Timeline(Reader):
    """`start` is the Unix time of the first frame, in place of the one that the files state."""

    def __init__(
        self, label: str, paths: Sequence[str], fps: float | None, start: float | None
    ) -> None:
        self.label, self.fps = label, fps
        self._paths, self._asked_fps, self._start = paths, fps, start
        self._is_folder = list(paths) != [label]
        if not self._is_folder:
            only = VideoFile(label, fps)
            self.fps, self.length = only.fps, only.length
            only.close()
        self._frames = 0
        # Where the last file ended: on the timeline, on the clock, and by its own word.
        self._seconds = self._wall_time = 0.0
        self._stated: Start | None = None
        self._ended = 0.0
        self._is_broken = False
        self._shift = 0.0
        self._origins: set[str] = set()
        self._warned_of_overlap = False

    def frames(self, stop: threading.Event) -> Frames:
        paths = self._in_order(stop)
        sizes = [_size(path) for path in paths]
        total, passed, good, failures = sum(sizes), 0, 0, 0
        for path, size in zip(paths, sizes, strict=True):
            if stop.is_set():
                return
            passed += size
            try:
                with closing(VideoFile(path, self._asked_fps)) as video:
                    good += size
                    self.fps = video.fps
                    # Opening thousands of files to count their frames would take minutes.
                    known = self._frames + (video.length or 0)
                    self.length = round(known * (1 + (total - passed) / (good or 1))) or None
                    yield from self._place(video, stop)
            except SourceError as error:
                if not self._is_folder:
                    raise
                logger.warning("%s", error)
                failures += 1
                self._is_broken = True
        if failures:
            raise PassedOver(
                f"{self.label}: {failures:,} of {len(paths):,} recordings could not be read whole"
            )

    def _in_order(self, stop: threading.Event) -> list[str]:
        """By their times if all that can be read state one, and else as they are."""
        times: dict[str, float] = {}
        last = 0.0
        for path in self._paths:
            start = clock.start_in_name(path)
            if start is None and self._is_folder and not stop.is_set():
                with suppress(SourceError), closing(VideoFile(path, None)) as video:
                    if (start := clock.start_in_metadata(video.metadata)) is None:
                        return list(self._paths)
            last = times[path] = start.time if start else last
        return sorted(times, key=times.__getitem__)

    def _place(self, video: VideoFile, stop: threading.Event) -> Frames:
        period, length, wall_time = 1 / (video.fps or DEFAULT_FPS), 0.0, None
        try:
            for frame in video.frames(stop):
                if wall_time is None:
                    wall_time = self._begin(video, (video.length or 0) * period)
                length = max(length, frame.seconds + period)
                frame.wall_time = round(wall_time + frame.seconds, 3)
                frame.seconds += self._seconds
                self._frames += 1
                yield frame
        finally:
            self._seconds += length
            self._wall_time += length
            self._ended += length

    def _begin(self, video: VideoFile, seconds: float) -> float:
        """Move the timeline to where a file starts. Returns its time of day."""
        path, before = video.label, self._stated
        start = self._stated = (
            clock.start_in_name(path)
            or clock.start_in_metadata(video.metadata)
            or clock.start_by_change(path, seconds)
        )
        gap = start.time - self._ended
        if before is None:
            self._shift = 0 if self._start is None else self._start - start.time
            self._wall_time, self._ended = start.time + self._shift, start.time
        elif self._says_nothing(start, before, gap):
            self._seconds += BREAK_SECONDS * self._is_broken
        else:
            if before.origin == "modified" and self._start is not None:
                self._shift, gap = self._wall_time - start.time, 0
            if abs(gap) > start.slack or self._is_broken:
                self._seconds += max(gap, BREAK_SECONDS)
            if gap < -start.slack and not self._warned_of_overlap:
                self._warned_of_overlap = True
                logger.warning(
                    "%s starts %.0f s before the last recording ends: "
                    "whoever is in both is counted twice",
                    path,
                    -gap,
                )
            # A name is rounded, so the frames' own times are better while the two agree.
            if abs(start.time + self._shift - self._wall_time) > start.slack:
                self._wall_time = start.time + self._shift
            self._ended = start.time
        self._is_broken = False
        origin: clock.Origin = start.origin if self._start is None else "given"
        if origin not in self._origins:
            self._origins.add(origin)
            clock.announce(path, self._wall_time, origin)
        self.clock = origin
        return self._wall_time

    def _says_nothing(self, start: Start, before: Start, gap: float) -> bool:
        """The pieces of a cut recording all bear its time, or that of the cutting."""
        if start.origin == "modified":
            return self._start is not None or before.origin != "modified" or gap < start.slack
        return start.time == before.time or (start.origin == "metadata" and gap < 0)


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
