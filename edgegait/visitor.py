"""One tracked person: which of their silhouettes to take, and what is known of them so far."""

import math
from collections import Counter
from dataclasses import dataclass

from edgegait._native.gait import WalkRecorder, bounds
from edgegait._native.people import Track
from edgegait._native.scene import Foreground
from edgegait.config import Config
from edgegait.energy import aligned
from edgegait.events import MIN_HEIGHT, Reason, Summary, Walk
from edgegait.evidence import Evidence
from edgegait.frame import Pixels
from edgegait.model import Model
from edgegait.model.angles import angle_between
from edgegait.people.cutter import Cutter, Outline
from edgegait.stopwatch import Stopwatch

# Seconds between scored cuts. They grow by a step with each, so that a few span a whole visit,
# and double with each poor one in a row. Someone who stands changes less.
FIRST_SECONDS, STEP_SECONDS, MOST_SECONDS, MOST_RETRY_SECONDS = 0.07, 0.07, 1.0, 0.85
STANDING_FACTOR = 2.5
# Seconds between a gait's silhouettes, and when every one is wanted for `on_walk`.
GAIT_SECONDS, RECORDING_SECONDS = 0.06, 0.026
# Seconds between the cuts that only measure a stature, or only go to `on_walk`.
SPARE_SECONDS = 0.19
# A GEI that only adds to single silhouettes has so many cycles and no more. After so many
# silhouettes that showed no step, the search for one pauses.
ENOUGH_CYCLES, STEPLESS_SILHOUETTES, PAUSE_SECONDS = 4, 25, 3.0
# A silhouette must be this good to be kept, and the gait is not followed after one this poor.
LEAST_WHOLE, HIDDEN_WHOLE = 0.7, 0.45
MOST_KEPT = 48
# Once there is an answer, a cut waits until this share of the upper body is in view.
LEAST_SHOWN = 0.85
# A neighbour's limbs get into an outline, so a wholly covered box loses this share of its weight.
COVERED_DOUBT = 0.7
# A settled answer is looked at again after this growth, or this turn in degrees.
FRESH_GROWTH, FRESH_TURN = 1.4, 70
# Also after a walk of this long for each cut so far, as the track may be another's by then.
STALE_SECONDS = 0.12
# A box is a guess once the finder has not seen its person for this long.
FRESH_SECONDS = 0.3
# Slower than this, in body heights a second, there is no direction.
LEAST_SPEED = 0.2
# After so long at less than that, no gait is looked for.
REST_SECONDS = 2.0


@dataclass
class Setting:
    """What all of one camera's visitors share. `size` is the picture's, in square pixels."""

    model: Model
    config: Config
    kernels: object
    scene: Foreground
    cutter: Cutter
    stopwatch: Stopwatch
    size: tuple[float, float]
    focal_length: float
    records_walks: bool

    def __post_init__(self) -> None:
        self.masks = self.config.silhouettes or self.model.manifest.silhouettes
        self.needs_gait = self.model.manifest.pooling is None
        self.uses_mixture = self.masks == "mixture"
        self.gait_seconds = RECORDING_SECONDS if self.records_walks else GAIT_SECONDS
        self.wants_every_step = self.records_walks or self.needs_gait


