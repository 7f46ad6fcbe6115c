"""Keeps the tracks in step with the scene, with as few looks of the finder as will do."""

from edgegait._native.people import Track, Tracker
from edgegait._native.scene import Foreground
from edgegait.people import windows
from edgegait.people.cutter import Cutter
from edgegait.people.finder import Finder
from edgegait.people.windows import Subject
from edgegait.stopwatch import Stopwatch

# Seconds between searches for change, and between looks: when a newcomer or someone fast needs
# it, as a rule, and when everyone stands still.
SEARCH_SECONDS = 0.06
QUICK_SECONDS = 0.095
USUAL_SECONDS = 0.19
IDLE_SECONDS = 0.6
# Body heights a second.
FAST = 1.6
# For this long a new mixture holds whoever was there, so the whole picture is looked at.
EARLY_SECONDS = 0.45
# Someone who stays on one spot for longer is left to fade into the background.
STANDING_SECONDS = 900
CANDIDATE_SECONDS = 1.5
LEAST_PRESENCE = 0.6
LEAST_CELLS = 2
MOST_REGIONS = 48
MOST_CHECKS = 3


class Lookout:
    def __init__(
        self,
        scene: Foreground,
        tracker: Tracker,
        finder: Finder,
        cutter: Cutter,
        size: tuple[float, float],
        stopwatch: Stopwatch,
    ) -> None:
        self._scene, self._tracker, self._finder, self._cutter = scene, tracker, finder, cutter
        self._size, self._stopwatch = size, stopwatch
        self._since_search = self._since_look = 0.0
        self._interval = QUICK_SECONDS

    def step(self, elapsed: float) -> bool:
        """Follow one frame. Returns whether the finder looked at it."""
        scene, tracker, lap = self._scene, self._tracker, self._stopwatch.lap
        scene.follow(elapsed)
        tracker.advance(elapsed)
        self._since_search += elapsed
        self._since_look += elapsed
        due = self._since_look >= self._interval and bool(tracker.tracks)
        if self._since_search < SEARCH_SECONDS and not due:
            lap("mixture")
            return False
        searched, self._since_search = self._since_search, 0
        changed = scene.find_changes() and not scene.camera_moving
        lap("mixture")
        if not (changed or tracker.tracks):
            return False
        looks = self._since_look >= self._interval
        if looks:
            self._look()
        for track in tracker.tracks:
            track.carry(*scene.measure(track.box), searched)
        scene.guard([track.box for track in tracker.tracks if _is_guarded(track)])
        lap("tracking")
        if looks:
            self._check_candidates()
            scene.absorb_rejected()
            lap("mixture")
        return looks

    def _look(self) -> None:
        scene, tracker, (width, height) = self._scene, self._tracker, self._size
        subjects = [_subject(track) for track in tracker.tracks if track.unseen < 0.7]
        regions = [region for region in scene.regions() if region[4] >= LEAST_CELLS]
        if scene.age < EARLY_SECONDS or len(regions) > MOST_REGIONS:
            subjects.append(Subject((0, 0, width, height), height, False))
        elif not scene.camera_moving:
            subjects += [Subject(region[:4], region[3] - region[1], False) for region in regions]
        found = self._finder.find(scene, windows.plan(subjects, width, height))
        self._stopwatch.lap("finder")
        tracker.update([(box, score, scene.colours(box)) for score, box in found])
        self._since_look = 0
        self._interval = min(map(_interval_for, tracker.tracks), default=USUAL_SECONDS)

    def _check_candidates(self) -> None:
        """The cutter sees far more of one person than the finder does, so it has the last word."""
        if self._scene.camera_moving:
            return
        for track in [track for track in self._tracker.tracks if track.ready][:MOST_CHECKS]:
            if self._cutter.cut(self._scene, track.box).presence > LEAST_PRESENCE:
                self._tracker.confirm(track)
            else:
                self._tracker.doubt(track)
        self._stopwatch.lap("cutter")


def _subject(track: Track) -> Subject:
    box = track.box
    return Subject(box, box[3] - box[1], True)


def _is_guarded(track: Track) -> bool:
    return track.stationary < (STANDING_SECONDS if track.id else CANDIDATE_SECONDS)


def _interval_for(track: Track) -> float:
    right, down, _ = track.velocity
    if (not track.id and track.age < 0.3) or abs(right) + abs(down) > FAST:
        return QUICK_SECONDS
    return USUAL_SECONDS
