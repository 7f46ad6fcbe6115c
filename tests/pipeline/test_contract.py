import json
import logging
from itertools import pairwise

import cv2
import numpy as np
import pytest
from watching import overlap, watch

from edgegait import Config, Frame, Pipeline
from edgegait.errors import InputError
from edgegait.pacing import MOST_EASE, Pacing
from edgegait.people import cutter, lookout
from edgegait.simulation import crossing, crowd

FPS = 15


@pytest.fixture(scope="module")
def shots():
    return list(crossing(size=(240, 160), tall=90).shots(FPS))


@pytest.fixture(scope="module")
def pictures(shots):
    return [shot.picture for shot in shots]


@pytest.fixture(scope="module")
def watched(pictures):
    return watch(pictures, FPS)


def test_a_track_is_new_then_updates_then_ends(watched):
    new, *updates, end = watched.events
    assert (new.type, new.gender, new.p_female, new.reason) == ("new", "unknown", None, "too_brief")
    assert {update.type for update in updates} == {"update"}
    assert all(later.time - earlier.time >= 0.2 for earlier, later in pairwise(updates))
    assert [event.cycles for event in watched.events] == sorted(e.cycles for e in watched.events)
    assert (end.type, end.view) == ("end", pytest.approx(90, abs=20))
    assert end.cycles >= 1.5
    assert 0 <= end.p_female <= 1
    assert all((event.gender == "unknown") == bool(event.reason) for event in watched.events)


def test_an_event_is_json_with_the_documented_keys(watched):
    keys = "type track time frame box gender p_female view cycles reason"
    keys += " distance motion greet zones duration"
    assert list(json.loads(json.dumps(watched.events[-1].to_dict()))) == keys.split()


def test_tracks_and_mask_follow_the_walker(shots, watched):
    middle = len(shots) // 2
    cycle = zip(watched.tracks[middle:][:FPS], shots[middle:], strict=False)
    assert np.mean([overlap(track.box, shot.boxes[0]) for (track,), shot in cycle]) > 0.7
    assert np.mean(watched.masks[middle] != (shots[middle].mask > 0)) < 0.01
    assert watched.tracks[-1] == []


def test_i420_with_padded_rows_equals_i420_without(pictures):
    plain, padded = Pipeline(), Pipeline()
    for index, picture in enumerate(pictures):
        packed = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        roomy = np.full((240, 256), 7, np.uint8)
        roomy[:160, :240] = packed[:160]
        roomy[160:].reshape(160, 128)[:, :120] = packed[160:].reshape(160, 120)
        frame = Frame.from_i420(roomy, index / FPS, width=240)
        assert all(np.shares_memory(plane, roomy) for plane in (frame.pixels, *frame.chroma))
        assert padded.process(frame) == plain.process(Frame.from_i420(packed, index / FPS))
    plain.flush()
    assert plain.tally.scored == 1


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_reports_in_the_sources_pixels(pictures, watched, turns):
    middle = len(pictures) // 2
    turned = watch((np.rot90(p, turns) for p in pictures), FPS, config=Config(rotate=90 * turns))
    assert turned.ends[0].p_female == watched.ends[0].p_female
    assert np.array_equal(turned.masks[middle], np.rot90(watched.masks[middle], turns))
    box = cv2.boundingRect(turned.masks[middle].astype(np.uint8))
    assert overlap(turned.tracks[middle][0].box, box) > 0.6


def test_a_reduced_frame_reports_in_the_sources_pixels(pictures, watched):
    doubled = (picture.repeat(2, 0).repeat(2, 1) for picture in pictures)
    reduced = watch(doubled, FPS, config=Config(reduce=2))
    assert [e.box for e in reduced.events] == [tuple(2 * v for v in e.box) for e in watched.events]
    assert reduced.masks[0].shape == (320, 480)


def test_a_fixed_view_is_used(pictures):
    assert watch(pictures, FPS, config=Config(view=77)).ends[0].view == 77


@pytest.mark.parametrize(
    ("upset", "cause"),
    [
        (lambda picture, time: (picture[:100], time), "frame size"),
        (lambda picture, time: (picture[..., 0], time), "colour format"),
        (lambda picture, time: (picture, time - 1), "backwards"),
        (lambda picture, time: (picture, time + 9), "over 2 s"),
    ],
)
def test_an_upset_ends_the_tracks_and_ids_are_not_reused(pictures, caplog, upset, cause):
    pipeline, middle = Pipeline(), len(pictures) // 2
    for index in range(middle):
        pipeline.process(pictures[index], index / FPS)
    with caplog.at_level(logging.WARNING):
        (end,) = pipeline.process(*upset(pictures[middle], middle / FPS))
    assert (end.type, end.track) == ("end", 1)
    assert cause in caplog.text
    later = [e for i, p in enumerate(pictures) for e in pipeline.process(p, 100 + i / FPS)]
    assert {event.track for event in later} == {2}


