"""libcamera's tunings for the Pi, without their adaptive contrast.

That refits the tone curve to every frame, so a passer-by changes the whole picture however exposure
is locked, and no control turns it off. picamera2's `tuning` argument would give one sensor's file
to every camera of the process, and is ignored once cameras have been listed. libcamera's search
path has neither fault.
"""

import json
import logging
import os
from pathlib import Path

from edgegait.files import atomic_path, cache_home

logger = logging.getLogger(__name__)

SEARCH_PATH = "LIBCAMERA_IPA_CONFIG_PATH"
# Of two files with one name, the later is used.
STOCK_FOLDERS = (
    Path("/usr/share/libcamera/ipa"),
    Path("/usr/local/share/libcamera/ipa"),
    Path("/etc/libcamera/ipa"),
)


def use_steady_tunings() -> None:
    """Call it before libcamera starts. Folders that the user put on the search path come first."""
    stock = {
        path.relative_to(folder): path
        for folder in STOCK_FOLDERS
        for path in folder.glob("rpi/*/*.json")
    }
    if not stock:
        return
    home = cache_home() / "tunings"
    try:
        for name, path in stock.items():
            _copy_steadied(path, home / name)
    except (OSError, ValueError) as error:
        logger.warning("the camera's adaptive contrast may stay on: %s", error)
    folders = [*os.environ.get(SEARCH_PATH, "").split(":"), str(home)]
    os.environ[SEARCH_PATH] = ":".join(dict.fromkeys(filter(None, folders)))


def _copy_steadied(stock: Path, copy: Path) -> None:
    stamp = stock.stat().st_mtime_ns
    if copy.exists() and copy.stat().st_mtime_ns == stamp:
        return
    tuning = json.loads(stock.read_bytes())
    for algorithm in tuning.get("algorithms", [tuning]):
        if "rpi.contrast" in algorithm:
            algorithm["rpi.contrast"]["ce_enable"] = 0
    copy.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(copy) as partial:
        partial.write_text(json.dumps(tuning, indent=1))
        os.utime(partial, ns=(stamp, stamp))
