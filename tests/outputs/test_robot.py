import os
import subprocess
import sys
import wave

import pytest
from clips import write_video
from peers import ROOT, program

from edgegait.simulation import Person, Scene, Walker


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """The real espeak-ng, speaking into this file in place of a loudspeaker."""
    sound, wrapper = tmp_path / "speech.wav", tmp_path / "espeak-ng"
    wrapper.write_text(f'#!/bin/sh\nexec {program("espeak-ng", "espeak-ng")} -w "{sound}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return sound


def test_the_robot_greets_the_one_who_walks_up_and_not_the_one_who_passes(recording, tmp_path):
    walkers = [
        Walker.along(Person.random(1), (-2, 2.6), (2, 2.6), start=0.5),
        Walker.along(Person.random(2), (0, 5), (0, 2), 1.5, start=4),
    ]
    pictures = (frame.pixels for frame in Scene(walkers, size=(320, 240)).frames(10))
    command = [sys.executable, ROOT / "examples/robot.py"]
    clip = write_video(tmp_path / "walk.mp4", pictures, rate=10)
    (greeting,) = subprocess.check_output([*command, clip], text=True).splitlines()
    assert greeting.startswith("Hello")
    with wave.open(str(recording)) as sound:
        assert sound.getnframes() > sound.getframerate() / 2
