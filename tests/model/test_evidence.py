"""How a track's answer follows its silhouettes, and how few cuts it takes."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from watching import watch

from edgegait import Config, Model, Pipeline, open_source
from edgegait._native import kernels
from edgegait.evidence import Evidence
from edgegait.people.cutter import Outline
from edgegait.simulation import crossing
from edgegait.visitor import Visitor

RUN = np.dtype([("y", "i2"), ("x0", "i2"), ("x1", "i2")])
WIDTHS = count()


def outline(whole=0.9, upper=0.9, rows=160):
    """Each has another width, so that none looks like the one before."""
    half = 10 + next(WIDTHS) * 7 % 20
    runs = np.array([(y, 48 - half, 48 + half) for y in range(rows)], RUN)
    return Outline(runs.tobytes(), (0, 0, 96, 192), 1.0, whole, upper, 160, None)


def evidence_of(body=(), upper=()):
    """With the default model's rules, and these margins in turn."""
    body, upper = iter(body), iter(upper)
    model = SimpleNamespace(
        manifest=Model.load().manifest,
        body_margin=lambda *_: next(body),
        upper_margin=lambda _: next(upper),
    )
    return Evidence(model, 0, kernels.table())


def cuts_until_settled(evidence):
    return next(
        cuts for cuts in count(1) if evidence.add_outline(outline(), None) and evidence.settled
    )


def test_a_clear_answer_settles_sooner_and_a_fresh_look_is_short():
    clear, doubtful = evidence_of([3] * 9), evidence_of([0.1, -0.1] * 20)
    assert cuts_until_settled(clear) <= 4 < cuts_until_settled(doubtful) <= 20
    assert (clear.estimate.gender, doubtful.estimate.reason) == ("female", "unsure")
    clear.look_again()
    assert not clear.settled
    assert cuts_until_settled(clear) == 1


def test_poor_outlines_and_other_shapes_are_not_scored():
    evidence = evidence_of([np.nan])
    assert not evidence.add_outline(outline(0.4, 0.4), None)
    assert not evidence.add_outline(outline(), None)
    assert evidence.estimate is None


@pytest.mark.parametrize("seen", [outline(0.4, rows=80), outline(0.8, rows=120)])
def test_someone_without_legs_is_judged_from_the_waist_up(seen):
    evidence = evidence_of(upper=[-3] * 3)
    assert all(evidence.add_outline(seen, None) for _ in range(3))
    assert (evidence.estimate.gender, evidence.cycles) == ("male", 0)


def test_an_answer_is_overturned_only_by_clear_evidence():
    said, turning = evidence_of([2.5] + [-0.9] * 9 + [-3] * 6), []
    for _ in range(16):
        said.add_outline(outline(), None)
        turning.append(said.estimate)
    assert (turning[0].gender, turning[-1].gender) == ("female", "male")
    assert all(one.p_female < 0.3 for one in turning if one.gender == "male")
    assert any(one.p_female < 0.38 and one.reason == "unsure" for one in turning)


@pytest.fixture
def cuts(monkeypatch):
    times, take = [], Visitor.take_cut
    monkeypatch.setattr(Visitor, "take_cut", lambda *given: times.append(given[2]) or take(*given))
    return times


def ends_of(pipeline, frames):
    events = [event for frame in frames for event in pipeline.process(frame)] + pipeline.flush()
    return [event for event in events if event.type == "end"]


@pytest.mark.parametrize("model", ["default", "open", "simulated"])
def test_a_lone_walker_gets_a_gait_for_few_cuts(walk_scene, model, cuts):
    (end,) = ends_of(Pipeline(model), walk_scene.frames(25))
    assert end.p_female is not None
    assert end.cycles >= 1
    assert len(cuts) <= 20


def test_the_cutter_can_make_the_gei_too(walk_scene):
    pictures = (frame.pixels for frame in walk_scene.frames(25))
    (walk,) = watch(pictures, config=Config(silhouettes="cutter"), keep_masks=False).walks
    assert (walk.masks, walk.cycles >= 1, len(walk.silhouettes) >= 10) == ("cutter", True, True)


def test_four_frames_a_second_give_an_answer():
    (end,) = ends_of(Pipeline(), crossing(size=(400, 240), tall=110, seed=1).frames(4))
    assert end.p_female is not None


def test_someone_who_does_not_walk_is_answered_unless_the_model_needs_a_gait(data):
    clip = data / "weizmann" / "denis_jump.avi"
    (answered,), (passed_over,) = (
        ends_of(Pipeline(model), open_source(clip)) for model in ("default", "simulated")
    )
    assert (answered.p_female is not None, answered.cycles) == (True, 0)
    assert (passed_over.p_female, passed_over.reason) == (None, "not_walking")


def test_a_faint_first_answer_waits_for_more_unless_no_more_will_come():
    evidence = evidence_of([0.85])
    evidence.add_outline(outline(), None)
    assert not evidence.has_answer
    evidence.close()
    assert evidence.estimate.gender == "female"


def test_an_outline_with_company_counts_for_less():
    evidence = evidence_of([2, -2])
    evidence.add_outline(outline(), None)
    evidence.add_outline(outline(), None, trust=0.3)
    assert evidence.estimate.p_female > 0.65
