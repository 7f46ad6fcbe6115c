"""What the pipeline reports."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Gender = Literal["female", "male", "unknown"]
Reason = Literal[
    "unsure",
    "too_brief",
    "too_small",
    "cut_off",
    "occluded",
    "not_walking",
    "unfamiliar",
    "camera_moving",
]
Motion = Literal["approaching", "leaving", "passing", "standing"]
Box = tuple[int, int, int, int]
Point = tuple[float, float]
# Left, top, right and bottom in the upright picture, in square pixels.
Corners = tuple[float, float, float, float]
# A score, a box, the neck's x, and the share of the upper body that is in view.
Sighting = tuple[float, Corners, float, float]
Energy = NDArray[np.float32]
# Gender, p_female, view, cycles and reason, as events and tracks hold them.
Summary = tuple[Gender, float | None, int | None, float, Reason | None]

MIN_HEIGHT = 56

# What was measured, and what would change that measurement. Neither guesses at a cause.
ADVICE: dict[Reason, tuple[str, str]] = {
    "unsure": ("too close to call", "a model adapted to this camera may help"),
    "too_brief": ("seen in too few good silhouettes", "aim where people stay in view for longer"),
    "too_small": (f"under {MIN_HEIGHT} px", "move the camera closer or raise the resolution"),
    "cut_off": ("cut off by the picture's edge", "aim the camera to see more of each body"),
    "occluded": ("not clearly outlined", "aim where whole bodies stand out from the background"),
    "not_walking": ("bent or not upright", "aim where people walk or stand, and check --rotate"),
    "unfamiliar": ("unlike any outline in training", "adapt a model to this camera"),
    "camera_moving": (
        "seen while the whole picture changed",
        "see whether the camera moved, or rain or snow filled its view",
    ),
}


class Estimate(NamedTuple):
    """A model's answer for one GEI. `view` is 0 to 359 in the picture as given."""

    gender: Gender
    p_female: float | None
    view: int | None
    reason: Reason | None


class Record(NamedTuple):
    """A visit that has ended. `seconds` runs from its first sighting to its last.

    `crossings` holds names such as "door:in", in order, and `dwell` the seconds in each zone that
    was entered. They are None for a camera with no lines, or no zones.
    """

    seconds: float
    greeted: bool
    crossings: tuple[str, ...] | None
    dwell: dict[str, float] | None


class Event(NamedTuple):
    """A track began, changed or ended. `box` is x, y, width, height in the source's pixels."""

    type: Literal["new", "update", "end"]
    track: int
    time: float
    frame: int
    box: Box
    gender: Gender
    p_female: float | None
    view: int | None
    cycles: float
    reason: Reason | None
    camera: str | None = None
    wall_time: float | None = None
    distance: float | None = None
    motion: Motion | None = None
    greet: bool = False
    zones: tuple[str, ...] = ()
    duration: float = 0.0
    record: Record | None = None

    def to_dict(self) -> dict[str, object]:
        """The event as JSON values.

        `camera`, `wall_time`, and an end's `crossings` and `dwell` appear only where known.
        """
        values = self._asdict()
        values["box"], values["zones"] = list(self.box), list(self.zones)
        if record := values.pop("record"):
            if record.crossings is not None:
                values["crossings"] = list(record.crossings)
            if record.dwell is not None:
                values["dwell"] = record.dwell
        for optional in ("camera", "wall_time"):
            if values[optional] is None:
                del values[optional]
        return values


class Track(NamedTuple):
    """Someone in view now, with their estimate and GEI so far."""

    id: int
    box: Box
    gender: Gender
    p_female: float | None
    view: int | None
    cycles: float
    reason: Reason | None
    energy: Energy | None
    distance: float | None = None
    motion: Motion | None = None
    zones: tuple[str, ...] = ()


class Walk(NamedTuple):
    """One finished straight walk: its GEI over whole cycles, as seen, and its angle.

    `period` is the seconds a cycle took, and `frames` those whose silhouettes make the GEI.
    `silhouettes` are some of the walker's, aligned as (128, 88) bytes, and `masks` names those that
    the GEI was made of: "cutter" or "mixture".
    """

    track: int
    energy: Energy
    view: int | None
    cycles: float
    period: float
    frames: tuple[int, ...]
    silhouettes: tuple[NDArray[np.uint8], ...] = ()
    masks: str = "mixture"


@dataclass
class Tally:
    """Counts of the tracks that have ended."""

    genders: Counter[Gender] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)
    scored: int = 0
    # The seconds watched, and those in which the whole picture moved.
    seconds: float = 0.0
    moving_seconds: float = 0.0
    # The settings that what is measured depends on.
    reduce: int = 1
    is_masked: bool = False

    @property
    def people(self) -> int:
        return self.genders.total()

    def count(self, end: Event) -> None:
        self.genders[end.gender] += 1
        self.scored += end.p_female is not None
        if end.reason:
            self.reasons[end.reason] += 1

    def advice(self) -> str | None:
        """Why most were not scored and what would change that, or None if half or more were."""
        if not self.people:
            return self._about_nobody()
        if 2 * self.scored >= self.people:
            return None
        reason, count = next(one for one in self.reasons.most_common() if one[0] != "unsure")
        problem, remedy = ADVICE[reason]
        if reason == "too_small" and self.reduce > 1:
            problem, remedy = f"{problem} after --reduce {self.reduce}", "reduce by less"
        if self.people == 1:
            return f"1 person, {problem}: {remedy}"
        share = "all" if count == self.people else f"{count} of them"
        return f"{self.people} people, {share} {problem}: {remedy}"

    def _about_nobody(self) -> str:
        if self.reduce > 1:
            least = self.reduce * MIN_HEIGHT
            return f"nobody seen: with --reduce {self.reduce}, people must be {least} px tall"
        # People are still found between shakes, so a few of them explain nothing.
        if self.moving_seconds > 0.25 * self.seconds:
            share, remedy = self.moving_seconds / self.seconds, ADVICE["camera_moving"][1]
            return f"nobody seen; {share:.0%} of the time the whole picture changed: {remedy}"
        if self.is_masked:
            return "nobody seen in the part of the picture that --watch and --ignore leave"
        return f"nobody seen in {self.seconds:,.1f} s"
