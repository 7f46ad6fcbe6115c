from pathlib import Path

import cv2
import numpy as np
import pytest
from masks import f_measure
from watching import SEEDS, read_video, watch, watch_scene

from edgegait.simulation import crossing

SIZE = (320, 240)


def relit(pictures, first, frames, part, gain=1.0, lift=0.0):
    for index, picture in enumerate(pictures):
        share = np.clip((index - first + 1) / frames, 0, 1)
        changed = picture.copy()
        changed[part] = np.clip(picture[part] * (1 + share * (gain - 1)) + share * lift, 0, 255)
        yield changed


def parts(height, width):
    return {"all": np.s_[:], "left": np.s_[:, : width // 2], "top": np.s_[: height // 2]}


CHANGES = [{"lift": 40}, {"lift": -40}, {"gain": 0.65}]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("part", ["all", "left", "top"])
@pytest.mark.parametrize("frames", [1, 5])
def test_a_walker_keeps_their_id_through_a_change_of_light(seed, change, part, frames):
    shots, steady = watch_scene(crossing(size=SIZE, seed=seed))
    pictures = [shot.picture for shot in shots]
    first = len(shots) // 2 - 4
    watched = watch(relit(pictures, first, frames, parts(240, 320)[part], **change))
    assert len(watched.ends) == len(watched.scored) == 1
    assert not any(watched.moving)
    after = slice(first + frames + 12, first + frames + 24)
    truths = [shot.mask for shot in shots[after]]
    assert f_measure(watched.masks[after], truths) > f_measure(steady.masks[after], truths) - 0.1


@pytest.mark.parametrize("name", ["denis", "lena"])
@pytest.mark.parametrize("change", CHANGES, ids=str)
@pytest.mark.parametrize("part", ["all", "left", "top"])
@pytest.mark.parametrize("frames", [1, 5])
def test_real_masks_recover_from_a_change_of_light(data, name, change, part, frames):
    pictures = read_video(data / "weizmann" / f"{name}_walk.avi")
    truths = (np.load(data / "weizmann" / "masks" / f"{name}_walk.npz")["masks"] > 0) * 255
    watched = watch(relit(pictures, 30, frames, parts(144, 180)[part], **change))
    assert len(watched.ends) == len(watched.scored) == 1
    after = slice(30 + frames + 12, 60)
    assert f_measure(watched.masks[after], truths[after]) > 0.82


@pytest.mark.parametrize("frames", [1, 5, 100])
@pytest.mark.parametrize("part", ["all", "left"])
def test_light_alone_starts_no_track(data, frames, part):
    files = sorted((data / "cdnet" / "office" / "input").iterdir())[:150]
    pictures = (cv2.imread(str(file)) for file in files)
    watched = watch(relit(pictures, 30, frames, parts(240, 360)[part], lift=40))
    assert not watched.events
    assert max(mask.mean() for mask in watched.masks[30 + frames + 12 :]) < 0.002


def test_a_lamp_that_lights_a_patch_starts_no_track():
    scene = crossing(size=SIZE, start=9)
    rows, columns = np.mgrid[:240, :320, :1][:2]
    lamp = 60 * np.exp(-((rows - 150) ** 2 / 5000 + (columns - 90) ** 2 / 1200))
    watched = watch(
        np.clip(scene.render(index / 25).picture + lamp * (index > 60), 0, 255).astype(np.uint8)
        for index in range(150)
    )
    assert not watched.events
    assert watched.masks[80].mean() < 0.002


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("pixels", "frames"), [(6, 1), (60, 20), (30, 40)])
def test_no_track_starts_while_the_camera_moves_and_work_resumes(seed, pixels, frames):
    scene = crossing(size=(400, 280), tall=100, seed=seed, start=2 + frames / 25)
    pictures = []
    for index, shot in enumerate(scene.shots(25)):
        shift = round(pixels * np.clip((index - 24) / frames, 0, 1))
        pictures.append(shot.picture[shift // 3 : shift // 3 + 240, shift : shift + 320])
    watched = watch(pictures)
    assert any(watched.moving[25 : 25 + frames + 1])
    assert not any(watched.moving[25 + frames + 25 :])
    assert len(watched.ends) == len(watched.scored) == 1
    assert watched.events[0].frame > 25 + frames


@pytest.mark.parametrize("speed", [1, 4])
def test_a_pan_over_real_people_starts_no_track(data, speed):
    files = sorted((data / "cdnet" / "pedestrians" / "input").iterdir())[330:400]
    pictures = [cv2.imread(str(file)) for file in files]
    watched = watch(np.roll(picture, speed * index, 1) for index, picture in enumerate(pictures))
    assert not watched.events
    assert all(watched.moving[6:])
    assert "camera moved" in watched.pipeline.tally.advice()


def test_a_track_says_that_the_camera_moves():
    shots = list(crossing(size=SIZE).shots(25))
    start = watch(shot.picture for shot in shots).events[0].frame + 2
    shifted = (
        np.roll(shot.picture, (2 * max(index - start, 0), 4 * max(index - start, 0)), (0, 1))
        for index, shot in enumerate(shots)
    )
    # A model of GEIs alone has had no time for an answer.
    watched = watch(shifted, model=Path(__file__).parents[1] / "released/0.1.0/small.model")
    assert [end.reason for end in watched.ends] == ["camera_moving"]


def test_a_tremble_of_one_pixel_is_not_a_move(data):
    pictures = read_video(data / "weizmann" / "lena_walk.avi")
    shifts = np.random.default_rng(0).uniform(-0.5, 0.5, (len(pictures), 2))
    watched = watch(
        cv2.warpAffine(
            picture, np.c_[np.eye(2), shift], (180, 144), borderMode=cv2.BORDER_REPLICATE
        )
        for picture, shift in zip(pictures, shifts, strict=True)
    )
    assert len(watched.ends) == len(watched.scored) == 1


@pytest.mark.parametrize("gains", [(0.6, 0.6, 0.6), (1.25, 1, 0.8), (0.85, 1, 1.15)], ids=str)
@pytest.mark.parametrize("frames", [1, 5])
def test_a_colourful_scene_recovers_from_exposure_and_white_balance(data, gains, frames):
    files = sorted((data / "cdnet" / "pedestrians" / "input").iterdir())[540:700]
    pictures = [cv2.imread(str(file)) for file in files]
    steady = watch(pictures)
    watched = watch(relit(pictures, 90, frames, np.s_[:], gain=np.array(gains)))
    assert len(watched.ends) == len(steady.ends)
    after = slice(90 + frames + 12, 120)
    assert f_measure(watched.masks[after], 255 * np.array(steady.masks[after])) > 0.85


@pytest.mark.parametrize("seed", SEEDS)
def test_two_black_frames_cost_neither_the_track_nor_the_model(seed):
    shots = list(crossing(size=SIZE, seed=seed).shots(25))
    gap = len(shots) // 2
    watched = watch(shot.picture * (not gap <= index < gap + 2) for index, shot in enumerate(shots))
    assert len(watched.ends) == len(watched.scored) == 1
    assert f_measure([watched.masks[gap + 3]], [shots[gap + 3].mask]) > 0.85


@pytest.mark.parametrize("first", [0, 25])
def test_heavy_noise_is_not_taken_for_a_moving_camera(first):
    rng = np.random.default_rng(0)
    watched = watch(
        np.clip(shot.picture + rng.normal(0, 14 * (index >= first), (240, 320, 1)), 0, 255).astype(
            np.uint8
        )
        for index, shot in enumerate(crossing(size=SIZE, start=3).shots(25))
    )
    assert not any(watched.moving[first + 25 :])
    assert len(watched.ends) == 1


def test_swaying_leaves_stop_starting_tracks_and_are_never_scored():
    rng = np.random.default_rng(0)
    leaves = cv2.GaussianBlur(rng.normal(0, 1, (160, 90)), (0, 0), 2.5)
    leaves = np.clip(110 + 45 * leaves / leaves.std(), 0, 255).astype(np.uint8)
    rows, columns = np.mgrid[:160, :90].astype(np.float32)

    def picture(time):
        sway = 0.6 * np.sin(4 * time + rows / 25) + np.sin(1.3 * time + columns / 40)
        scene = np.full((240, 320), 120, np.uint8)
        scene[10:170, 20:110] = cv2.remap(leaves, columns + sway, rows + sway / 3, cv2.INTER_LINEAR)
        return scene

    watched = watch((picture(index / 15) for index in range(90 * 15)), 15, keep_masks=False)
    assert not watched.walks
    assert not [event for event in watched.events if event.type == "new" and event.time > 45]


def rain(picture, index):
    streaks = np.zeros(picture.shape, np.uint8)
    for x, y in np.random.default_rng(index).integers(0, SIZE, (70, 2)).tolist():
        cv2.line(streaks, (x, y), (x + 5, y + 25), (110, 110, 110))
    return cv2.add(picture // 2, streaks)


def sway(picture, index):
    return np.roll(picture, (round(2 * np.sin(index / 1.3)), round(3 * np.sin(index / 2))), (0, 1))


def bands(picture, index):
    return (picture * (0.9 + 0.09 * np.sin(np.arange(240) / 9 - index))[:, None, None]).astype("u1")


@pytest.mark.parametrize("trouble", [rain, sway, bands])
def test_a_walker_is_counted_once_through(trouble):
    shots = crossing(size=SIZE, start=1.5).shots(25)
    watched = watch((trouble(s.picture, i) for i, s in enumerate(shots)), keep_masks=False)
    assert len(watched.ends) == 1
    assert np.mean(watched.moving) < 0.25
