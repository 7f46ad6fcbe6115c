"""A user's program on a live source. It loads nothing else, so its start and memory are true."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edgegait import Frame, Pipeline
from edgegait.bench.child import answer, messages
from edgegait.sources import Replay, Source


def serve(model: str) -> None:
    """Answer each frame with its latency and the CPU seconds so far, and None with peak bytes."""
    pipeline = Pipeline(model)
    for frame in Source(Replay(_captured(), live=True)):
        pipeline.process(frame)
        answer((time.time() - (frame.wall_time or 0), time.thread_time()))


def _captured() -> Iterator[Frame]:
    for message in messages():
        if message is None:
            answer(peak_bytes())
            return
        pixels, shape, seconds = message
        picture = np.frombuffer(pixels, np.uint8).reshape(shape)
        yield Frame.from_i420(picture, seconds, wall_time=time.time())


def peak_bytes() -> int:
    """Unlike getrusage, this leaves out what the parent process held."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
