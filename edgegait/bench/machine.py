"""What a result depends on: the CPU, its state, and the software."""

import os
import platform
import shutil
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import cv2

from edgegait import diagnosis
from edgegait._native import kernels

# The bits of the Pi firmware's report. Each stands again 16 places up, for "since boot".
_THROTTLING = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")


def describe() -> dict[str, Any]:
    versions = {"python": platform.python_version(), "opencv": cv2.__version__}
    for name in ("edgegait", "numpy", "scipy", "xgboost", "xgboost-cpu", "tl2cgen"):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return {
        "cpu": diagnosis.cpu_name(),
        "architecture": platform.machine(),
        "cores": os.cpu_count(),
        "kernels": kernels.LEVEL,
        "governor": _read("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") or None,
        "system": platform.platform(),
        "versions": versions,
    }


def condition() -> dict[str, Any]:
    """Load, heat and throttling just now; None where the machine does not say."""
    millidegrees = _read("sys/class/thermal/thermal_zone0/temp")
    return {
        "load": round(os.getloadavg()[0], 2),
        "celsius": round(int(millidegrees) / 1000, 1) if millidegrees else None,
        "throttling": _throttling(),
    }


def _read(path: str) -> str:
    return diagnosis.read_fact(diagnosis.ROOT / path)


def _throttling() -> list[str] | None:
    report = _read("sys/devices/platform/soc/soc:firmware/get_throttled")
    if not report and shutil.which("vcgencmd"):
        asked = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True)
        report = asked.stdout.partition("throttled=")[2]
    if not report:
        return None
    bits = int(report, 16)
    return [
        name if bits >> bit & 1 else f"{name} since boot"
        for bit, name in enumerate(_THROTTLING)
        if bits >> bit & 0x10001
    ]
