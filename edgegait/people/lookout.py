"""Keeps the tracks in step with the scene, with as few looks of the finder as will do."""

from edgegait._native.people import Track, Tracker
from edgegait._native.scene import Foreground
from edgegait.people import windows
from edgegait.people.cutter import Cutter, Outline
from edgegait.people.finder import Finder
from edgegait.people.windows import Subject
from edgegait.stopwatch import Stopwatch

# Seconds between searches for change, and between looks: when a newcomer or someone fast needs
# it, as a rule, and when everyone stands still.
SEARCH_SECONDS = 0.06
QUICK_SECONDS = 0.095
USUAL_SECONDS = 0.19
NEW_SECONDS = 0.05
# Body heights a second.
FAST = 1.6
# For this long a new mixture holds whoever was there, so the whole picture is looked at.
EARLY_SECONDS = 0.45
# Someone who stays on one spot for longer is left to fade into the background.
STANDING_SECONDS = 900
CANDIDATE_SECONDS = 1.5
PROMISING_SCORE = 0.35
# Restless places, such as a tree, and very small regions are in one look of this many.
THOROUGH_LOOKS = 6
LEAST_CELLS, USUAL_CELLS, USUAL_HEIGHT = 1, 6, 32
MOST_REGIONS = 48
MOST_CHECKS = 3
# Under this many pixels there is nothing to cut, so it takes a walk of this many heights instead.
TINY_HEIGHT, TINY_TRAVEL = 26, 1.5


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
        self._interval, self._looks = QUICK_SECONDS, 0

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
        subjects = [_subject(track) for track in tracker.tracks if _is_followed(track)]
        self._looks += 1
        thorough = self._looks % THOROUGH_LOOKS == 0
        regions = [
            region
            for region in scene.regions(self._since_look, thorough)
            if region[4] >= (LEAST_CELLS if thorough else USUAL_CELLS)
            and (thorough or region[3] - region[1] >= USUAL_HEIGHT)
        ]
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
            box = track.box
            if box[3] - box[1] >= TINY_HEIGHT:
                self._tracker.judge(track, _likeness(self._cutter.cut(self._scene, box)))
            elif track.travel > TINY_TRAVEL:
                self._tracker.judge(track, 2 * track.score)
        self._stopwatch.lap("cutter")


def _subject(track: Track) -> Subject:
    box = track.box
    return Subject(box, box[3] - box[1], True)


def _is_guarded(track: Track) -> bool:
    if track.id:
        return track.stationary < STANDING_SECONDS
    return track.stationary < CANDIDATE_SECONDS and track.score > PROMISING_SCORE


def _is_followed(track: Track) -> bool:
    return track.unseen < 0.7 and (track.id > 0 or track.stationary < CANDIDATE_SECONDS)


def _likeness(outline: Outline) -> float:
    return outline.presence**2 * (0.35 + 0.65 * outline.upper)


def _interval_for(track: Track) -> float:
    right, down, _ = track.velocity
    is_newcomer = not track.id and track.age < NEW_SECONDS and track.score > PROMISING_SCORE
    if is_newcomer or (track.id and not track.unseen and abs(right) + abs(down) > FAST):
        return QUICK_SECONDS
    return USUAL_SECONDS
