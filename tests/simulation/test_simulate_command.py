import json

import numpy as np
import pytest
from click.testing import CliRunner

from edgegait import open_source
from edgegait.cli.simulate import command
from edgegait.errors import InputError
from edgegait.simulation.dataset import Plan, write_dataset
from edgegait.training.datasets import load


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def simulate(arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False, standalone_mode=False)
    return json.loads(result.stdout)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_every_layout_loads_as_the_same_walks():
    loaded = []
    for name, options in enumerate(
        ("", "--silhouettes", "--layout ou-mvlp", "--layout OU-MVLP --silhouettes")
    ):
        told = simulate(f"{name} --people 4 --views 0,90,270 --repeats 2 {options}")
        assert told == {"path": str(name), "people": 4, "walks": 24}
        samples = load(str(name)).samples
        assert samples.headcount() == (2, 2)
        assert sorted(set(samples.view)) == [0, 90, 270]
        loaded.append(samples[samples.female & (samples.view == 90)].energies().mean(0))
    assert np.ptp(loaded, axis=0).max() <= 1 / 255


def test_both_sides_of_the_ou_mvlp_split_hold_both_genders(tmp_path):
    simulate("set --people 9 --views 90 --layout ou-mvlp")
    assert (tmp_path / "here/set/GEI/090-01/00009.png").exists()
    assert (tmp_path / "here/set/ID_list.csv").read_text().endswith("7,8\n,9\n")
    assert [side.headcount() for side in load("set").sides()] == [(2, 2), (3, 2)]


def test_processes_write_the_same_files(tmp_path, monkeypatch):
    monkeypatch.setattr("edgegait.simulation.dataset._WALKS_WORTH_A_PROCESS", 1)
    for jobs in (1, 2):
        write_dataset(tmp_path / str(jobs), Plan(people=6, views=[0, 90]), jobs=jobs)
    assert files(tmp_path / "1") == files(tmp_path / "2")


def test_an_interrupted_run_leaves_nothing(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_dataset("set", Plan(people=3, views=[0]), progress=interrupt)
    assert list((tmp_path / "here").iterdir()) == []


def test_a_folder_with_files_is_left_alone(tmp_path):
    simulate("set --people 1 --views 0")
    before = files(tmp_path / "here")
    with pytest.raises(InputError, match="not an empty folder"):
        simulate("set --people 2")
    assert files(tmp_path / "here") == before


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", ""), ("a.MKV", "--view 45 --camera-height 3"), ("a.avi", "--people 3")],
)
def test_a_video_has_the_asked_size_and_length(name, options):
    assert simulate(f"{name} --size 160x120 --fps 10 --seconds 2 {options}")["frames"] == 20
    frames = [(frame.width, frame.height, frame.seconds) for frame in open_source(name)]
    assert len(frames) == 20
    assert frames[-1][:2] == (160, 120)
    assert frames[-1][2] - frames[0][2] == pytest.approx(1.9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("set --camera-height 250", "0.3 to 8 metres"),
        ("set --camera-tilt nan", "tilt"),
        ("set --people 100000", "99,999"),
        ("set --views 90,90", "only once"),
        ("set --fps 30", "--fps is for a video"),
        ("walk.gif", "name a folder, or a video"),
        (".", "current folder"),
        ("a.mp4 --silhouettes", "is for a data set"),
        ("a.mp4 --size 321x240", "even"),
        ("a.mp4 --views 0,90", "one angle"),
        ("a.mp4 --seconds 0", "--seconds"),
        ("missing/a.mp4", "cannot write"),
    ],
)
def test_bad_requests_are_named_and_write_nothing(arguments, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        simulate(arguments)
    assert list((tmp_path / "here").iterdir()) == []
