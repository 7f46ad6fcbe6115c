"""One run of the benchmark."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from datetime import UTC, datetime

import cv2

from edgegait.bench import footage, machine, peers
from edgegait.bench.cnt import RemoteCnt
from edgegait.bench.command import time_run
from edgegait.bench.footage import Size
from edgegait.bench.loop import time_loop
from edgegait.bench.results import VERSION, Result
from edgegait.pipeline import Pipeline

SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080))
USUAL_SIZE = (640, 480)
CROWDS = (0, 1, 8)


def run(
    sources: Sequence[str],
    *,
    parts: Collection[str],
    model: str,
    sizes: Sequence[Size],
    crowds: Sequence[int],
    frames: int | None,
    fps: float | None,
    contrib: str | None,
    update: Callable[..., None],
) -> Result:
    """Time `sources`, or simulated walkers. The loop is timed at every size, the rest at the first.

    `update` is told of progress, in frames.
    """
    # A wrong model, kernel level or contrib is refused before any footage is made.
    Pipeline(model)
    described = machine.describe()
    if contrib:
        with closing(RemoteCnt(contrib)) as cnt:
            described["versions"]["opencv-contrib"] = cnt.version()
    cv2.setNumThreads(1)
    result: Result = {
        "version": VERSION,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": described,
        "model": model,
        "before": machine.condition(),
        "loops": [],
        "runs": [],
    }
    if sources:
        wanted: Sequence[Size | None] = sizes or [None]
        by_size = [footage.all_recorded(sources, size, frames, fps) for size in wanted]
        clips, raced = [clip for group in by_size for clip in group], by_size[0]
    else:
        crowds = sorted(crowds or CROWDS)
        clips = [footage.simulated(n, size, frames) for size in sizes or SIZES for n in crowds]
        raced = [clip for clip in clips if clip.size == (sizes[0] if sizes else USUAL_SIZE)]
    timed_on = {"loop": clips, "peers": raced, "pace": raced, "run": raced[-1:]}
    jobs = [(part, clip) for part in timed_on if part in parts for clip in timed_on[part]]
    update(0, total=sum(clip.length for _, clip in jobs))

    heats = []
    for part, clip in jobs:
        update(0, description=f"{part}: {clip.title}")
        match part:
            case "loop":
                result["loops"].append(time_loop(clip, model, update))
            case "peers":
                heats += peers.back_to_back(clip, model, contrib, update)
            case "pace":
                heats.append(peers.at_camera_pace(clip, model, update))
            case "run":
                result["runs"].append(time_run(clip, model, update))
    result["peers"] = peers.rows(heats, overall=bool(sources))
    return result | {"after": machine.condition()}
