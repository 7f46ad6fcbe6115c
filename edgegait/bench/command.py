"""The start-up time and peak memory of `edgegait run`, as a process of its own."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from edgegait.bench.footage import Clip, hall
from edgegait.bench.timing import FPS, Advance, rounded
from edgegait.errors import EdgegaitError
from edgegait.simulation.video import write_video

STARTS = 5

# A process's peak memory begins at its parent's, so the parent is this small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def time_run(clip: Clip, model: str, advance: Advance) -> dict[str, Any]:
    """`clip` is simulated, since it goes to disk. Start-up is the whole run on one frame."""
    assert clip.walkers is not None
    with tempfile.TemporaryDirectory() as folder:
        whole, single = Path(folder, "whole.mp4"), Path(folder, "single.mp4")
        for path, frames in ((whole, clip.length), (single, 1)):
            write_video(path, "mp4", hall(clip.walkers, clip.size, frames), FPS, lambda: advance(1))
        _, peak_mb = _launch(whole, model)
        start = statistics.median(_launch(single, model)[0] for _ in range(STARTS))
    return {"on": clip.title, "start_ms": rounded(1e3 * start), "peak_mb": rounded(peak_mb)}


def _launch(video: Path, model: str) -> tuple[float, float]:
    """Wall seconds from launch to exit, and peak MB."""
    run = [sys.executable, "-P", "-m", "edgegait", "run", str(video), f"--model={model}"]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _LAUNCHER, *run], capture_output=True, text=True
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines() or ["it gave no reason"]
        raise EdgegaitError(f"timing run failed: {lines[-1]}")
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1024
