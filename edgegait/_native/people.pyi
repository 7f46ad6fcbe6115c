from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from edgegait.events import Corners

_Found = list[tuple[float, Corners]]

def cheapest_pairs(costs: NDArray[np.float32]) -> list[int]: ...
def read_boxes(cells: NDArray[np.float32], window: Corners, least_score: float) -> _Found: ...
def without_doubles(found: _Found) -> _Found: ...

class Tracer:
    def trace(self, cells: NDArray[np.float32], widen: float) -> bytes: ...

class Track:
    id: int
    age: float
    unseen: float
    stationary: float
    ended: bool
    ready: bool
    covered: float
    score: float
    @property
    def box(self) -> Corners: ...
    @property
    def velocity(self) -> tuple[float, float, float]: ...
    @property
    def travel(self) -> float: ...
    def carry(self, middle: float, changed: float, stirred: float, seconds: float) -> None: ...

class Tracker:
    tracks: list[Track]
    ended: list[Track]
    last_id: int
    def __init__(
        self, width: float, height: float, last_id: int = 0, zones: Iterable[Corners] = ()
    ) -> None: ...
    def advance(self, seconds: float) -> None: ...
    def update(self, sightings: list[tuple[Corners, float, Sequence[float]]]) -> None: ...
    def judge(self, track: Track, likeness: float) -> None: ...
    def end_all(self) -> None: ...
