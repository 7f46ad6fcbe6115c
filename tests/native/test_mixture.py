"""The mixture and the networks' inputs, against plain NumPy and OpenCV."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgegait._native import kernels
from edgegait._native.scene import Foreground, describe_pixels

ONE, FULL, FLOOR = 64, 4096, 11


class Mixture:
    """Three Gaussians for each pixel of one row, heaviest first, in 64ths of a grey level."""

    def __init__(self, row, slope):
        self.mean = np.tile(row.astype(int) * ONE, (3, 1))
        self.spread, self.weight = np.zeros((2, 3, len(row)), int)
        self.spread[0], self.weight[0] = 2 * ONE + 2 * slope, FULL
        self.mixed = False

    @property
    def expected(self):
        return (self.mean[0] + ONE // 2) // ONE

    def learn(self, row, live, rate):
        row = row.astype(int)
        unlike = abs(row - self.expected) > np.maximum(4 * self.spread[0] // ONE, FLOOR)
        plain, free = not self.mixed and (unlike & live).sum() < 2, live.copy()
        for k in range(1 if plain else 3):
            offset = row * ONE - self.mean[k]
            match = free & (abs(offset) <= np.maximum(4 * self.spread[k], FLOOR * ONE))
            self.mean[k] += (offset >> rate) * match
            self.spread[k] += (abs(offset) - self.spread[k] >> 4) * match
            self.spread[k] = np.minimum(self.spread[k], 14 * ONE)
            self.weight[k] += (FULL * match - self.weight[k] >> 4) * live * (not plain)
            free &= ~match
        if plain:
            return
        self.mean[2, free], self.spread[2, free] = row[free] * ONE, 3 * ONE
        self.weight[2, free] = FULL // 16
        for k in (2, 1):
            heavier = self.weight[k] > self.weight[k - 1]
            for values in (self.mean, self.spread, self.weight):
                values[k - 1 : k + 1, heavier] = values[k - 1 : k + 1, heavier][::-1]
        self.mixed = bool((self.weight[1] > FULL // 10).any())


def scene_of(picture, aspect=1.0, ignore=()):
    scene = Foreground(kernels.table(), picture.shape[1], picture.shape[0], aspect, 1, ignore)
    scene.read(picture, picture.ndim == 3, None)
    scene.follow(0)
    return scene


def sampled(scene, box, channels, rows, columns):
    planes = np.empty((rows, columns, channels), np.int8)
    scene.sample(box, planes)
    return planes.transpose(2, 0, 1).astype(float)


@pytest.mark.parametrize("seed", range(3))
def test_the_mixture_learns_as_plain_numpy_does(seed):
    rng = np.random.default_rng(seed)
    levels = rng.integers(20, 235, (3, 2, 8)).repeat(8, 1).repeat(8, 2)
    picture = levels[0].astype(np.uint8)
    # With everything ignored, no change of light or aim is sought, and only learning is left.
    scene = scene_of(picture, ignore=[(0, 0, 64, 16)])
    scene.guard([(40, 0, 50, 16)])
    live = np.ones(64, bool)
    live[37:53] = False
    flat = np.pad(picture.ravel().astype(int), 64)
    slopes = np.maximum(abs(flat[63:-65] - flat[65:-63]), abs(flat[:-128] - flat[128:]))
    rows = [Mixture(*row) for row in zip(picture, slopes.reshape(16, 64), strict=True)]
    owed, pair, elapsed = np.float32(0), 0, np.float32(1 / 32)
    for index in range(600):
        level = levels[0 if index < 60 else 1 + (rng.random() < 0.3)]
        picture = (level + rng.normal(0, 3, level.shape)).clip(0, 255).astype(np.uint8)
        scene.read(picture, False, None)
        scene.follow(elapsed)
        warming = index * elapsed < 0.2
        owed += 8 * (elapsed / np.float32(0.1 if warming else 0.6))
        while owed >= 1:
            for y in (2 * pair, 2 * pair + 1):
                rows[y].learn(picture[y], live, 1 if warming else 3)
            owed, pair = owed - 1, (pair + 1) % 8
    expected = np.array([row.expected for row in rows])
    scene.read(np.uint8(expected), False, None)
    assert not sampled(scene, (0, 0, 64, 16), 5, 16, 64)[3, :, :-1].any()
    assert abs(expected - levels[1])[:, live].mean() < abs(expected - levels[0])[:, live].mean()


def test_what_lies_still_is_absorbed_unless_it_is_guarded():
    picture = np.full((96, 192), 80, np.uint8)
    scene = scene_of(picture)
    picture[16:48, 16:32] = picture[16:48, 120:136] = 200
    mask = np.empty_like(picture)
    for index in range(16):
        scene.read(picture, False, None)
        scene.follow(0.05)
        scene.find_changes()
        scene.read_mask(mask)
        assert index or np.array_equal(mask > 0, picture > 80)
        scene.guard([(120, 16, 136, 48)])
        scene.absorb_rejected()
    assert cv2.boundingRect(mask) == (120, 16, 16, 32)


@given(seed=st.integers(0, 2**32), scale=st.floats(0.4, 7), aspect=st.sampled_from([1, 0.5, 2]))
def test_a_window_is_sampled_as_opencv_resizes_it(seed, scale, aspect):
    rng = np.random.default_rng(seed)
    before, after = (
        cv2.resize(
            rng.integers(0, 256, (6, 6), np.uint8), (700, 300), interpolation=cv2.INTER_CUBIC
        )
        for _ in range(2)
    )
    scene = scene_of(before, aspect)
    scene.read(after, False, None)
    x, y, wide, tall = 11, 7, round(48 * scale / aspect), round(32 * scale)
    box = x * aspect, y, (x + wide) * aspect, y + tall
    planes = sampled(scene, box, 5, 32, 48)
    old, new = (
        cv2.resize(np.float32(one[y:, x:][:tall, :wide]), (48, 32), interpolation=cv2.INTER_AREA)
        for one in (before, after)
    )
    assert abs(planes[0] + 128 - new).mean() < 1.5
    assert abs(planes[3] - 127 * (new - old) / (abs(new - old) + 16)).mean() < 3
    folded = sampled(scene, box, 48, 8, 12)
    unfolded = folded[:32].reshape(2, 4, 4, 8, 12).transpose(0, 3, 1, 4, 2).reshape(2, 32, 48)
    assert np.allclose(unfolded, planes[::3], atol=3)
    assert not folded[32:].any()


def test_training_and_the_device_describe_pixels_alike():
    films = np.random.default_rng(0).integers(0, 256, (1, 6), np.uint8)
    scene = Foreground(kernels.table(), 16, 16, 1, 1, [])
    for y, u, v in films.reshape(2, 3)[::-1]:
        chroma = tuple(np.full((8, 8), value) for value in (u, v))
        scene.read(np.full((16, 16), y), False, chroma)
        if y == films[0, 3]:
            scene.follow(0)
    described = np.empty((1, 5), np.int8)
    describe_pixels(films, described)
    assert np.allclose(sampled(scene, (0, 0, 16, 16), 5, 4, 4)[:, 2, 2], described[0], atol=1e-5)
    folded = sampled(scene, (0, 0, 16, 16), 48, 2, 2)[:, 0, 0]
    assert np.allclose(folded[[0, 32, 36, 16, 40]], described[0], atol=1e-5)


@given(corners=st.tuples(*[st.floats(-300, 300)] * 2, *[st.floats(0.1, 3000)] * 2))
def test_any_window_is_safe_and_what_lies_outside_is_zero(corners):
    x, y, wide, tall = corners
    scene = scene_of(np.full((17, 33, 3), 250, np.uint8))
    planes = sampled(scene, (x, y, x + wide, y + tall), 5, 12, 8)
    assert (sampled(scene, (x, y, x + wide, y + tall), 48, 3, 2)[:16] > 100).all()
    across, down = x + (np.arange(8) + 0.5) * wide / 8, y + (np.arange(12) + 0.5) * tall / 12
    assert not planes[:, (down < -0.1) | (down > 17.1)].any()
    assert not planes[:, :, (across < -0.1) | (across > 33.1)].any()


@pytest.mark.parametrize("box", [(0, 0, 0, 9), (0, 0, np.nan, 9), (0, 0, 1e20, 1e20)])
def test_a_window_that_is_no_box_is_refused(box):
    with pytest.raises(ValueError, match=r"empty|not a box"):
        sampled(scene_of(np.zeros((16, 16), np.uint8)), box, 5, 4, 4)


@given(seed=st.integers(0, 2**32), gain=st.floats(0.3, 0.75))
def test_a_dimmed_background_shows_through_and_another_picture_does_not(seed, gain):
    rng = np.random.default_rng(seed)
    wall, coat = rng.integers(100, 220, (2, 120, 160), np.uint8)
    scene, figure = scene_of(wall, 1), np.ones((96, 48), np.float32)
    x, y = rng.uniform((-15, -30), (130, 60))
    for picture, expected in ((wall, True), (coat, False)):
        scene.read((gain * picture).astype(np.uint8), False, None)
        assert scene.shows_through((x, y, x + 45, y + 90), figure) == expected
        assert not scene.shows_through((x + 1e5, y, x + 1e5 + 45, y + 90), figure)
