"""Visits through the real pipeline."""

import json
from itertools import groupby, pairwise

import numpy as np
import pytest
import staged_visits
from watching import watch

from edgegait import Config, Pipeline
from edgegait.events import Event, Tally
from edgegait.simulation import crossing
from edgegait.visits.lens import LensFrame

FPS = 15
SHAPES = {"zones": {"left": (0, 0, 120, 0, 120, 160, 0, 160)}, "lines": {"mid": (120, 0, 120, 160)}}


@pytest.fixture(scope="module")
def outcomes():
    return [staged_visits.watch(seed) for seed in range(2000, 2016)]


def test_approaches_are_greeted_once_and_nobody_else_is(outcomes):
    assert [one.greetings for one in outcomes] == [
        one.kind in staged_visits.APPROACHES for one in outcomes
    ]


def test_distance_is_right_near_and_far(outcomes):
    assert np.median(staged_visits.distance_errors(outcomes)) < 0.1
    assert np.median(staged_visits.distance_errors(outcomes, 1, 3)) < 0.15


@pytest.fixture(scope="module")
def leftward():
    return [shot.picture for shot in crossing(size=(240, 160), tall=90).shots(FPS)]


def test_events_tell_of_motion_zones_and_the_whole_visit(leftward):
    new, *updates, end = events = watch(leftward, FPS, config=Config(**SHAPES)).events
    assert [key for key, _ in groupby(event.motion for event in events)] == [None, "passing"]
    assert [key for key, _ in groupby(event.zones for event in events)] == [(), ("left",)]
    assert all(later.time - earlier.time >= 0.2 for earlier, later in pairwise(updates))
    assert [e.duration for e in events] == pytest.approx(
        [e.time - new.time for e in events], abs=1e-3
    )
    told = json.loads(json.dumps(end.to_dict()))
    assert (told["crossings"], told["zones"], told["greet"]) == (["mid:in"], ["left"], False)
    assert told["dwell"]["left"] == pytest.approx(end.record.seconds / 2, rel=0.25)
    assert not {"crossings", "dwell", "record"} & new.to_dict().keys()


@pytest.mark.parametrize("reduce", [1, 2])
def test_shapes_and_the_view_stay_in_the_sources_terms(leftward, reduce):
    plain = watch(leftward, FPS, config=Config(**SHAPES, fov=40)).ends[0]
    turned = (np.rot90(picture).repeat(reduce, 0).repeat(reduce, 1) for picture in leftward)
    zone, line = np.multiply((0, 240, 0, 120, 160, 120, 160, 240), reduce), (0, 120, 160, 120)
    config = Config(
        rotate=90,
        reduce=reduce,
        fov=2 * np.degrees(np.arctan(np.tan(np.radians(20)) * 160 / 240)),
        zones={"left": zone.tolist()},
        lines={"mid": [reduce * value for value in line]},
    )
    end = watch(turned, FPS, config=config).ends[0]
    assert (end.record, end.distance) == (plain.record, plain.distance)


def test_a_cameras_own_view_is_used_unless_one_is_set(leftward):
    def distance(stated, config):
        pipeline = Pipeline(config=config)
        for index, picture in enumerate(leftward[: len(leftward) // 2]):
            frame = LensFrame(picture, index / FPS)
            frame.fov = stated
            pipeline.process(frame)
        return pipeline.tracks[0].distance

    assert distance(30, None) == distance(90, Config(fov=30))
    assert distance(30, None) == pytest.approx(2.15 * distance(None, None), rel=0.02)


@pytest.mark.parametrize("path", [90, 270])
def test_a_fixed_view_names_a_path_and_the_motion_gives_the_way(leftward, path):
    (left,) = watch(leftward, FPS, config=Config(view=path)).ends
    (right,) = watch((p[:, ::-1] for p in leftward), FPS, config=Config(view=path)).ends
    assert (left.view, right.view) == (90, 270)
    assert right.p_female == pytest.approx(left.p_female, abs=0.2)


def test_advice_names_only_what_was_measured():
    assert Tally(seconds=60, moving_seconds=2).advice() == "nobody seen in 60.0 s"
    assert "50% of the time" in Tally(seconds=60, moving_seconds=30).advice()
    assert "--reduce 8" in Tally(seconds=60, moving_seconds=30, reduce=8).advice()
    assert "--ignore" in Tally(seconds=60, is_masked=True).advice()
    tally = Tally(reduce=4)
    for reason in ("too_small", "too_small", "occluded"):
        tally.count(Event("end", 1, 0, 0, (0, 0, 1, 1), "unknown", None, None, 0, reason))
    assert tally.advice() == "3 people, 2 of them under 56 px after --reduce 4: reduce by less"
    unsure = Event("end", 1, 0, 0, (0, 0, 1, 1), "unknown", 0.5, 90, 1, "unsure")
    for start in ("4 people, 2 of them under", "5 people, 2 of them under", "None"):
        tally.count(unsure)
        assert str(tally.advice()).startswith(start)
