import json
import os
import subprocess
import sys

import pytest

from edgegait import diagnosis
from edgegait._native import kernels


def doctor(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-m", "edgegait", "doctor", *arguments],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )
    assert not done.stderr
    return done.returncode, {row["check"]: row for row in map(json.loads, done.stdout.splitlines())}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Writes files under the root that the checks read."""
    monkeypatch.setattr(diagnosis, "ROOT", tmp_path)

    def write(name, text=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


def test_a_sound_installation_passes():
    status, findings = doctor()
    assert status == 0
    assert findings["kernels"]["detail"].startswith(kernels.LEVEL)
    assert {findings[check]["status"] for check in ("system", "model", "cv2", "video")} == {"ok"}


def test_every_problem_comes_with_a_fix(tmp_path):
    (tmp_path / "picamera2.py").write_text(
        'raise ValueError("numpy.dtype size changed, may indicate binary incompatibility")'
    )
    (tmp_path / "av.py").write_text("import os; os._exit(3)")
    status, findings = doctor(
        "--model",
        tmp_path / "absent.so",
        EDGEGAIT_KERNELS="mmx",
        PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]),
    )
    fixes = {check: row["fix"] for check, row in findings.items() if row["status"] == "problem"}
    assert status == 1
    assert {"kernels", "model", "av", "video", "picamera"} <= fixes.keys()
    assert all(fixes.values())
    assert "unset EDGEGAIT_KERNELS" in fixes["kernels"]
    assert "numpy==" in fixes["picamera"]


@pytest.mark.parametrize(("cameras", "status"), [([{"Model": "imx708"}], "ok"), ([], "note")])
def test_pi_cameras_are_listed(tmp_path, monkeypatch, cameras, status):
    module = f"class Picamera2:\n    global_camera_info = lambda: {cameras}"
    (tmp_path / "picamera2.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    finding = diagnosis._pi_camera()
    assert finding.status == status
    assert finding.detail == ("imx708" if cameras else "no camera found")


def test_a_pi_without_picamera2_is_told_how_to_get_it(machine, monkeypatch):
    monkeypatch.setattr(diagnosis, "find_spec", lambda name: None)
    machine("proc/device-tree/model", "Raspberry Pi 4 Model B Rev 1.4\0")
    assert diagnosis._system().detail.startswith("Raspberry Pi 4 Model B Rev 1.4,")
    assert "apt install python3-picamera2" in diagnosis._pi_camera().fix
    machine("usr/lib/python3/dist-packages/picamera2/__init__.py")
    assert "--system-site-packages" in diagnosis._pi_camera().fix


def test_only_the_capture_nodes_of_usb_cameras_are_listed(machine):
    nodes = machine("sys/class/video4linux/uevent").parent
    for number, bus, index in [(0, "usb1", 0), (1, "usb1", 1), (2, "usb2", 0), (10, "codec", 0)]:
        machine(f"sys/devices/{bus}/video{number}/index", f"{index}\n")
        name = machine(f"sys/devices/{bus}/video{number}/name", "Webcam\n")
        (nodes / f"video{number}").symlink_to(name.parent)
    machine("dev/video0")
    usable, locked = diagnosis._usb_cameras()
    assert usable.detail == "Webcam at /dev/video0: edgegait run 0"
    assert locked.status == "problem"
    assert "video" in locked.fix
