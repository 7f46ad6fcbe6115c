"""Real walkers, cut out by their published masks and put into harder situations."""

import copy
import itertools

import cv2
import numpy as np
import pytest
from watching import read_video, track_on, watch


class Walk:
    def __init__(self, data, name):
        self.masks = np.load(data / "weizmann" / "masks" / f"{name}_walk.npz")["masks"] > 0
        self.pictures = np.array(read_video(data / "weizmann" / f"{name}_walk.avi"))
        self.pictures = self.pictures[: len(self.masks)]
        self.background = np.median(self.pictures, axis=0).astype(np.uint8)
        self.boxes = [cv2.boundingRect(mask.astype(np.uint8)) for mask in self.masks]
        self.rightward = self.boxes[-1][0] > self.boxes[0][0]

    def paste(self, picture, index, rightward):
        """Draw one frame of the walk in the given direction; returns the body's box."""
        side = np.s_[:] if rightward == self.rightward else np.s_[:, ::-1]
        mask = self.masks[index][side]
        picture[mask] = self.pictures[index][side][mask]
        return cv2.boundingRect(mask.astype(np.uint8))


@pytest.fixture(scope="module")
def walks(data):
    return {name: Walk(data, name) for name in ("denis", "lena")}


def noisy(pictures):
    noise = np.random.default_rng(0).normal(0, 2, (7, 144, 180, 3))
    for picture, grain in zip(pictures, itertools.cycle(noise)):
        yield np.clip(picture + grain, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("lead", [0, 4, 9])
@pytest.mark.parametrize("names", list(itertools.product(["denis", "lena"], repeat=2)), ids=str)
def test_two_who_cross_on_one_line_keep_their_ids(walks, names, lead, step):
    first, second = (walks[name] for name in names)
    pictures, boxes = [first.background] * 10, [None] * 10
    for index in range(0, 59, step):
        picture = first.background.copy()
        boxes.append(
            (first.paste(picture, index, True), second.paste(picture, index + lead, False))
        )
        pictures.append(picture)
    watched = watch(noisy(pictures), 25 / step)
    assert len(watched.ends) == 2
    early = 10 + 12 // step
    for walker in range(2):
        before = track_on(watched.tracks[early], boxes[early][walker])
        assert track_on(watched.tracks[-1], boxes[-1][walker]) == before


@pytest.mark.parametrize("name", ["denis", "lena"])
@pytest.mark.parametrize("width", [8, 20, 40])
def test_a_pillar_keeps_the_id(walks, name, width):
    pictures = walks[name].pictures.copy()
    pictures[:, :, 90 - width // 2 : 90 + width // 2] = 170
    assert len(watch(pictures).ends) == 1


@pytest.mark.parametrize("name", ["denis", "lena"])
@pytest.mark.parametrize("grain", [noisy, iter])
def test_a_minute_of_standing_is_one_track(walks, name, grain):
    walk = walks[name]
    order = [*range(35), *[35] * 1500, *range(35, len(walk.pictures))]
    watched = watch(grain([*(walk.pictures[index] for index in order), *[walk.background] * 40]))
    assert len(watched.ends) == len(watched.scored) == 1
    assert watched.masks[1500][walk.masks[35]].mean() > 0.75
    assert not watched.masks[-1].any()


@pytest.mark.parametrize("names", [("denis", "lena"), ("lena", "denis")], ids=str)
@pytest.mark.parametrize("pause", [5, 15])
def test_someone_in_other_clothes_who_appears_where_another_vanished_is_new(walks, names, pause):
    first, second = (copy.copy(walks[name]) for name in names)
    second.pictures = np.clip(second.pictures * (0.6, 0.7, 1.9), 0, 255).astype(np.uint8)
    pictures = [first.background.copy() for _ in range(10 + 66 + pause)]
    for index in range(66):
        walk, later = (first, 0) if index < 36 else (second, pause)
        walk.paste(pictures[10 + index + later], index, True)
    assert len(watch(noisy(pictures)).ends) == 2


@pytest.mark.parametrize("name", ["denis", "lena"])
@pytest.mark.parametrize("start", [5, 10, 15, 20])
@pytest.mark.parametrize("direction", [1, -1])
def test_any_first_frame_gives_one_scored_track(walks, name, start, direction):
    watched = watch(walks[name].pictures[::direction][start:])
    assert len(watched.ends) == len(watched.scored) == 1
