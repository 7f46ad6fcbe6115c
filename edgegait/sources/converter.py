"""PyAV's decoded pictures as frames."""

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from edgegait.frame import Frame, Pixels

# Formats whose planes serve as they are, and the steps that thin their chroma to 4:2:0.
_CHROMA_STEPS = {
    "yuv420p": (1, 1),
    "yuvj420p": (1, 1),
    "yuv422p": (2, 1),
    "yuvj422p": (2, 1),
    "gray": None,
}


def plane_pixels(plane: VideoPlane) -> Pixels:
    """A view of an 8-bit plane, without its padding."""
    shape, strides = (plane.height, plane.width), (plane.line_size, 1)
    return np.ndarray(shape, np.uint8, plane, 0, strides)  # type: ignore[arg-type]


class Converter:
    """Wraps planar YUV and grey without a copy, and converts the rest."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, picture: av.VideoFrame, seconds: float) -> Frame:
        turns = round(picture.rotation / 90) % 4
        layout, planes = picture.format.name, picture.planes
        if layout not in _CHROMA_STEPS or planes[0].line_size < 0:
            layout = "yuv420p"
            planes = self._reformatter.reformat(picture, format=layout).planes
        views = [plane_pixels(plane) for plane in planes]
        steps = _CHROMA_STEPS[layout]
        if steps and steps != (1, 1):
            views[1:] = [view[:: steps[0], :: steps[1]] for view in views[1:]]
        if turns:
            views = [_turn(view, turns) for view in views]
        return Frame(views[0], seconds, chroma=(views[1], views[2]) if steps else None)


def _turn(pixels: Pixels, anticlockwise_turns: int) -> Pixels:
    import cv2

    codes = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
    return np.asarray(cv2.rotate(pixels, codes[anticlockwise_turns]))
