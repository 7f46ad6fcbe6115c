"""What is wrong with an installation, and how to fix it."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from edgegait.errors import EdgegaitError

ROOT = Path("/")
PROBE_SECONDS = 30
_REINSTALL = "reinstall edgegait in a fresh virtual environment"
_EXTRAS = {"mqtt": "paho", "web": "aiohttp", "train": "xgboost", "cross": "ziglang"}


class Finding(NamedTuple):
    """A `note` is something absent that only some users need."""

    check: str
    status: Literal["ok", "note", "problem"]
    detail: str
    fix: str | None = None


def diagnose(model: Path | None = None) -> Iterator[Finding]:
    yield _system()
    yield _kernels()
    yield _model(model)
    for library in ("numpy", "cv2", "av"):
        yield _library(library)
    yield _video()
    yield _pi_camera()
    yield from _usb_cameras()
    yield _extras()


def read_fact(path: Path) -> str:
    """A small file of /proc or /sys, or "" where this system has none."""
    try:
        return path.read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def _board() -> str:
    return read_fact(ROOT / "proc/device-tree/model")


def _probe(code: str) -> tuple[bool, str]:
    """Run `code` in a process of its own, since a broken library may crash or hang.

    Returns whether it worked, and the last line of its output or of its error.
    """
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", code],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PROBE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {PROBE_SECONDS} s"
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines()
    return not done.returncode, lines[-1] if lines else f"exit status {done.returncode}"


def cpu_name() -> str:
    """The board's name if it has one, else the CPU's."""
    named = re.search(r"^model name\s*: (.+)", read_fact(ROOT / "proc/cpuinfo"), re.MULTILINE)
    return _board() or (named[1] if named else "unnamed CPU")


def _system() -> Finding:
    detail = (
        f"{cpu_name()}, {platform.machine()}, "
        f"{os.cpu_count()} cores; Python {platform.python_version()}; "
        f"edgegait {version('edgegait')}"
    )
    if sys.maxsize < 2**32:
        return Finding("system", "problem", detail, "install a 64-bit operating system")
    return Finding("system", "ok", detail)


def _kernels() -> Finding:
    forced = os.environ.get("EDGEGAIT_KERNELS")
    unforce = "unset EDGEGAIT_KERNELS"
    try:
        from edgegait._native import kernels

        kernels.table()
    except (ImportError, EdgegaitError) as error:
        return Finding("kernels", "problem", str(error), unforce if forced else _REINSTALL)
    detail = f"{kernels.LEVEL} (this CPU runs {', '.join(kernels.available_levels())})"
    if forced:
        return Finding("kernels", "note", f"{detail}, forced", f"{unforce} to use the fastest")
    return Finding("kernels", "ok", detail)


def _model(path: Path | None) -> Finding:
    try:
        import numpy as np

        from edgegait.model import Model

        model = Model.load(path)
        model.predict(np.full((128, 88), 0.5, np.float32))
    except (ImportError, EdgegaitError) as error:
        fix = "compile it for this machine, or leave out --model" if path else _REINSTALL
        return Finding("model", "problem", str(error), fix)
    angles = len(model.manifest.angles)
    return Finding("model", "ok", f"{path or 'default'}: {angles} angles, loads and predicts")


def _library(name: str) -> Finding:
    works, line = _probe(f"import {name}; print({name}.__version__)")
    return Finding(name, "ok", line) if works else Finding(name, "problem", line, _REINSTALL)


def _video() -> Finding:
    works, line = _probe(f"from {__name__} import replay_a_clip; print(replay_a_clip())")
    return Finding("video", "ok", line) if works else Finding("video", "problem", line, _REINSTALL)


def replay_a_clip() -> str:
    """Write a few frames as `--annotate` does, and read them as `run` does."""
    import numpy as np

    from edgegait.frame import Frame
    from edgegait.outputs.annotate import AnnotatedVideo
    from edgegait.runner import Runner
    from edgegait.sources import Replay, Source, open_source

    levels = [60, 120, 180]
    frames = [Frame.from_i420(np.full((96, 96), level, np.uint8), level / 1500) for level in levels]
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        Runner(Source(Replay(frames)), [AnnotatedVideo(clip)]).run()
        decoded = [float(np.median(frame.pixels)) for frame in open_source(clip)]
    if len(decoded) != len(levels) or not np.allclose(decoded, levels, atol=4):
        raise EdgegaitError("frames that were encoded did not come back")
    return "H.264 is encoded and decoded"


def _pi_camera() -> Finding:
    if find_spec("picamera2") is None:
        if (ROOT / "usr/lib/python3/dist-packages/picamera2").is_dir():
            return Finding(
                "picamera",
                "problem",
                "apt's picamera2 is hidden from this Python",
                "make the environment with: /usr/bin/python3 -m venv --system-site-packages DIR",
            )
        on_pi = _board().startswith("Raspberry Pi")
        fix = "sudo apt install python3-picamera2" if on_pi else None
        return Finding("picamera", "note", "picamera2 is not installed", fix)

    works, line = _probe(
        "import json, picamera2\n"
        "print(json.dumps([each['Model'] for each in picamera2.Picamera2.global_camera_info()]))"
    )
    if works and (models := json.loads(line)):
        return Finding("picamera", "ok", ", ".join(models))
    if works:
        fix = "power off, reseat the ribbon at both ends, and be in the video group"
        return Finding("picamera", "note", "no camera found", fix)
    if re.search("dtype size changed|multiarray|_ARRAY_API", line):
        bookworm = sys.version_info < (3, 12)
        pins = '"numpy==1.24.*" "opencv-python-headless<4.12"' if bookworm else '"numpy==2.2.*"'
        return Finding(
            "picamera",
            "problem",
            f"apt's picamera2 was built for another NumPy than {version('numpy')}",
            f"{sys.executable} -m pip install {pins}",
        )
    fix = "pip uninstall picamera2, then: sudo apt install --reinstall python3-picamera2"
    return Finding("picamera", "problem", line, fix)


def _usb_cameras() -> list[Finding]:
    findings = []
    for node in sorted((ROOT / "sys/class/video4linux").glob("video*")):
        # A camera's later nodes carry metadata, and a Pi has a dozen nodes that are no camera.
        if read_fact(node / "index") != "0" or "/usb" not in str(node.resolve()):
            continue
        name = f"{read_fact(node / 'name')} at /dev/{node.name}"
        if os.access(ROOT / "dev" / node.name, os.R_OK | os.W_OK):
            command = f"edgegait run {node.name.removeprefix('video')}"
            findings.append(Finding("usb camera", "ok", f"{name}: {command}"))
        else:
            fix = "sudo usermod -aG video $USER, then log in again"
            findings.append(Finding("usb camera", "problem", f"{name} cannot be opened", fix))
    return findings or [Finding("usb camera", "note", "none found")]


def _extras() -> Finding:
    missing = [extra for extra, module in _EXTRAS.items() if find_spec(module) is None]
    if not missing:
        return Finding("extras", "ok", ", ".join(_EXTRAS))
    fix = f'for one that you need, in the checkout: pip install ".[{missing[0]}]"'
    return Finding("extras", "note", f"not installed: {', '.join(missing)}", fix)
