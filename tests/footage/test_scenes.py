"""Floors on whole real scenes, by the scorers in $EDGEGAIT_CHECKS. Run with -s to see them."""

import importlib
import os

import pytest

TROUBLES = """plain plain_yard wind_shake slow_exposure night_grey there_at_start shadow_apart
sliding_door night_rain flicker_fast couple wide_pixels distant_walker three_silhouettes"""


@pytest.fixture
def scorer(data, monkeypatch):
    if not os.environ.get("EDGEGAIT_CHECKS"):
        pytest.skip("EDGEGAIT_CHECKS is not set")
    monkeypatch.syspath_prepend(os.environ["EDGEGAIT_CHECKS"])
    return importlib.import_module


def test_people_are_counted_once_and_answered_rightly(data, scorer):
    scenes = scorer("scenes")
    tallies = {
        scene.name: scenes.score(scene, scenes.run_edgegait(scene))
        for scene in scenes.shared_scenes(data)
    }
    tallies["all"] = sum(tallies.values(), scenes.Counter())
    for name, tally in tallies.items():
        print(scenes.line(name, tally))
        assert tally["extra"] <= tally["due"]
    figures = scenes.figures(tallies["all"])
    assert figures["count F1"] >= 0.88
    assert figures["answered"] >= 0.75
    assert figures["right"] >= 0.78


@pytest.mark.parametrize("name", TROUBLES.split())
def test_what_troubles_people_counters(scorer, name):
    assert scorer("troubles").check(name)
