import os
import runpy
import subprocess
import sys
import wave

import cv2
import pytest
from peers import ROOT, event, program

from edgegait.simulation import crossing

SCRIPT = ROOT / "examples/robot.py"
EXAMPLE = runpy.run_path(str(SCRIPT))
GREETINGS = EXAMPLE["GREETINGS"]


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """The real espeak-ng, speaking into this file in place of a loudspeaker."""
    sound, wrapper = tmp_path / "speech.wav", tmp_path / "espeak-ng"
    wrapper.write_text(f'#!/bin/sh\nexec {program("espeak-ng", "espeak-ng")} -w "{sound}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return sound


def test_each_person_is_greeted_once_and_neutrally_on_unknown(recording, capsys):
    robot = EXAMPLE["Robot"]()

    def says(seconds, *events):
        robot.notice([each._replace(time=seconds) for each in events], seconds)
        robot.finish()
        return capsys.readouterr().out.strip()

    assert not says(0, event("new", 1), event("new", 2), event("new", 3))
    assert says(1, event("update", 1, "female")) == GREETINGS["female"]
    unsure = event("update", 2)._replace(p_female=0.6, reason="unsure")
    assert not says(2, event("update", 1, "male"), unsure, event("end", 3, "male"))
    assert says(3) == GREETINGS["unknown"]
    assert not says(9, event("update", 2, "male"))


def test_the_robot_speaks_to_a_walker(recording, tmp_path):
    clip = tmp_path / "walk.avi"
    writer = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 240))
    for frame in crossing(size=(320, 240)).frames(25):
        writer.write(frame.pixels)
    writer.release()
    done = subprocess.run([sys.executable, SCRIPT, clip], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.strip() in GREETINGS.values()
    with wave.open(str(recording)) as sound:
        assert sound.getnframes() > sound.getframerate() / 2
