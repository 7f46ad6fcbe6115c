"""PyAV's decoded pictures as frames: upright, with the shape of their pixels and their range."""

from typing import NamedTuple

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter

from edgegait.frame import MAX_PIXEL_ASPECT, Frame, Pixels

# Formats whose planes serve as they are, and the steps that thin their chroma to 4:2:0.
_CHROMA_STEPS = {
    "yuv420p": (1, 1),
    "yuvj420p": (1, 1),
    "yuv422p": (2, 1),
    "yuvj422p": (2, 1),
    "gray": None,
}


class _Orientation(NamedTuple):
    """One of the eight ways to show a picture: swap its axes, then mirror either."""

    swapped: bool = False
    mirror_x: bool = False
    mirror_y: bool = False


class Converter:
    """Wraps planar YUV and grey without a copy, and converts the rest."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._codec = stream.codec_context
        # A container's tag corrects the codec's, which may itself change along the way.
        tag = stream.sample_aspect_ratio
        self._container_aspect = tag if tag != self._codec.sample_aspect_ratio else None
        self._reformatter = VideoReformatter()
        self._rotation: int | None = None
        self._orientation = _Orientation()

    def __call__(self, picture: av.VideoFrame, seconds: float) -> Frame:
        if picture.rotation != self._rotation:
            self._rotation, self._orientation = picture.rotation, _orientation_of(picture)
        layout, planes = picture.format.name, picture.planes
        full_range = _is_full_range(picture)
        if layout not in _CHROMA_STEPS or planes[0].line_size < 0:
            layout = "yuv420p"
            planes = self._reformatter.reformat(
                picture,
                format=layout,
                src_color_range=ColorRange.JPEG if full_range else ColorRange.MPEG,
                dst_color_range=ColorRange.MPEG,
            ).planes
            full_range = False
        views = [_pixels(plane) for plane in planes]
        steps = _CHROMA_STEPS[layout]
        if steps and steps != (1, 1):
            views[1:] = [view[:: steps[0], :: steps[1]] for view in views[1:]]
        if any(self._orientation):
            views = [_upright(view, self._orientation) for view in views]
        return Frame(
            views[0],
            seconds,
            chroma=(views[1], views[2]) if steps else None,
            pixel_aspect=self._pixel_aspect(),
            full_range=full_range,
        )

    def _pixel_aspect(self) -> float:
        aspect = float(self._container_aspect or self._codec.sample_aspect_ratio or 1)
        if not 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT:
            return 1.0  # no camera has such pixels: the tag is junk
        return 1 / aspect if self._orientation.swapped else aspect


def _is_full_range(picture: av.VideoFrame) -> bool:
    if picture.color_range != ColorRange.UNSPECIFIED:
        return picture.color_range == ColorRange.JPEG
    return picture.format.is_rgb or picture.format.name.startswith(("yuvj", "gray", "pal"))


def _pixels(plane: VideoPlane) -> Pixels:
    """A view of an 8-bit plane, without its padding."""
    shape, strides = (plane.height, plane.width), (plane.line_size, 1)
    return np.ndarray(shape, np.uint8, plane, 0, strides)


def _orientation_of(picture: av.VideoFrame) -> _Orientation:
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _Orientation()
    # It shows the pixel (x, y) at (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return _Orientation(True, c < 0, b < 0)
    return _Orientation(False, a < 0, d < 0)


def _upright(pixels: Pixels, orientation: _Orientation) -> Pixels:
    import cv2

    swapped, mirror_x, mirror_y = orientation
    turned = cv2.transpose(pixels) if swapped else pixels
    if mirror_x or mirror_y:
        turned = cv2.flip(turned, -1 if mirror_x and mirror_y else int(mirror_x))
    return np.asarray(turned)
