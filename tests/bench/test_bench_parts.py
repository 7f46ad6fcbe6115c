"""The harness is fair, and the peers do the work that they are timed for."""

import itertools

import cv2
import numpy as np
import pytest
from scipy import ndimage

from edgegait import Frame, Model, diagnosis, gei
from edgegait.bench import footage, machine, stock_model, timing
from edgegait.bench.quality import f_measure, hits_and_errors, mask_scores
from edgegait.bench.stock import FrontEnd, PaperPipeline
from edgegait.energy import features
from edgegait.errors import InputError
from edgegait.model.boosters import TrainedModel
from edgegait.simulation import crossing
from edgegait.simulation.population import population
from edgegait.sources import Replay, Source


@pytest.fixture(scope="module")
def shots():
    return list(crossing(size=(320, 240), tall=150, shadow=0, start=2).shots())


@pytest.fixture(scope="module")
def energies():
    return population(range(6), views=[90]).energies / np.float32(255)


def test_contenders_get_the_same_frames_in_turns_of_changing_order():
    rng, calls = np.random.default_rng(0), []
    pictures = [timing.Picture(rng.integers(0, 256, (24, 16), np.uint8), i) for i in range(420)]

    def contender(takes):
        return timing.Timed(lambda pixels, at: calls.append((takes, pixels.copy(), at)), takes)

    timing.race(pictures, map(contender, ["i420", "grey", "bgr"]), lambda count: None)
    assert len(calls) == 3 * 420
    turns = [takes for takes, _ in itertools.groupby(call[0] for call in calls)]
    assert turns[::3] == ["i420", "grey", "bgr"]
    for takes, pixels, index in calls:
        given = pictures[index].pixels
        bgr = cv2.cvtColor(given, cv2.COLOR_YUV2BGR_I420)
        assert np.array_equal(pixels, {"i420": given, "grey": given[:16], "bgr": bgr}[takes])


@pytest.mark.parametrize("length", [20, 45, 130, 1000])
def test_paced_frames_lie_in_the_counted_part_of_a_clip(length):
    paced = timing.paced_frames(length, 2)
    assert paced.start >= timing.WARM_UP and paced.stop <= length
    assert len(paced) == min(60, length - timing.WARM_UP)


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


def test_the_papers_pipeline_makes_a_walkers_gei(shots):
    scored = []
    pipeline = PaperPipeline(scored.append)
    for shot in shots:
        pipeline(shot.picture, shot.seconds)
    truth = gei(shot.mask for shot in shots)
    assert len(scored) >= 3
    assert max(np.corrcoef(energy.ravel(), truth.ravel())[0, 1] for energy in scored) > 0.85


@pytest.mark.parametrize("make", [stock_model.scipy_transform, stock_model.numpy_transform])
def test_stock_transforms_give_our_features(make, energies):
    manifest = Model.load().manifest
    theirs = [make(manifest)(energy) for energy in energies]
    ours = features(energies, manifest.blocks, manifest.coefficients)
    np.testing.assert_allclose(theirs, ours, atol=1e-4)


@pytest.mark.parametrize("view", [0, 90, 250])
def test_the_stock_model_gives_our_answers(view, energies):
    model, trained = Model.load(), TrainedModel.load("default")
    blocks, count = model.manifest.blocks, model.manifest.coefficients
    # Our own features, since a last bit's difference can cross a split.
    stock = stock_model.StockModel(
        trained, view, lambda one: features([one], blocks, count)[0], stock_model.xgboost_forest
    )
    for energy in energies:
        assert stock(energy).p_female == pytest.approx(model.predict(energy, view).p_female, 1e-4)


def test_tl2cgen_gives_xgboosts_margins(tmp_path, monkeypatch):
    import xgboost

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    rows = np.random.default_rng(0).random((40, 3), np.float32)
    settings = {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(rows, rows[:, 0] > 0.4), 3)
    for _ in ("compiled", "cached"):
        margins = stock_model.tl2cgen_forest(booster)(rows)
        np.testing.assert_allclose(margins, stock_model.xgboost_forest(booster)(rows), atol=1e-5)


def test_the_f_measure_counts_shadows_as_background_and_skips_unscored_pixels():
    truth = np.array([[255, 255, 255, 50, 0, 85, 170]], np.uint8)
    mask = np.array([[1, 1, 0, 1, 0, 1, 1]], bool)
    assert hits_and_errors(mask, truth) == (2, 2)
    assert f_measure([mask, mask], [truth, truth]) == pytest.approx(2 / 3)


def test_every_front_end_finds_an_easy_walker(shots):
    scores = mask_scores(
        (Frame(shot.picture, shot.seconds), shot.mask if shot.boxes else None) for shot in shots
    )
    assert len(scores) == 4
    assert min(scores.values()) > 0.5
    assert scores["edgegait"] > 0.85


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