class Visitor:
    def __init__(self, track: Track, setting: Setting, seconds: float) -> None:
        self.track, self.box = track, track.box
        self.evidence = Evidence(setting.model, setting.config.energy_threshold, setting.kernels)
        self.walks: list[Walk] = []
        self.next_cut = seconds
        # The whole body's height in pixels, guessed by the cutter if the feet are out of view.
        self.stature: float | None = None
        self._setting = setting
        self._recorder = WalkRecorder(setting.kernels, setting.focal_length)
        self._toward = 0.0
        self._heading: float | None = None
        self._is_clear = self._is_hidden = self._is_moving = False
        self._next_score = self._next_mixture = self._moved = seconds
        self._scored = self._poor = self._stepless = 0
        # The height, heading and time of the last scored cut.
        self._judged: tuple[float, float | None, float] = math.inf, None, math.inf
        self._kept: list[Pixels] = []
        self._obstacle: Reason = "too_brief"
        self._lost_seconds: Counter[Reason] = Counter()
        self._looked = seconds

    def follow(self, track: Track, seconds: float) -> None:
        """Take the track as a look of the finder has left it."""
        elapsed, self._looked, self.track = seconds - self._looked, seconds, track
        if self._setting.scene.camera_moving:
            self._lost_seconds["camera_moving"] += 10 * elapsed  # type: ignore[assignment]
        if track.misses:
            return
        self.box = _, top, _, bottom = track.box
        if top >= 2 and not self._has_feet_out():
            self.stature = bottom - top
        # A body is shortest in mid-stride, so one of just the least height dips below it.
        if bottom - top < 0.92 * MIN_HEIGHT:
            self._obstacle = "cut_off" if self._is_at_edge() else "too_small"
        elif self._obstacle == "too_small":
            self._obstacle = "too_brief"
        obstacle = self._obstacle
        if obstacle == "too_brief" and self._setting.needs_gait:
            is_still = self._recorder.not_walking or seconds - self._moved > REST_SECONDS
            obstacle = "not_walking" if is_still else obstacle
        self._lost_seconds[obstacle] += elapsed  # type: ignore[assignment]
        across, down, growth = track.velocity
        # A level camera sees depth as growth, and a high one as feet moving down the picture.
        toward = 0.7 * growth * self._setting.focal_length / (bottom - top) + 1.5 * (
            down + growth / 2
        )
        if top < 2 or self._has_feet_out():
            toward = self._toward
        self._toward += (toward - self._toward) * min(elapsed / 0.4, 1)
        self._is_moving = math.hypot(across, self._toward) > LEAST_SPEED
        if self._is_moving:
            self._moved = seconds
            self._heading = math.degrees(math.atan2(-across, self._toward)) % 360
        if self.evidence.settled and self._looks_new(seconds):
            self.evidence.look_again()

    def wants_cut(self, seconds: float) -> bool:
        return (
            seconds >= self.next_cut
            and self.track.unseen < FRESH_SECONDS
            and self.box[3] - self.box[1] >= 0.92 * MIN_HEIGHT
            and (self._could_change_answer() or self._has_other_use())
        )

    def take_cut(self, outline: Outline, seconds: float, frame: int, asked: float) -> None:
        """The next cut is timed from when this one was `asked` for, which may be frames ago."""
        setting = self._setting
        if self._has_feet_out() and outline.upper > 0.35:
            self.stature = outline.stature * outline.scale
        self._is_clear = outline.whole >= LEAST_WHOLE
        self._is_hidden = outline.whole < HIDDEN_WHOLE and not self._is_at_side()
        self._obstacle = self._obstacle_in(outline)
        if asked >= self._next_score:
            self._next_score = asked + self._score(outline, seconds)
            setting.stopwatch.lap("model")
        self.next_cut = self._next_score
        if setting.records_walks or self._has_feet_out():
            self.next_cut = min(self.next_cut, asked + SPARE_SECONDS)
        if self._is_clear and setting.records_walks:
            self._keep(outline)
        if self._is_clear and self._cuts_gait():
            self._record(outline.silhouette, (*outline.crop[:2], outline.scale), seconds, frame)
            self.next_cut = asked + setting.gait_seconds

    def take_mixture(self, seconds: float, frame: int) -> None:
        """Add the paper's own silhouette of someone who is whole and alone."""
        track, setting = self.track, self._setting
        if seconds < self._next_mixture or self._is_hidden or track.covered > 0.05:
            return
        x0, y0, x1, y1 = track.box
        tall = y1 - y0
        is_resting = seconds - self._moved > REST_SECONDS
        if is_resting or track.unseen > FRESH_SECONDS or tall < 0.92 * MIN_HEIGHT:
            return
        self._next_mixture = seconds + setting.gait_seconds + self._gait_pause()
        around = x0 - 0.15 * tall, y0 - 0.1 * tall, x1 + 0.15 * tall, y1 + 0.1 * tall
        if silhouette := setting.scene.silhouette(around):
            left, top, right, bottom = bounds(silhouette)
            is_inside = left > 0 and right < setting.size[0] - 0.5 and bottom < setting.size[1]
            if is_inside and bottom - top > 0.85 * tall:
                self._record(silhouette, (0, 0, 1), seconds, frame)

    def end_walk(self) -> None:
        recorder, evidence, setting = self._recorder, self.evidence, self._setting
        evidence.add_steps(recorder, self._view(), final=True)
        if setting.records_walks and recorder.steps and evidence.energy is not None:
            walk = evidence.energy, evidence.walk_view, recorder.steps / 2, recorder.period
            seen = recorder.frames(), tuple(self._kept), setting.masks
            self.walks.append(Walk(self.track.id, *walk, *seen))
            self._kept.clear()
        evidence.end_walk()

    @property
    def summary(self) -> Summary:
        estimate = self.evidence.estimate
        if estimate is None:
            return "unknown", None, None, 0.0, self._main_obstacle()
        gender, p_female, view, reason = estimate
        heading = self._heading
        if self._setting.config.view is not None:
            view = self._view()
        elif heading is not None and (view is None or angle_between(view, heading) > 50):
            view = round(heading / 15) * 15 % 360
        return gender, p_female, view, self.evidence.cycles, reason

    def _score(self, outline: Outline, seconds: float) -> float:
        """Offer a cut to the evidence. Returns the seconds until another is worth its cost."""
        view, trust = self._view(), 1 - COVERED_DOUBT * self.track.covered
        view_or_heading = self._heading if view is None else view
        if self.evidence.settled:
            is_good = self._is_clear
        elif is_good := self.evidence.add_outline(outline, view_or_heading, trust):
            self._scored += 1
            self._judged = self.box[3] - self.box[1], self._heading, seconds
            self._obstacle = "too_brief"
        self._poor = 0 if is_good else min(self._poor + 1, 8)
        if is_good:
            wait = min(FIRST_SECONDS + STEP_SECONDS * self._scored, MOST_SECONDS)
        else:
            wait = min(FIRST_SECONDS * 2.0**self._poor, MOST_RETRY_SECONDS)
        is_new = self._scored + self._poor < 3
        return wait if self._is_moving or is_new else STANDING_FACTOR * wait

    def _gait_pause(self) -> float:
        """Beside single silhouettes, a gait is not worth following for ever."""
        if self._setting.wants_every_step:
            return 0
        if self.evidence.cycles >= ENOUGH_CYCLES and self.evidence.settled:
            return math.inf
        self._stepless += 1
        if self._stepless < STEPLESS_SILHOUETTES:
            return 0
        self._stepless = 0
        return PAUSE_SECONDS

    def _could_change_answer(self) -> bool:
        evidence = self.evidence
        return not evidence.settled and (self.track.shown > LEAST_SHOWN or not evidence.has_answer)

    def _has_other_use(self) -> bool:
        """Whether a cut would serve `on_walk`, the distance or the gait."""
        if self._setting.records_walks or self._has_feet_out() or self._cuts_gait():
            return True
        if self.evidence.estimate is None:
            return not self._is_clear
        return self._is_hidden and self._is_moving and not self.track.covered

    def _cuts_gait(self) -> bool:
        setting = self._setting
        is_wanted = setting.records_walks or (
            self._is_moving and self.evidence.cycles < ENOUGH_CYCLES
        )
        return is_wanted and not setting.uses_mixture

    def _looks_new(self, seconds: float) -> bool:
        height, heading, judged = self._judged
        if self._is_moving and seconds - judged > STALE_SECONDS * self._scored:
            return True
        if self.box[3] - self.box[1] > FRESH_GROWTH * height:
            return True
        now = self._heading
        return heading is not None and now is not None and angle_between(heading, now) > FRESH_TURN

    def _keep(self, outline: Outline) -> None:
        if len(self._kept) == MOST_KEPT:
            del self._kept[::2]
        self._kept.append(aligned(self._setting.kernels, outline.silhouette))

    def _view(self) -> int | None:
        """A fixed view names a path, and the motion says which way it is walked."""
        view = self._setting.config.view
        if view is not None and self._heading is not None:
            return (view + 180 * bool(angle_between(view, self._heading) > 90)) % 360
        return view

    def _record(
        self, silhouette: bytes, placement: tuple[float, float, float], seconds: float, frame: int
    ) -> None:
        progress = self._recorder.add(silhouette, placement, seconds, frame)
        self._setting.stopwatch.lap("gait")
        if progress == "turn":
            self.end_walk()
            self._recorder.turn()
        if progress:
            self._stepless = 0
            self.evidence.add_steps(self._recorder, self._view())
            self._setting.stopwatch.lap("model")

    def _has_feet_out(self) -> bool:
        return self.box[3] > self._setting.size[1] - 0.08 * (self.box[3] - self.box[1]) - 2

    def _is_at_side(self) -> bool:
        x0, _, x1, _ = self.track.box
        return min(x0, self._setting.size[0] - x1) < 2

    def _is_at_edge(self) -> bool:
        _, top, _, bottom = self.track.box
        return self._is_at_side() or min(top, self._setting.size[1] - bottom) < 2

    def _obstacle_in(self, outline: Outline) -> Reason:
        if self._is_clear:
            # A clear outline goes unscored only if the model takes it for no person's.
            return "too_brief" if self._setting.needs_gait else "unfamiliar"
        if self._is_at_edge():
            return "cut_off"
        x0, y0, x1, y1 = self.box
        is_bent = outline.presence > 0.5 and not self.track.covered and x1 - x0 > 0.65 * (y1 - y0)
        return "not_walking" if is_bent else "occluded"

    def _main_obstacle(self) -> Reason:
        """The obstacle that cost the most time."""
        lost: dict[Reason, float] = {"too_brief": 0, "not_walking": 0, "cut_off": 0}
        lost |= self._lost_seconds
        # The clear view before a failed test of walking was not too brief.
        if lost["not_walking"] > 0.3 * lost["too_brief"]:
            lost["not_walking"] += lost["too_brief"]
        # Everyone is cut off while they come and go.
        lost["cut_off"] -= min(0.6 * lost["cut_off"], 0.8)
        lost["too_brief"] = max(lost["too_brief"], 0.15)
        return max(lost, key=lost.__getitem__)
