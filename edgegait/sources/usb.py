"""USB cameras."""

import os
import sys
import threading
import time

import cv2
import numpy as np

from edgegait.errors import SourceError
from edgegait.frame import Frame
from edgegait.sources.live import LiveReader, Refused
from edgegait.sources.reader import Frames

DEFAULT_SIZE = (640, 480)


class UsbCamera(LiveReader):
    adjustable = True

    def __init__(self, name: str, fps: float | None, size: tuple[int, int] | None) -> None:
        self._device = int(name) if name.isdecimal() else name
        self._path = f"/dev/video{name}" if name.isdecimal() else name
        self._size = size or DEFAULT_SIZE
        self.label = f"USB camera {name}"
        self.fps = fps

    def capture(self, stop: threading.Event) -> Frames:
        backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
        camera = cv2.VideoCapture(self._device, backend)
        try:
            if not camera.isOpened():
                raise Refused(self._why_not())
            self._configure(camera)
            while camera.grab():
                arrival, wall_time = time.monotonic(), time.time()
                decoded, pixels = camera.retrieve()
                if not decoded:
                    self.skipped += 1
                    if stop.is_set():
                        return
                    continue
                if len(pixels) == 1:  # OpenCV 4.11 leaves a camera's own BGR24 as one row
                    pixels = pixels.reshape(int(camera.get(cv2.CAP_PROP_FRAME_HEIGHT)), -1, 3)
                # The driver's stamp is steadier than the time of arrival, where it gives one.
                stamp = camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
                seconds = stamp if stamp > 0 else arrival
                yield Frame(np.asarray(pixels), seconds, wall_time=wall_time)
            raise SourceError("it gives no frames: it is unplugged, or another program has it")
        finally:
            camera.release()

    def _configure(self, camera: cv2.VideoCapture) -> None:
        width, height = self._size
        if width * height > DEFAULT_SIZE[0] * DEFAULT_SIZE[1]:
            # USB 2 cannot carry larger frames uncompressed at video rate.
            camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        if self.fps:
            camera.set(cv2.CAP_PROP_FPS, self.fps)

    def _why_not(self) -> str:
        if not os.path.exists(self._path):
            return f"there is no {self._path}; edgegait doctor lists the cameras"
        if not os.access(self._path, os.R_OK | os.W_OK):
            return f"no permission to use {self._path}; add this user to the video group"
        return f"{self._path} is busy, or is not a camera"
