"""The loop over one unbroken run of frames: scene, finder, tracker, cutter, gait and model."""

from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from edgegait._native.people import Track, Tracker
from edgegait._native.scene import Foreground
from edgegait.events import Corners, Summary
from edgegait.frame import Pixels
from edgegait.people.lookout import Lookout
from edgegait.people.masks import people_mask
from edgegait.visitor import Setting, Visitor
from edgegait.visits.visit import Venue, Visit

# At most five updates a second; the excess keeps rounded times from seeming closer.
UPDATE_SECONDS = 0.2 + 1e-9
# A body that is hidden for longer is no longer shown at its predicted place.
SHOWN_SECONDS = 0.6
# A crowd shares this many cuts a second, and no one look brings on more than a few.
CUTS_A_SECOND, MOST_CUTS = 100, 5


class News(NamedTuple):
    kind: Literal["new", "update", "end"]
    visitor: Visitor
    box: Corners
    summary: Summary
    seconds: float
    visit: Visit
    greet: bool = False


class Engine:
    def __init__(self, setting: Setting, lookout: Lookout, tracker: Tracker, venue: Venue) -> None:
        self.scene: Foreground = setting.scene
        self.tracker = tracker
        self.visitors: dict[int, Visitor] = {}
        self.visits: dict[int, Visit] = {}
        self._setting, self._lookout, self._venue = setting, lookout, venue
        self._told: dict[int, News] = {}
        # Those who may have changed since their last event.
        self._untold: dict[int, Visitor] = {}
        self._uncut: list[Visitor] = []
        self._last_cuts = -np.inf

    def step(self, seconds: float, elapsed: float, frame: int, ease: float) -> list[News]:
        """Work on the picture that the scene has just read."""
        visitors, setting, lookout = self.visitors, self._setting, self._lookout
        looked = lookout.step(elapsed, ease)
        is_due = visitors and (lookout.searched or setting.wants_every_step)
        if not (looked or is_due or lookout.checked or self._uncut):
            return []
        news, fresh = [], []
        if looked or lookout.checked:
            news = self._ends(seconds)
            for track in self.tracker.tracks:
                if not track.id:
                    continue
                if track.id not in visitors:
                    news.append(self._begin(track, seconds))
                    fresh.append(track.id)
                elif track is not visitors[track.id].track or (
                    looked and (track.misses or not track.unseen)
                ):
                    self._follow(track, seconds)
            setting.stopwatch.lap("tracking")
        if self.scene.camera_moving:
            self._uncut.clear()
            return news
        # The cut that gave someone an id is their first silhouette too.
        for track, outline in lookout.outlines.items():
            if track.id and (visitor := visitors[track.id]).wants_cut(seconds):
                visitor.take_cut(outline, seconds, frame, seconds)
        if is_due:
            self._choose_cuts(seconds, ease)
        # A gait cannot wait for a quieter frame.
        room = MOST_CUTS if setting.wants_every_step else lookout.room
        for visitor in self._uncut[:room]:
            outline = setting.cutter.cut(self.scene, visitor.track.box)
            setting.stopwatch.lap("cutter")
            visitor.take_cut(outline, seconds, frame, self._last_cuts)
            self._untold[visitor.track.id] = visitor
        del self._uncut[:room]
        # A GEI adds little, and in a crowd the mixture seldom shows anyone alone for a cycle.
        has_time = lookout.searched and ease == 1 and not lookout.is_crowded
        if setting.uses_mixture and (setting.wants_every_step or has_time):
            for visitor in visitors.values():
                visitor.take_mixture(seconds, frame)
        for id in [id for id in self._untold if seconds - self._told[id].seconds >= UPDATE_SECONDS]:
            if id not in fresh and (update := self._update(self._untold.pop(id), seconds)):
                news.append(update)
        return news

    def end_all(self, seconds: float) -> list[News]:
        self.tracker.end_all()
        return self._ends(seconds)

    def in_view(self) -> list[Visitor]:
        return [one for one in self.visitors.values() if one.track.unseen < SHOWN_SECONDS]

    def mask(self, shape: tuple[int, int], aspect: float) -> Pixels:
        changed = np.empty(shape, np.uint8)
        self.scene.read_mask(changed)
        cutter = self._setting.cutter
        outlines = [cutter.check(self.scene, track.box) for track in self.tracker.tracks]
        mask = people_mask(changed, [one for one in outlines if one.presence > 0.5], aspect)
        if self._setting.config.ignore:
            self.scene.read_watched(changed)
            mask &= changed
        return mask

    def _choose_cuts(self, seconds: float, ease: float) -> None:
        waiting = [one for one in self.visitors.values() if one.wants_cut(seconds)]
        waiting.sort(key=attrgetter("next_cut"))
        share = CUTS_A_SECOND * (seconds - self._last_cuts) / ease + len(self._uncut)
        self._uncut, self._last_cuts = waiting[: round(min(max(share, 1), MOST_CUTS))], seconds

    def _begin(self, track: Track, seconds: float) -> News:
        visitor = self.visitors[track.id] = Visitor(track, self._setting, seconds)
        visit = self.visits[track.id] = Visit(self._venue, seconds, visitor.box, track.first_box)
        told = News("new", visitor, visitor.box, visitor.summary, -np.inf, visit)
        self._told[track.id] = told
        self._follow(track, seconds)
        visit.tell()
        return told

    def _follow(self, track: Track, seconds: float) -> None:
        visitor = self.visitors[track.id]
        visitor.follow(track, seconds)
        if not track.misses:
            self.visits[track.id].see(seconds, visitor.box, visitor.stature)
        self._untold[track.id] = visitor

    def _ends(self, seconds: float) -> list[News]:
        news = []
        while self.tracker.ended:
            track = self.tracker.ended.pop(0)
            visitor, visit = self.visitors.pop(track.id), self.visits.pop(track.id)
            visitor.end_walk()
            visitor.evidence.close()
            news.append(News("end", visitor, visitor.box, visitor.summary, seconds, visit))
            del self._told[track.id]
            self._untold.pop(track.id, None)
            self._uncut = [one for one in self._uncut if one is not visitor]
        return news

    def _update(self, visitor: Visitor, seconds: float) -> News | None:
        told = self._told[visitor.track.id]
        box, summary, visit = visitor.box, visitor.summary, told.visit
        moved = max(abs(box[i] - told.box[i]) + abs(box[i + 2] - told.box[i + 2]) for i in (0, 1))
        if summary == told.summary and 16 * moved <= box[3] - box[1] and not visit.has_news:
            return None
        told = News("update", visitor, box, summary, seconds, visit, visit.tell())
        self._told[visitor.track.id] = told
        return told
