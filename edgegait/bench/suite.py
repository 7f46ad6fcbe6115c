"""One run of the benchmark."""

import itertools
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime

import cv2

from edgegait.bench import footage, machine
from edgegait.bench.child import Child
from edgegait.bench.cnt import RemoteCnt
from edgegait.bench.footage import Size
from edgegait.bench.loop import time_loop
from edgegait.bench.peers import Peers
from edgegait.bench.quality import mask_scores
from edgegait.bench.results import VERSION, Result
from edgegait.bench.timing import FPS, WARM_UP
from edgegait.frame import Frame
from edgegait.pipeline import Pipeline

SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080))
PEER_SIZE = (640, 480)
CROWDS = (0, 1, 8)


def run(
    source: str | None,
    *,
    model: str,
    sizes: Sequence[Size],
    frames: int | None,
    fps: float | None,
    only: str | None,
    contrib: str | None,
    update: Callable[..., None],
) -> Result:
    """Time `source`, or simulated walkers. Peers run at one size, the first that is given.

    `only` is "loop" or "peers". `update` is told of progress, in frames.
    """
    # A wrong model or kernel level is refused before any footage is made.
    Pipeline(model)
    cv2.setNumThreads(1)
    result: Result = {
        "version": VERSION,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "machine": machine.describe(),
        "model": model,
        "before": machine.condition(),
        **{part: [] for part in ("loops", "peers", "masks", "skipped")},
    }
    length = frames or footage.SIMULATED_FRAMES
    if source is None:
        clips = [footage.simulated(n, size, length) for size in sizes or SIZES for n in CROWDS]
        busy = footage.simulated(CROWDS[-1], sizes[0] if sizes else PEER_SIZE, length)
    else:
        wanted: Sequence[Size | None] = sizes or [None]
        clips = [footage.recorded(source, size, frames, fps) for size in wanted]
        busy = clips[0]
    empty = footage.simulated(0, busy.size, length)
    clips = [] if only == "peers" else clips
    raced = [] if only == "loop" else [busy, empty]
    update(0, total=sum(clip.length for clip in clips + raced))

    with ExitStack() as stack:
        # First, so that a wrong --contrib is refused at once.
        cnt = None
        if raced and (contrib or hasattr(cv2, "bgsegm")):
            child = Child("edgegait.bench.cnt", python=contrib or sys.executable)
            cnt = RemoteCnt(stack.enter_context(child))
            result["machine"]["versions"]["opencv-contrib"] = cnt.version
        for clip in clips:
            update(0, description=clip.title)
            result["loops"].append(time_loop(clip, model, update))
        if raced:
            update(0, description="Peers")
            peers = Peers(model, cnt, update)
            result["peers"] = peers.on_clip(busy) + peers.on_empty(empty) + peers.on_energies()
            result["skipped"] = peers.skipped
    if raced and source is None:
        update(0, description="Masks")
        result["masks"] = _simulated_masks(length)
    return result | {"after": machine.condition()}


def _simulated_masks(frames: int) -> list[dict[str, object]]:
    """The stock mixtures get two seconds more of the empty hall to learn from."""
    scene = footage.hall(CROWDS[-1], SIZES[0], frames)
    shots = (scene.render(index / FPS) for index in itertools.count(-2 * FPS))
    scores = mask_scores(
        (Frame(shot.picture, shot.seconds), shot.mask if shot.boxes else None)
        for shot in itertools.islice(shots, 2 * FPS + WARM_UP + frames)
    )
    on = "simulated, {} walkers, {}x{}".format(CROWDS[-1], *SIZES[0])
    return [{"on": on, "method": name, "f_measure": score} for name, score in scores.items()]
