"""Keeps the tracks in step with the scene, with as few looks of the finder as will do."""

import math

from edgegait._native.people import Track, Tracker, plan_windows
from edgegait._native.scene import Foreground
from edgegait.events import MIN_HEIGHT, Corners
from edgegait.people.cutter import MULTIPLY_ADDS, Cutter, Outline
from edgegait.people.finder import Finder
from edgegait.stopwatch import Stopwatch

# Seconds between searches for change, between glances at newcomers and at fast people, and
# between looks at everything.
SEARCH_SECONDS, GLANCE_SECONDS, LOOK_SECONDS = 0.095, 0.095, 0.19
# While so many people are this covered, the waits are this share of the usual ones.
CROWD, CROWDED_COVER, CROWD_WAITS = 3, 0.25, 0.8
# For this long a new mixture holds whoever was there, so the whole picture is looked at.
EARLY_SECONDS = 0.45
# Restless places, such as a tree, and very small regions are in one look of this many.
THOROUGH_LOOKS = 6
USUAL_CELLS, USUAL_HEIGHT = 6, 32
MOST_REGIONS = 48
MOST_CHECKS = 3
# The multiply-adds that a second's frames share evenly. Cuts beyond that wait for the next frame.
WORK_A_SECOND, SHORTEST_FRAME = 1.6e9, 1 / 30
# Under this many pixels there is nothing to cut, so it takes a walk of this many heights instead.
TINY_HEIGHT, TINY_TRAVEL = 26, 1.0
# Heights a second. Snow and insects are faster.
TINY_SPEED = 2.5


class Lookout:
    """Of the last frame, `searched` is whether it was compared with its background, `checked`
    whether candidates were judged in it, `outlines` what the cutter made of them, and `room` how
    many more cuts it can take.
    """

    def __init__(
        self,
        scene: Foreground,
        tracker: Tracker,
        finder: Finder,
        cutter: Cutter,
        size: tuple[float, float],
        stopwatch: Stopwatch,
    ) -> None:
        self.searched = self.checked = self.is_crowded = False
        self.room = 0
        self.outlines: dict[Track, Outline] = {}
        self._scene, self._tracker, self._finder, self._cutter = scene, tracker, finder, cutter
        self._size, self._stopwatch = size, stopwatch
        self._since_search = self._since_glance = 0.0
        self._since_look, self._looks = GLANCE_SECONDS, 0
        self._has_urgent = False
        self._unchecked: list[Track] = []

    def step(self, elapsed: float, ease: float) -> bool:
        """Follow a frame. Returns whether the finder saw it.

        `ease` spaces out the looks alone: it is slower glances that would lose people.
        """
        self.outlines.clear()
        before = self._finder.multiply_adds
        looked = self._search(elapsed, ease)
        work = self._finder.multiply_adds - before
        if looked:
            self._unchecked = self._tracker.ready()[:MOST_CHECKS]
        allowance = WORK_A_SECOND * max(elapsed, SHORTEST_FRAME)
        self.room = max(int(allowance - work) // MULTIPLY_ADDS, 0)
        self.checked = bool(self._unchecked and self.room)
        if self.checked:
            self._check_candidates()
        if looked or self.checked:
            self._has_urgent = bool(self._tracker.sought(True))
        return looked

    def _search(self, elapsed: float, ease: float) -> bool:
        scene, tracker, lap = self._scene, self._tracker, self._stopwatch.lap
        scene.follow(elapsed)
        tracker.advance(elapsed)
        self._since_search += elapsed
        self._since_glance += elapsed
        self._since_look += elapsed
        waits = CROWD_WAITS if self.is_crowded else 1
        looks = self._since_look >= ease * waits * LOOK_SECONDS
        may_glance = self._since_glance >= waits * GLANCE_SECONDS
        glances = may_glance and self._has_urgent
        is_due = (looks or glances) and bool(tracker.tracks)
        self.searched = is_due or self._since_search >= waits * SEARCH_SECONDS
        if not self.searched:
            lap("mixture")
            return False
        searched, self._since_search = self._since_search, 0
        changed = scene.find_changes() and not scene.camera_moving
        lap("mixture")
        if not (changed or tracker.tracks):
            return False
        arrivals = []
        if changed and may_glance and not looks:
            # Change in which there is no track may be someone coming in.
            arrivals = tracker.unexplained(scene.regions(0, False, USUAL_CELLS, USUAL_HEIGHT))
            glances = glances or bool(arrivals)
        if looks or glances:
            self._look(arrivals, glance=not looks)
        tracker.carry(scene.measure, searched)
        scene.guard(tracker.guarded())
        lap("tracking")
        if looks:
            covered = sum(one.covered > CROWDED_COVER for one in tracker.tracks if one.id)
            self.is_crowded = covered >= CROWD
            scene.absorb_rejected()
            lap("mixture")
        return looks or glances

    def _look(self, arrivals: list[Corners], *, glance: bool) -> None:
        scene, tracker = self._scene, self._tracker
        regions = arrivals if glance else self._regions()
        found = self._finder.find(scene, plan_windows(tracker.sought(glance), regions, *self._size))
        self._stopwatch.lap("finder")
        tracker.update(found, scene.colours, glance)
        self._since_glance = 0

    def _regions(self) -> list[Corners]:
        scene, elapsed, self._since_look = self._scene, self._since_look, 0
        self._looks += 1
        if self._looks % THOROUGH_LOOKS:
            regions = scene.regions(elapsed, False, USUAL_CELLS, USUAL_HEIGHT)
        else:
            regions = scene.regions(elapsed, True, 0, 0)
        if scene.age < EARLY_SECONDS or len(regions) > MOST_REGIONS:
            return [(0, 0, *self._size)]
        return [] if scene.camera_moving else regions

    def _check_candidates(self) -> None:
        """The cutter sees far more of one person than the finder does, so it has the last word."""
        if self._scene.camera_moving:
            self._unchecked.clear()
        while self._unchecked and self.room:
            if (track := self._unchecked.pop(0)).ended:
                continue
            box = track.box
            if box[3] - box[1] >= TINY_HEIGHT:
                outline = self.outlines[track] = self._cutter.check(self._scene, box)
                self.room -= 1
                # Whoever is cut by the top of the picture has no upper body to judge.
                upper = max(outline.upper, 0.5 * (box[1] < 3 and box[3] > MIN_HEIGHT))
                self._tracker.judge(track, outline.presence, upper)
            elif TINY_TRAVEL < track.travel < TINY_SPEED * track.age and box[1] > 2:
                self._tracker.judge(track, math.sqrt(2 * track.score), 1)
        self._stopwatch.lap("cutter")
