from collections.abc import Sequence
from typing import Literal

from edgegait.events import Box, Energy, Reason
from edgegait.frame import Pixels

REASONS: tuple[Reason, ...]
STAGES: tuple[str, ...]

class Engine:
    timed: bool
    def __init__(
        self,
        kernels: object,
        width: int,
        height: int,
        median: int,
        least_height: int,
        last_id: int,
        watch: Sequence[Box],
        ignore: Sequence[Box],
    ) -> None: ...
    @property
    def camera_moving(self) -> bool: ...
    @property
    def last_id(self) -> int: ...
    @property
    def stage_seconds(self) -> dict[str, float]: ...
    def process(
        self,
        pixels: Pixels,
        bgr: bool,
        chroma: tuple[Pixels, Pixels] | None,
        time: float,
        frame: int,
    ) -> list[int]: ...
    def report(
        self, slot: int
    ) -> tuple[Literal["new", "update", "end"] | None, int, Box, Reason, int, bool]: ...
    def turn(self, slot: int) -> None: ...
    def end_all(self) -> list[int]: ...
    def in_view(self) -> list[tuple[int, Box]]: ...
    def steps(self, slot: int) -> int: ...
    def read_walk(self, slot: int, threshold: float, energy: Energy) -> tuple[float, float]: ...
    def walk_frames(self, slot: int) -> list[int]: ...
    def read_mask(self, out: Pixels) -> None: ...
