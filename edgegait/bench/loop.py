"""Our own loop on one clip: whole, and by stage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgegait.bench.footage import Clip
from edgegait.bench.timing import (
    FPS,
    WARM_UP,
    Advance,
    Picture,
    Timed,
    mean_ms,
    race,
    rounded,
    spread_ms,
)
from edgegait.pipeline import Pipeline

OTHER_STAGE = "events and model"


class _Stages(Timed):
    def __init__(self, clip: Clip, model: str) -> None:
        self._pipeline = Pipeline(model, timed=True)
        super().__init__(clip.feeding(self._pipeline), "i420")
        self._frames: list[dict[str, float]] = []
        self._seconds: list[float] = []
        self._work_at_start: dict[str, int] = {}
        self.in_view: list[int] = []

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        self._seconds += [picture.seconds for picture in pictures]
        super().take_turn(pictures)

    def after_call(self) -> None:
        self._frames.append(dict(self._pipeline.stage_seconds))
        self.in_view.append(len(self._pipeline.tracks))
        if len(self._frames) == WARM_UP:
            self._work_at_start = dict(self._pipeline.multiply_adds)

    def multiply_adds_a_second(self) -> dict[str, float]:
        """Each network's work for a second of footage, which is the same on any machine."""
        seconds = self._seconds[-1] - self._seconds[WARM_UP - 1]
        return {
            network: rounded((total - self._work_at_start[network]) / seconds)
            for network, total in self._pipeline.multiply_adds.items()
        }

    def spreads(self) -> dict[str, dict[str, float]]:
        """A stage that a frame does not name took no time in it."""
        frames = self._frames[WARM_UP:]
        names = dict.fromkeys(name for frame in frames for name in frame)
        seconds = {name: [frame.get(name, 0) for frame in frames] for name in names}
        seconds[OTHER_STAGE] = [
            max(wall - sum(frame.values()), 0)
            for wall, frame in zip(self.wall[WARM_UP:], frames, strict=True)
        ]
        return {name: spread_ms(times) for name, times in seconds.items()}


def time_loop(clip: Clip, model: str, advance: Advance) -> dict[str, Any]:
    """The whole loop is timed on a pipeline of its own, free of the stages' clocks."""
    whole, stages = Timed(clip.feeding(Pipeline(model)), "i420"), _Stages(clip, model)
    race(clip.pictures(), [stages, whole], advance)
    cpu, wall = whole.cpu[WARM_UP:], whole.wall[WARM_UP:]
    return {
        "clip": clip.name,
        "size": clip.size_name,
        "walkers": clip.walkers,
        "frames": len(wall),
        "mean_tracks": rounded(float(np.mean(stages.in_view[WARM_UP:]))),
        "cpu_ms": mean_ms(cpu),
        "worst_cpu_ms": rounded(1e3 * max(cpu)),
        "wall_ms": spread_ms(wall),
        "fps": rounded(1e3 / mean_ms(wall)),
        "core_share": rounded(FPS * mean_ms(cpu) / 1e3),
        "stages_ms": stages.spreads(),
        "multiply_adds_a_second": stages.multiply_adds_a_second(),
    }
