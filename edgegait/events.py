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
Box = tuple[int, int, int, int]
# Left, top, right and bottom in the upright picture, in square pixels.
Corners = tuple[float, float, float, float]
Energy = NDArray[np.float32]
# Gender, p_female, view, cycles and reason, as events and tracks hold them.
Summary = tuple[Gender, float | None, int | None, float, Reason | None]

MIN_HEIGHT = 56

# What was wrong with the people, and what to change.
ADVICE: dict[Reason, tuple[str, str]] = {
    "unsure": ("too close to call", "a side view, or a model adapted to this camera, helps"),
    "too_brief": ("seen for under one gait cycle", "aim the camera at a longer stretch of path"),
    "too_small": (f"under {MIN_HEIGHT} px", "move the camera closer or raise the resolution"),
    "cut_off": ("cut off by the picture's edge", "move the camera back to see head to feet"),
    "occluded": ("hidden or merged with others", "aim at a clear path where people walk singly"),
    "not_walking": ("not walking", "aim the camera where people walk"),
    "unfamiliar": ("unlike any walker in training", "level the camera, or adapt a model to it"),
    "camera_moving": ("seen while the camera moved", "mount the camera firmly"),
}


class Estimate(NamedTuple):
    """A model's answer for one GEI. `view` is 0 to 359 in the picture as given."""

    gender: Gender
    p_female: float | None
    view: int | None
    reason: Reason | None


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

    def to_dict(self) -> dict[str, object]:
        """The event as JSON values; `camera` and `wall_time` appear only where known."""
        values = self._asdict()
        values["box"] = list(self.box)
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


class Walk(NamedTuple):
    """One finished straight walk: its GEI over whole cycles, as seen, and its angle.

    `period` is the seconds a cycle took, and `frames` those whose silhouettes make the GEI.
    """

    track: int
    energy: Energy
    view: int | None
    cycles: float
    period: float
    frames: tuple[int, ...]


@dataclass
class Tally:
    """Counts of the tracks that have ended."""

    genders: Counter[Gender] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)
    scored: int = 0
    camera_moves: int = 0

    @property
    def people(self) -> int:
        return self.genders.total()

    def count(self, end: Event) -> None:
        self.genders[end.gender] += 1
        self.scored += end.p_female is not None
        if end.reason:
            self.reasons[end.reason] += 1

    def advice(self) -> str | None:
        """Why nobody was scored and what to change, or None if somebody was."""
        if self.scored:
            return None
        if not self.people:
            if self.camera_moves:
                return f"nobody seen, and the camera moved: {ADVICE['camera_moving'][1]}"
            return "nobody seen: check that people cross the picture and any watched zone"
        reason, count = self.reasons.most_common(1)[0]
        problem, remedy = ADVICE[reason]
        if self.people == 1:
            return f"1 person, {problem}: {remedy}"
        share = "all" if count == self.people else f"{count} of them"
        return f"{self.people} people, {share} {problem}: {remedy}"
