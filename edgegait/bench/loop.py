"""Our own loop on one clip: whole, by stage, and as a live program."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from edgegait.bench.child import Child
from edgegait.bench.footage import Clip
from edgegait.bench.timing import (
    FPS,
    WARM_UP,
    Contender,
    Picture,
    Step,
    Timed,
    mean_ms,
    paced_frames,
    race,
    rounded,
    spread_ms,
)
from edgegait.frame import Frame
from edgegait.pipeline import Pipeline

PYTHON_STAGE = "events and model"


def on_i420(pipeline: Pipeline) -> Step:
    return lambda picture, seconds: pipeline.process(Frame.from_i420(picture, seconds))


class _Stages(Timed):
    def __init__(self, model: str) -> None:
        self._pipeline = Pipeline(model, timed=True)
        super().__init__(on_i420(self._pipeline), "i420")
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.in_view: list[int] = []

    def after_call(self) -> None:
        if len(self.wall) <= WARM_UP:
            return
        stages = self._pipeline.stage_seconds
        stages[PYTHON_STAGE] = max(self.wall[-1] - sum(stages.values()), 0)
        for stage, seconds in stages.items():
            self.seconds[stage].append(seconds)
        self.in_view.append(len(self._pipeline.tracks))


class _Live(Contender):
    """Plays the clip to a new process, which sleeps between frames as it would on a camera."""

    def __init__(self, model: str, length: int, stack: ExitStack) -> None:
        super().__init__()
        self._model, self._stack, self._paced = model, stack, paced_frames(length, 1)
        self._child: Child | None = None
        self._count = 0
        self._cpu_so_far = self._cold_start = 0.0
        self._latency: list[float] = []

    def take_turn(self, pictures: Sequence[Picture]) -> None:
        for pixels, seconds in pictures:
            start = time.perf_counter()
            if self._child is None:
                self._child = self._stack.enter_context(Child("edgegait.bench.live", self._model))
            elif self._count in self._paced:
                time.sleep(1 / FPS)
            latency, cpu = self._child.ask((pixels.tobytes(), pixels.shape, seconds))
            if not self._count:
                self._cold_start = time.perf_counter() - start
            elif self._count in self._paced:
                self._latency.append(latency)
                self.cpu.append(cpu - self._cpu_so_far)
            self._count, self._cpu_so_far = self._count + 1, cpu

    def figures(self) -> dict[str, Any]:
        assert self._child
        return {
            "latency_ms": spread_ms(self._latency),
            "core_share": rounded(FPS * mean_ms(self.cpu) / 1e3),
            "cold_start_ms": rounded(1e3 * self._cold_start),
            "peak_mb": rounded(self._child.ask(None) / 2**20),
        }


def time_loop(clip: Clip, model: str, advance: Callable[[int], None]) -> dict[str, Any]:
    """The whole loop is timed on a pipeline of its own, free of the stages' clocks."""
    with ExitStack() as stack:
        whole, stages = Timed(on_i420(Pipeline(model)), "i420"), _Stages(model)
        live = _Live(model, clip.length, stack)
        race(clip.pictures(), [whole, stages, live], advance)
        cpu_ms, wall = whole.cpu_ms(), whole.wall[WARM_UP:]
        return {
            "clip": clip.name,
            "size": clip.size_name,
            "walkers": clip.walkers,
            "frames": len(wall),
            "mean_tracks": rounded(float(np.mean(stages.in_view))),
            "cpu_ms": cpu_ms,
            "wall_ms": spread_ms(wall),
            "fps": rounded(1e3 / mean_ms(wall)),
            "core_share": rounded(FPS * cpu_ms / 1e3),
            "stages_ms": {stage: spread_ms(times) for stage, times in stages.seconds.items()},
            "live": live.figures(),
        }
