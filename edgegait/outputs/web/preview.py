"""What the live page draws. A frame is copied only when a viewer is waiting for one."""

import asyncio
import base64
import math
from typing import Any, NamedTuple

import numpy as np

from edgegait.config import Config
from edgegait.events import Track
from edgegait.frame import Frame, Pixels
from edgegait.outputs.base import Camera
from edgegait.outputs.levels import in_range

INTERVAL_SECONDS = 1 / 15
PATIENCE_SECONDS = 0.5
MAX_SIDE = 960


class _Snapshot(NamedTuple):
    size: tuple[int, int]
    pixel_aspect: float
    full_range: bool
    config: Config
    mask: Pixels
    tracks: list[Track]
    planes: list[Pixels]


class Preview:
    """One camera's pictures, made once for all of its viewers."""

    def __init__(self, loop: asyncio.AbstractEventLoop, picture: bool) -> None:
        self._loop = loop
        self._picture = picture
        self._wanted = False
        self._snapshots: asyncio.Queue[_Snapshot] = asyncio.Queue()
        self._making: asyncio.Task[dict[str, Any] | None] | None = None

    def offer(self, camera: Camera, frame: Frame) -> None:
        """Called on the camera's thread for every frame."""
        if not self._wanted:
            return
        self._wanted = False
        step = math.ceil(max(frame.width, frame.height) / MAX_SIDE)
        planes = (frame.pixels, *(frame.chroma or ())) if self._picture else ()
        snapshot = _Snapshot(
            (frame.width, frame.height),
            frame.pixel_aspect,
            frame.full_range,
            camera.pipeline.config,
            camera.pipeline.mask[::step, ::step].copy(),
            [
                track if track.energy is None else track._replace(energy=track.energy.copy())
                for track in camera.pipeline.tracks
            ],
            [plane[::step, ::step].copy() for plane in planes],
        )
        self._loop.call_soon_threadsafe(self._snapshots.put_nowait, snapshot)

    async def next_scene(self) -> dict[str, Any] | None:
        """JSON values for a coming frame, or None if the camera gives none."""
        if self._making is None or self._making.done():
            self._making = asyncio.create_task(self._make())
        return await asyncio.shield(self._making)

    async def _make(self) -> dict[str, Any] | None:
        await asyncio.sleep(INTERVAL_SECONDS)
        self._snapshots = asyncio.Queue()
        self._wanted = True
        try:
            return _encode(await asyncio.wait_for(self._snapshots.get(), PATIENCE_SECONDS))
        except TimeoutError:
            self._wanted = False
            return None


def _encode(snapshot: _Snapshot) -> dict[str, Any]:
    # OpenCV loads with the first viewer: a run that nobody watches does without its memory.
    import cv2

    def data_url(kind: str, image: Any, *options: int) -> str:
        encoded = cv2.imencode(f".{kind}", image, options)[1].tobytes()
        return f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"

    picture = None
    if snapshot.planes:
        planes = snapshot.planes
        pixels, *chroma = planes if snapshot.full_range else in_range(planes, full=True)
        image: Any = pixels
        if chroma:
            u, v = (cv2.resize(plane, pixels.shape[::-1]) for plane in chroma)
            image = cv2.cvtColor(cv2.merge([pixels, v, u]), cv2.COLOR_YCrCb2BGR)
        picture = data_url("jpeg", image, cv2.IMWRITE_JPEG_QUALITY, 75)
    return {
        "size": snapshot.size,
        "pixel_aspect": snapshot.pixel_aspect,
        "rotate": snapshot.config.rotate,
        "zones": {"watched": snapshot.config.watch, "ignored": snapshot.config.ignore},
        "shapes": {"zones": snapshot.config.zones, "lines": snapshot.config.lines},
        "mask": data_url("png", snapshot.mask, cv2.IMWRITE_PNG_BILEVEL, 1),
        "picture": picture,
        "tracks": [
            {
                **track._asdict(),
                "energy": None
                if track.energy is None
                else data_url("png", (track.energy * 255).astype(np.uint8)),
            }
            for track in snapshot.tracks
        ],
    }
