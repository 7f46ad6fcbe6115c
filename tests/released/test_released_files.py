"""What users stored with a release opens whole. Never regenerate these files: add a folder.

0.1.0/ was written by that release, from simulated people:

    people/            simulate --people 4 --views 0,90
    small.model        fitting.fit on them, with 1 coefficient and 12 trees an angle
    small-x86_64.so    compile small.model --target x86_64
    collected/         collect, on two videos from simulate
    predictions.jsonl  predict collected --model small-x86_64.so
    benchmark.json     bench --size 320x240 --frames 20 --only loop
    settings.toml      typed, with every key that it read
"""

import json
import platform
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from edgegait import Config
from edgegait.model.boosters import TrainedModel
from edgegait.training.datasets import load


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "stored"))


@pytest.mark.parametrize("model", ["small.model", "small-x86_64.so"])
def test_a_model_gives_the_answers_that_it_gave(edgegait, model):
    if model.endswith(".so") and platform.machine() != "x86_64":
        pytest.skip("compiled for another CPU")
    status, out, err = edgegait("predict", "collected", "--model", model)
    assert status == 0, err
    expected = Path("predictions.jsonl").read_text().splitlines()
    assert list(map(json.loads, out.splitlines())) == [
        pytest.approx(json.loads(line), abs=1e-5) for line in expected
    ]


def test_a_model_still_knows_its_people_and_adapting_drops_their_names(edgegait):
    status, _, err = edgegait("evaluate", "people", "--model", "small.model")
    assert status == 1
    assert "trained on all 4" in err
    status, _, err = edgegait("train", "collected", "--base", "small.model", "-o", "new.model")
    assert status == 0, err
    assert len(TrainedModel.load("small.model").manifest.people) == 4
    assert TrainedModel.load("new.model").manifest.people == ()


def test_collected_walks():
    samples = load("collected").samples
    assert samples.person.tolist() == ["ann-marie", "v2"]
    assert samples.female.tolist() == [True, False]
    assert (samples.view.tolist(), samples.view_known.tolist()) == ([75, 270], [False, True])
    assert samples.condition.tolist() == ["", "bag"]
    pictures = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in samples.source]
    np.testing.assert_allclose(samples.energies() * 255, pictures, atol=1e-4)


def test_settings():
    assert Config.load("settings.toml") == Config(
        watch=[(0, 200, 640, 280)],
        ignore=[(500, 0, 140, 90)],
        view=90,
        rotate=180,
        median=5,
        energy_threshold=0.1,
        reduce=2,
    )


def test_a_saved_benchmark(edgegait):
    status, out, err = edgegait("bench", "--compare", "benchmark.json", "benchmark.json")
    assert status == 0, err
    for loop in json.loads(Path("benchmark.json").read_text())["loops"]:
        assert str(loop["cpu_ms"]) in out
