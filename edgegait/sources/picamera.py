"""Raspberry Pi cameras, through picamera2."""

import logging
import os
import threading
import time
import weakref
from collections import deque
from contextlib import ExitStack, suppress
from types import ModuleType
from typing import Any

import numpy as np

from edgegait.errors import MissingExtraError, SourceError
from edgegait.frame import Pixels
from edgegait.sources.exposure import ExposureLock
from edgegait.sources.live import LiveReader, Refused
from edgegait.sources.mains import flicker_period
from edgegait.sources.reader import POLL_SECONDS, STALL_SECONDS, Frames
from edgegait.sources.sensor_modes import field_of_view, full_view_mode, sensor_modes
from edgegait.sources.tuning import use_steady_tunings
from edgegait.visits.lens import LensFrame

logger = logging.getLogger(__name__)

DEFAULT_FPS = 30.0
DEFAULT_WIDTH = 640
BUFFERS = 6
MAX_LENT = 3  # the camera stops if it is left with no buffer

# Short exposures while settling, and focus fixed at about 3 m: hunting moves the whole picture.
_CONTROLS = {"AeExposureMode": 1, "AfMode": 0, "LensPosition": 0.33}
_MANUAL_FLICKER = 1


def import_picamera2() -> ModuleType:
    """picamera2, or one line that says how to get it."""
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")
    try:
        import picamera2
    except ImportError as error:
        raise MissingExtraError(
            f"picamera2 cannot be imported ({error}): run sudo apt install python3-picamera2, "
            "and use a virtual environment made with --system-site-packages"
        ) from None
    except ValueError:
        raise MissingExtraError(
            'picamera2 was built for another NumPy: run pip install ".[pi]" in the edgegait '
            "checkout"
        ) from None
    module: ModuleType = picamera2
    return module


class PiCamera(LiveReader):
    adjustable = True

    def __init__(self, number: int, fps: float | None, size: tuple[int, int] | None) -> None:
        self._flicker_period = flicker_period()
        use_steady_tunings()
        self._picamera2 = import_picamera2()
        self._number, self._size, self._rate = number, size, fps or DEFAULT_FPS
        self.label = f"picamera:{number}" if number else "picamera"
        self.fps = self._rate

    def capture(self, stop: threading.Event) -> Frames:
        camera = self._open()
        buffers = _Buffers(self._picamera2)
        try:
            try:
                width, height = self._configure(camera)
                fov = field_of_view(camera.camera_properties, width / height)
                camera.start()
            except (RuntimeError, OSError) as error:
                raise Refused(str(error)) from None
            exposure = ExposureLock(camera.camera_controls, self._flicker_period)
            previous = None
            while request := _next_request(camera, stop):
                metadata = request.get_metadata()
                seconds = metadata["SensorTimestamp"] / 1e9
                if previous is not None:
                    period = metadata.get("FrameDuration", 1e6 / self._rate) / 1e6
                    self.skipped += max(0, round((seconds - previous) / period) - 1)
                previous = seconds
                age = time.monotonic() - seconds
                wall_time = time.time() - (age if 0 <= age < STALL_SECONDS else 0)
                frame = LensFrame.from_i420(
                    buffers.lend(request), seconds, width, wall_time=wall_time
                )
                frame.fov = fov
                if controls := exposure.update(seconds, frame.pixels, metadata):
                    camera.set_controls(controls)
                yield frame
                buffers.collect()
        except RuntimeError as error:
            raise SourceError(str(error)) from None
        finally:
            with suppress(RuntimeError, BufferError), ExitStack() as whatever_fails:
                whatever_fails.callback(camera.close)
                whatever_fails.callback(buffers.collect)
                # A capture that is still queued would block close() for ever.
                camera.cancel_all_and_flush()

    def _open(self) -> Any:
        if self._number >= len(self._picamera2.Picamera2.global_camera_info()):
            raise Refused("no such camera: check its cable, then run edgegait doctor")
        try:
            return self._picamera2.Picamera2(self._number)
        except (RuntimeError, IndexError) as error:
            raise Refused(f"is another program using it? ({error.__cause__ or error})") from None

    def _configure(self, camera: Any) -> tuple[int, int]:
        width, height = self._size or (DEFAULT_WIDTH, DEFAULT_WIDTH * 3 // 4)
        sensor = {}
        if modes := list(sensor_modes(camera)):
            mode = full_view_mode(modes, self._rate, width)
            sensor = {"output_size": mode.size, "bit_depth": mode.bit_depth}
            if int(mode.fps + 0.5) < int(self._rate):
                logger.warning(
                    "%s shows its whole view at up to %d frames a second: taking that",
                    self.label,
                    mode.fps,
                )
                self.fps = self._rate = float(int(mode.fps))
            if self._size is None:
                # Another shape than the sensor's would be cropped.
                height = 2 * round(width * mode.size[1] / mode.size[0] / 2)
        controls = _CONTROLS | {
            "FrameDurationLimits": (round(1e6 / self._rate),) * 2,
            "AeFlickerMode": _MANUAL_FLICKER,
            "AeFlickerPeriod": self._flicker_period,
        }
        configuration = camera.create_video_configuration(
            main={"size": (width, height), "format": "YUV420"},
            raw=None,
            sensor=sensor,
            buffer_count=BUFFERS,
        )
        configuration["controls"] |= {
            name: value for name, value in controls.items() if name in camera.camera_controls
        }
        camera.configure(configuration)
        granted = camera.camera_configuration()["main"]
        if granted["format"] != "YUV420":
            raise Refused(f"it gives {granted['format']}, not YUV420; give a USB camera's number")
        return int(granted["size"][0]), int(granted["size"][1])


def _next_request(camera: Any, stop: threading.Event) -> Any:
    """The next capture, or None once stopped. With a loose cable picamera2 just waits."""
    job = camera.capture_request(wait=False)
    deadline = time.monotonic() + STALL_SECONDS
    while not stop.is_set():
        with suppress(TimeoutError):
            return camera.wait(job, timeout=POLL_SECONDS)
        if time.monotonic() > deadline:
            raise SourceError("no frames are arriving: check the camera's cable")
    return None


class _Buffers:
    """Lends the camera's own memory to frames, and takes it back when the last view is gone."""

    def __init__(self, picamera2: ModuleType) -> None:
        self._map = picamera2.MappedArray
        self._returned: deque[tuple[Any, Any]] = deque()
        self._lent = 0

    def lend(self, request: Any) -> Pixels:
        self.collect()
        mapped = self._map(request, "main", write=False).__enter__()
        self._lent += 1
        if self._lent > MAX_LENT:
            self._returned.append((request, mapped))
            return np.array(mapped.array)
        # An array over a memoryview is the base of all its views, so it dies with the last.
        pixels = np.asarray(memoryview(mapped.array))
        weakref.finalize(pixels, self._returned.append, (request, mapped))
        return pixels

    def collect(self) -> None:
        while self._returned:
            request, mapped = self._returned.popleft()
            mapped.__exit__(None, None, None)
            request.release()
            self._lent -= 1
