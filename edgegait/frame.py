"""One picture and its time."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edgegait.errors import InputError

Pixels = NDArray[np.uint8]

MIN_SIDE = 16
MAX_SIDE = 8192
MAX_PIXEL_ASPECT = 8.0


class Frame:
    """A view of the caller's pixels, never a copy.

    `pixels` is grey or luma (H, W), or BGR (H, W, 3). `chroma` holds the U and V planes of a
    4:2:0 picture. `wall_time` is the Unix time of capture, which live sources give.
    `pixel_aspect` is a pixel's width over its height. `full_range` says that black and white are
    0 and 255, not video's 16 and 235; unless given, it is true without `chroma` and false with it.
    """

    __slots__ = (
        "chroma",
        "full_range",
        "height",
        "pixel_aspect",
        "pixels",
        "seconds",
        "wall_time",
        "width",
    )

    def __init__(
        self,
        pixels: Pixels,
        seconds: float,
        *,
        chroma: tuple[Pixels, Pixels] | None = None,
        wall_time: float | None = None,
        pixel_aspect: float = 1.0,
        full_range: bool | None = None,
    ) -> None:
        _check_bytes(pixels)
        shape = pixels.shape
        if len(shape) != 2 and (shape[2:] != (3,) or chroma is not None):
            raise InputError(f"a frame must be grey (H, W) or BGR (H, W, 3), not {shape}")
        height, width = shape[0], shape[1]
        if not (MIN_SIDE <= height <= MAX_SIDE and MIN_SIDE <= width <= MAX_SIDE):
            raise InputError(
                f"a frame's sides must be {MIN_SIDE} to {MAX_SIDE} px, not {width}x{height}"
            )
        if chroma is not None:
            expected = ((height + 1) // 2, (width + 1) // 2)
            for plane in chroma:
                _check_bytes(plane)
                if plane.shape != expected:
                    raise InputError(f"chroma planes must be {expected}, not {plane.shape}")
        try:
            finite = math.isfinite(seconds)
        except TypeError:
            finite = False
        if not finite:
            raise InputError(f"a frame's time must be a number of seconds, not {seconds!r}")
        self.pixels = pixels
        self.chroma = chroma
        self.seconds = float(seconds)
        self.wall_time = wall_time
        self.pixel_aspect = checked_pixel_aspect(pixel_aspect)
        self.full_range = chroma is None if full_range is None else full_range
        self.height: int = height
        self.width: int = width

    @classmethod
    def from_i420(
        cls,
        array: Pixels,
        seconds: float,
        width: int | None = None,
        *,
        wall_time: float | None = None,
        pixel_aspect: float = 1.0,
        full_range: bool = False,
    ) -> Self:
        """Wrap a (H * 3 // 2, W) I420 buffer. Give `width` when its rows are padded."""
        _check_bytes(array)
        if array.ndim != 2 or array.shape[0] % 3 or array.shape[1] % 2 or not array.size:
            raise InputError(
                f"an I420 frame must be (H * 3 // 2, W) with even H and W, not {array.shape}"
            )
        height, stride = array.shape[0] // 3 * 2, array.shape[1]
        if width is None:
            width = stride
        elif not 0 < width <= stride:
            raise InputError(f"width must be at most the row length {stride}, not {width}")
        planes = array[height:].reshape(2, height // 2, stride // 2)
        if width < stride:
            array, planes = array[:, :width], planes[:, :, : (width + 1) // 2]
        frame = cls(
            array[:height],
            seconds,
            wall_time=wall_time,
            pixel_aspect=pixel_aspect,
            full_range=full_range,
        )
        frame.chroma = planes[0], planes[1]
        return frame


def checked_pixel_aspect(ratio: float) -> float:
    try:
        if 1 / MAX_PIXEL_ASPECT <= ratio <= MAX_PIXEL_ASPECT:
            return float(ratio)
    except TypeError:
        pass
    raise InputError(
        f"a pixel's width over its height must be from 1/{MAX_PIXEL_ASPECT:g} to "
        f"{MAX_PIXEL_ASPECT:g}, not {ratio!r}"
    )


def _check_bytes(array: object) -> None:
    if not isinstance(array, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(array).__name__}")
    if array.dtype != np.uint8:
        raise InputError(f"a frame must have dtype uint8, not {array.dtype}")