@pytest.mark.parametrize("method", ["flush", "reset"])
def test_flush_and_reset_end_each_track_once(pictures, method):
    pipeline, events = Pipeline(), []
    for index, picture in enumerate(pictures):
        events += pipeline.process(picture, index / FPS)
        if index == len(pictures) // 2:
            ended = getattr(pipeline, method)()
            assert [event.type for event in ended] == ["end"]
            assert pipeline.tracks == pipeline.flush() == []
            events += ended
    events += pipeline.flush()
    assert [(e.type, e.track) for e in events if e.type != "update"] == [
        ("new", 1),
        ("end", 1),
        ("new", 2),
        ("end", 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.zeros((64, 64), np.float32), 0), "uint8, not float32"),
        ((np.zeros((64, 64, 4), np.uint8), 0), r"\(64, 64, 4\)"),
        ((np.zeros((4, 64), np.uint8), 0), "16 to 8192"),
        ((np.zeros(64, np.uint8), 0), r"\(64,\)"),
        ((np.zeros((64, 64), np.uint8),), "seconds"),
        ((np.zeros((64, 64), np.uint8), float("nan")), "seconds"),
        ((None, 0), "NumPy array"),
    ],
)
def test_a_bad_frame_is_refused_and_loses_nothing(pictures, arguments, cause):
    pipeline = Pipeline()
    for index in range(len(pictures) // 2):
        pipeline.process(pictures[index], index / FPS)
    with pytest.raises(InputError, match=cause):
        pipeline.process(*arguments)
    assert [event.type for event in pipeline.flush()] == ["end"]


@pytest.mark.parametrize("low, high", [(0, 256), (0, 1), (255, 256), (100, 140)])
def test_noise_and_blank_frames_start_no_track(low, high):
    rng = np.random.default_rng(0)
    watched = watch(rng.integers(low, high, (120, 160, 3), np.uint8) for _ in range(60))
    assert not watched.events
    assert watched.pipeline.tally.advice().startswith("nobody seen")


def test_repeated_times_are_accepted(pictures):
    times = [index // 2 / FPS for index in range(2 * len(pictures))]
    assert len(watch((p for p in pictures for _ in range(2)), times=times).scored) == 1


def test_equal_and_huge_times_give_no_gait(pictures):
    watched = watch(pictures, times=[1.7e18] * len(pictures))
    assert not watched.walks
    times = [index / FPS if index < len(pictures) // 2 else 3 for index in range(len(pictures))]
    assert watch(pictures, times=np.maximum.accumulate(times)).ends


def test_no_end_is_lost_when_on_walk_raises(pictures):
    def refuse(walk):
        raise OSError("disk full")

    pipeline = Pipeline(on_walk=refuse)
    for index in range(3 * len(pictures) // 4):
        pipeline.process(pictures[index], index / FPS)
    with pytest.raises(OSError, match="disk full"):
        pipeline.flush()
    assert [event.type for event in pipeline.flush()] == ["end"]


def test_no_end_is_lost_when_the_scene_cannot_start_again(pictures):
    pipeline = Pipeline(config=Config(ignore=[(200, 0, 10, 10)]))
    for index in range(len(pictures) // 2):
        pipeline.process(pictures[index], index / FPS)
    with pytest.raises(InputError, match="outside"):
        pipeline.process(pictures[0][:, :100], 99)
    assert [event.type for event in pipeline.flush()] == ["end"]


def test_easing_saves_work_and_loses_nobody(pictures):
    work = []
    for ease in (1, MOST_EASE):
        pipeline = Pipeline()
        pipeline.ease = ease
        for index, picture in enumerate(pictures):
            pipeline.process(picture, index / FPS)
        pipeline.flush()
        assert (pipeline.tally.people, pipeline.tally.scored) == (1, 1)
        work.append(pipeline.multiply_adds["finder"])
    assert work[1] < 0.7 * work[0]


def test_cuts_wait_for_a_frame_that_the_finder_leaves_free():
    pipeline, totals, begun = Pipeline(), [], []
    for frame in crowd(8, (640, 480), duration=2.5, start=0.3).frames(30):
        begun += [event for event in pipeline.process(frame) if event.type == "new"]
        totals.append([pipeline.multiply_adds[name] for name in ("finder", "cutter")])
    finding, cutting = np.diff(totals, axis=0).T
    assert (finding + cutting)[cutting > 0].max() < 1.001 * lookout.WORK_A_SECOND / 30
    assert cutting[finding == 0].sum() > 10 * cutter.MULTIPLY_ADDS
    assert len(begun) >= 5
    assert None not in [event.distance for event in begun]


def test_a_busy_board_eases_off_and_recovers():
    pacing = Pacing(0)
    busy = [pacing.ease_after(frame / 10, (frame + 0.95) / 10) for frame in range(50)]
    idle = [pacing.ease_after(frame / 10, (frame + 0.2) / 10) for frame in range(50, 150)]
    assert (busy[0], busy[-1], idle[-1]) == (1, MOST_EASE, 1)
