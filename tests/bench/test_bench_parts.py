"""The harness is fair, and the peers do the work that they are timed for."""

import itertools

import cv2
import numpy as np
import pytest
from scipy import ndimage

from edgegait import Frame, Pipeline, diagnosis
from edgegait.bench import footage, loop, machine, peers, timing
from edgegait.bench.stock import FrontEnd
from edgegait.errors import InputError
from edgegait.simulation import crossing
from edgegait.sources import Replay, Source


@pytest.fixture(scope="module")
def shots():
    return list(crossing(size=(320, 240), tall=150, shadow=0, start=2).shots())


def unheard(count):
    pass


def test_contenders_get_the_same_frames_in_alternate_turns_of_25():
    rng, calls = np.random.default_rng(0), []
    pictures = [timing.Picture(rng.integers(0, 256, (24, 16), np.uint8), i) for i in range(60)]

    def contender(takes):
        return timing.Timed(lambda pixels, at: calls.append((takes, pixels.copy(), at)), takes)

    timing.race(pictures, [contender("grey"), contender("i420")], unheard)
    turns = [(takes, len(list(turn))) for takes, turn in itertools.groupby(c[0] for c in calls)]
    assert turns == [("grey", 25), ("i420", 25)] * 2 + [("grey", 10), ("i420", 10)]
    for takes, pixels, index in calls:
        assert np.array_equal(pixels, pictures[index].pixels[: 16 if takes == "grey" else 24])


@pytest.mark.parametrize("length", [20, 45, 130, 600])
def test_both_sides_sleep_before_each_frame_that_counts_at_a_cameras_pace(length, monkeypatch):
    sleeps = []
    monkeypatch.setattr(timing.time, "sleep", sleeps.append)
    heat = peers.at_camera_pace(footage.simulated(0, (64, 64), length), "default", unheard)
    counted = min(60, length - timing.WARM_UP)
    assert len(heat.our_cpu) == len(heat.peer_cpu) == counted
    assert sleeps == [1 / 30] * 2 * counted


def test_the_overall_figure_is_the_mean_over_every_frame():
    heats = [
        peers.Heat("long", "ours", "peer", [0.001] * 3, [0.004] * 3),
        peers.Heat("short", "ours", "peer", [0.005], [0.012]),
    ]
    overall = peers.rows(heats, overall=True)[-1]
    figures = [overall[key] for key in ("on", "frames", "ours_ms", "peer_ms", "ratio")]
    assert figures == ["all 2 clips", 4, 2, 6, 3]


def test_a_stage_that_runs_on_some_frames_is_averaged_over_all(monkeypatch):
    frames = itertools.cycle([{"always": 0.001}, {"always": 0.001, "sometimes": 0.004}])
    monkeypatch.setattr(Pipeline, "stage_seconds", property(lambda self: next(frames)))
    stages = loop.time_loop(footage.simulated(0, (64, 64), 20), "default", unheard)["stages_ms"]
    assert list(stages) == ["always", "sometimes", "events and model"]
    assert (stages["sometimes"]["mean"], stages["sometimes"]["worst"]) == (2, 4)


def test_the_networks_work_is_counted_for_a_second_of_footage(monkeypatch):
    frames = []
    monkeypatch.setattr(Pipeline, "tracks", property(lambda self: frames.append(1) or []))
    work = property(lambda self: {"finder": 700 + 100 * len(frames), "cutter": 5})
    monkeypatch.setattr(Pipeline, "multiply_adds", work)
    timed = loop.time_loop(footage.simulated(0, (64, 64), 40), "default", unheard)
    assert timed["multiply_adds_a_second"] == {"finder": 100 * 30, "cutter": 0}


def test_planar_and_bgr_frames_scale_to_the_same_picture(shots):
    bgr = cv2.GaussianBlur(shots[80].picture, (0, 0), 2)
    planar = Frame.from_i420(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420), 0)
    first, second = (footage.as_i420(frame, (214, 162)) for frame in (Frame(bgr, 0), planar))
    assert first.shape == (243, 214)
    assert cv2.absdiff(first, second).mean() < 1


def test_a_camera_is_read_once_and_a_silent_one_is_given_up(monkeypatch):
    endless = (Frame(np.zeros((64, 64), np.uint8), index / 30) for index in itertools.count())
    cameras = [Source(Replay(frames, "door", live=True)) for frames in (endless, [])]
    monkeypatch.setattr(footage, "open_source", lambda name, fps: cameras.pop(0))
    clip = footage.recorded("0", None, 25)
    assert clip.name == "door"
    assert len(list(clip.pictures())) == len(list(clip.pictures())) == 25
    with pytest.raises(InputError, match="door gives no frames"):
        footage.recorded("0", None, 25)


def test_the_stock_box_filter_is_the_papers_median(shots):
    front_end, mixture = FrontEnd(), cv2.createBackgroundSubtractorMOG2()
    for shot in shots[:80]:
        front_end(shot.picture, shot.seconds)
        changed = mixture.apply(shot.picture)
    votes = ndimage.correlate(changed // 255, np.ones((8, 8)), mode="nearest")
    assert front_end.mask.any()
    assert np.array_equal(front_end.mask > 0, votes > 32)


@pytest.mark.parametrize("through_vcgencmd", [False, True])
def test_a_pi_reports_its_heat_and_throttling(tmp_path, monkeypatch, through_vcgencmd):
    files = {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/class/thermal/thermal_zone0/temp": "81234\n",
        "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor": "ondemand\n",
    }
    if through_vcgencmd:
        files["vcgencmd"] = "#!/bin/sh\necho throttled=0x50004\n"
    else:
        files["sys/devices/platform/soc/soc:firmware/get_throttled"] = "50004\n"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(diagnosis, "ROOT", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    described, condition = machine.describe(), machine.condition()
    assert described["cpu"] == "Raspberry Pi 4 Model B Rev 1.4"
    assert described["governor"] == "ondemand"
    assert condition["celsius"] == 81.2
    assert condition["throttling"] == ["under-voltage since boot", "throttled"]
