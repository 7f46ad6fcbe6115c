"""Exposure and white balance that hold still, yet follow the day.

Automatic exposure answers every passer-by by changing the whole picture, which a background model
sees as motion. So it runs only to settle: at the start, after the light has changed, and now and
then for the light's colour.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from edgegait.frame import Pixels

SETTLE_SECONDS = 1.5
CHECK_SECONDS = 0.5
DRIFT_SECONDS = 4.0
REFRESH_SECONDS = 900.0
DRIFT_SHARE = 0.2
DRIFT_LEVELS = 8
CLEAN_GAIN = 8.0  # more drowns the silhouette in noise

_AUTOMATIC = {"AeEnable": True, "AwbEnable": True, "ExposureTime": 0, "AnalogueGain": 0}


class ExposureLock:
    """Decides, frame by frame, which controls to set.

    `limits` is picamera2's camera_controls, and `flicker_period` the lamps', in microseconds.
    """

    def __init__(self, limits: Mapping[str, Any], flicker_period: int) -> None:
        self._limits, self._flicker_period = limits, flicker_period
        self._locked = False
        self._since: float | None = None
        self._checked = self._steady = 0.0
        self._reference: float | None = None

    def update(self, seconds: float, luma: Pixels, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """The controls to set now; mostly none."""
        if self._since is None:
            self._since = seconds
        if not self._locked:
            if seconds - self._since < SETTLE_SECONDS:
                return {}
            controls = self._held(metadata)
        elif self._has_drifted(seconds, luma) or seconds - self._since > REFRESH_SECONDS:
            controls = _AUTOMATIC
        else:
            return {}
        self._locked = not self._locked
        self._since = self._checked = self._steady = seconds
        self._reference = None
        return {name: value for name, value in controls.items() if name in self._limits}

    def _held(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        controls: dict[str, Any] = {"AeEnable": False, "AwbEnable": False}
        exposure, gain = metadata.get("ExposureTime"), metadata.get("AnalogueGain")
        if exposure and gain and "AnalogueGain" in self._limits:
            light = exposure * gain * metadata.get("DigitalGain", 1.0)
            most_gain = min(CLEAN_GAIN, self._limits["AnalogueGain"][1])
            # Whole periods hide the flicker, and more of them than the gain needs blur the legs.
            period = self._flicker_period
            if whole := int(exposure / period + 0.02):  # a sensor rounds down to its lines
                exposure = period * min(whole, math.ceil(light / most_gain / period))
            controls |= {"ExposureTime": round(exposure), "AnalogueGain": light / exposure}
        return controls

    def _has_drifted(self, seconds: float, luma: Pixels) -> bool:
        if seconds - self._checked < CHECK_SECONDS:
            return False
        self._checked = seconds
        # The median ignores a person who fills less than half of the picture.
        brightness = float(np.median(luma[::16, ::16]))
        if self._reference is None:
            self._reference = brightness
        if abs(brightness - self._reference) <= max(DRIFT_LEVELS, DRIFT_SHARE * self._reference):
            self._steady = seconds
        return seconds - self._steady > DRIFT_SECONDS
