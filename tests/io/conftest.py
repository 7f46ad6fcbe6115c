import pytest
from clips import write_video

from edgegait.simulation import crossing


@pytest.fixture(scope="session")
def walk_scene():
    return crossing(size=(320, 240), tall=110, seed=1)


@pytest.fixture(scope="session")
def walk(walk_scene, tmp_path_factory):
    """A video of one simulated walker. Do not change it."""
    pictures = (frame.pixels for frame in walk_scene.frames(25))
    return write_video(tmp_path_factory.mktemp("clips") / "walk.mp4", pictures)
