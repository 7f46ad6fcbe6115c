"""A running camera's figures, as MQTT, the web server and systemd report them."""

import time
from typing import Any, get_args

from edgegait.events import Gender, Reason
from edgegait.outputs.base import Camera

STUCK_SECONDS = 10.0


def is_stuck(camera: Camera) -> bool:
    """Whether a live camera's loop has stopped turning. One that is offline still turns."""
    beat = camera.stats.heartbeat
    return camera.live and beat > 0 and time.monotonic() - beat > STUCK_SECONDS


def camera_report(camera: Camera, present: int) -> dict[str, Any]:
    """JSON values. Safe from any thread: it looks counts up and never iterates over them."""
    stats, tally = camera.stats, camera.pipeline.tally
    stuck = is_stuck(camera)
    return {
        "online": stats.online and not stuck,
        "problem": "its loop is stuck" if stuck else stats.problem,
        "camera_moving": bool(camera.pipeline.camera_moving),
        "process_fps": round(stats.fps, 1),
        "latency_ms": round(stats.latency * 1000, 2),
        "frames": stats.frames,
        "dropped_frames": stats.dropped,
        "outages": stats.outages,
        "present": present,
        "walkers": {gender: tally.genders[gender] for gender in get_args(Gender)},
        "reasons": {reason: tally.reasons[reason] for reason in get_args(Reason)},
    }
