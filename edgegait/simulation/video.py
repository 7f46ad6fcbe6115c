"""A scene as an H.264 file."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from edgegait.files import atomic_path
from edgegait.simulation.scene import Scene


def write_video(
    path: Path, container: str, scene: Scene, fps: int, advance: Callable[[], None]
) -> None:
    """`container` is FFmpeg's name for the format. `advance` is called after each frame."""
    with atomic_path(path) as partial, av.open(f"file:{partial}", "w", container) as video:
        stream = video.add_stream("libx264", Fraction(fps), {"preset": "veryfast", "crf": "20"})
        stream.codec_context.width, stream.codec_context.height = scene.size
        for shot in scene.shots(fps):
            planes = np.asarray(cv2.cvtColor(shot.picture, cv2.COLOR_BGR2YUV_I420), np.uint8)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            advance()
        video.mux(stream.encode(None))
