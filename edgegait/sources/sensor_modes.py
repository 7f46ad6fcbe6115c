"""Choosing a Pi camera's sensor mode. Left alone, picamera2 picks a crop for a small picture."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_BAYER_OR_MONO = re.compile(r"(?:S[RGB]{4}|R)(\d+)")
_WHOLE_VIEW = 0.95
# The degrees across, and the sensor's width over its height, of the modules with a fixed lens.
_MODULES = {
    "ov5647": (53.5, 4 / 3),
    "imx219": (62.2, 4 / 3),
    "imx355": (62.2, 4 / 3),
    "imx708": (66.0, 16 / 9),
    "imx708_wide": (102.0, 16 / 9),
}


class Mode(NamedTuple):
    size: tuple[int, int]
    bit_depth: int
    fps: float
    view: int  # the sensor's pixels that it covers


def sensor_modes(camera: Any) -> Iterator[Mode]:
    """picamera2's own list allocates raw buffers for every mode, more than a Zero 2 can spare."""
    import libcamera

    raw = camera.camera.generate_configuration([libcamera.StreamRole.Raw])
    if raw is None:
        return
    formats = raw.at(0).formats
    sensors = {
        ((size.width, size.height), int(depth[1]))
        for layout in formats.pixel_formats
        if (depth := _BAYER_OR_MONO.match(str(layout)))
        for size in formats.sizes(layout)
    }
    for size, bit_depth in sorted(sensors):
        trial = camera.create_video_configuration(
            main={"size": (320, 240), "format": "YUV420"},
            raw=None,
            sensor={"output_size": size, "bit_depth": bit_depth},
            buffer_count=1,
        )
        camera.configure(trial)
        limits = camera.camera_controls
        *_, width, height = limits["ScalerCrop"][1]
        yield Mode(size, bit_depth, 1e6 / limits["FrameDurationLimits"][0], width * height)


def full_view_mode(modes: Sequence[Mode], fps: float, width: int) -> Mode:
    """Of the modes that show the whole sensor, the smallest that is fast enough, or the fastest."""
    widest = max(mode.view for mode in modes)
    whole = [mode for mode in modes if mode.view >= _WHOLE_VIEW * widest]
    return min(whole, key=lambda m: (-min(m.fps, fps), m.size[0] < width, m.size[0], -m.bit_depth))


def field_of_view(properties: Mapping[str, Any], shape: float) -> float | None:
    """The degrees across a picture of this width over height. A narrower one loses its sides."""
    module = _MODULES.get(str(properties.get("Model")).removesuffix("_noir"))
    if module is None:
        return None
    fov, whole = module
    return 2 * math.degrees(math.atan(math.tan(math.radians(fov / 2)) * min(shape / whole, 1)))
