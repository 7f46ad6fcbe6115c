import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real footage."""
    if not os.environ.get("EDGEGAIT_DATA"):
        pytest.skip("EDGEGAIT_DATA is not set")
    return Path(os.environ["EDGEGAIT_DATA"])


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def edgegait(capfd):
    """Run a command in this process; returns its status, output and messages."""
    from edgegait.cli.main import main

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def spawn():
    """Start a command in a process of its own."""
    processes = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", "edgegait", *map(str, arguments)]
        processes.append(subprocess.Popen(command, **options))
        return processes[-1]

    # A command that never answers fails its test instead of hanging the suite.
    giving_up = threading.Timer(120, lambda: [process.kill() for process in processes])
    giving_up.start()
    yield start
    giving_up.cancel()
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def walk_scene():
    from edgegait.simulation import crossing

    return crossing(size=(320, 240), tall=110, seed=1)


@pytest.fixture(scope="session")
def walk(walk_scene, tmp_path_factory):
    """A video of one simulated walker. Do not change it."""
    from clips import write_video

    pictures = (frame.pixels for frame in walk_scene.frames(25))
    return write_video(tmp_path_factory.mktemp("clips") / "walk.mp4", pictures)


@pytest.fixture
def mosquitto(tmp_path):
    """A broker that the test starts."""
    from peers import Mosquitto

    broker = Mosquitto(tmp_path)
    yield broker
    broker.close()
