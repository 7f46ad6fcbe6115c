import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, ndimage

from edgegait import block_dct, gei
from edgegait.energy import features, fit_energy
from edgegait.errors import InputError

SEEDS = st.integers(0, 2**32)


def blob(seed, height):
    """A ragged upright shape that fills its rows."""
    rng = np.random.default_rng(seed)
    mask = ndimage.uniform_filter(rng.random((height, height // 2 + 3)), 3) > 0.5
    mask[:, mask.shape[1] // 2] = True
    return mask


def plainly_aligned(mask):
    """Each output pixel is the mean of the mask over its window, by summed areas."""
    height, width = mask.shape
    mass = np.r_[0, mask.sum(0).cumsum()]
    step = height / 128
    reach = max(step, 1) / 2
    columns = np.interp(mass[-1] / 2, mass, np.arange(width + 1)) + (np.arange(88) - 43.5) * step
    rows = (np.arange(128) + 0.5) * step

    def cover(centres, size):
        edges = np.arange(size)
        ends = np.minimum(centres[:, None] + reach, edges + 1)
        return np.clip(ends - np.maximum(centres[:, None] - reach, edges), 0, None)

    down = cover(rows, height)
    return down / down.sum(1, keepdims=True) @ mask @ cover(columns, width).T / (2 * reach)


@given(SEEDS)
def test_the_block_dct_is_scipys(seed):
    energy = np.random.default_rng(seed).random((128, 88), np.float32)
    blocks = energy.reshape(16, 8, 11, 8).swapaxes(1, 2).reshape(176, 8, 8)
    expected = fft.dctn(blocks.astype(float), axes=(1, 2), norm="ortho")
    assert np.abs(block_dct(energy) - expected).max() < 1e-4


@given(SEEDS, st.lists(st.integers(0, 175), min_size=1, max_size=20))
def test_features_are_the_first_zigzag_coefficients(seed, blocks):
    energy = np.random.default_rng(seed).random((128, 88), np.float32)
    expected = block_dct(energy)[blocks][:, [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]]
    assert np.array_equal(features(energy[None], blocks, 6)[0], expected.ravel())


@given(SEEDS, st.integers(20, 400))
def test_alignment_matches_a_plain_oracle(seed, height):
    mask = blob(seed, height)
    assert np.abs(gei([np.pad(mask, ((3, 9), (17, 2)))]) - plainly_aligned(mask)).max() < 0.03


@given(SEEDS, st.integers(20, 200))
def test_a_gei_mirrors_with_its_masks_and_ignores_their_encoding(seed, height):
    mask = blob(seed, height)
    energy = gei([mask])
    assert np.abs(gei([mask[:, ::-1]])[:, ::-1] - energy).max() < 0.02
    for encoded in (mask.astype(np.uint8), mask * np.uint8(255), mask * 1.0, mask * 255):
        assert np.array_equal(gei([encoded, np.zeros((5, 5))]), energy)


def test_a_gei_is_the_mean_and_the_threshold_drops_low_energy():
    masks = [blob(seed, 90) for seed in range(5)]
    energy = gei(masks)
    assert energy.dtype == np.float32
    assert np.allclose(energy, np.mean([gei([mask]) for mask in masks], axis=0), atol=1e-6)
    assert np.array_equal(gei(masks, 0.3), np.where(energy >= 0.3, energy, 0))


@given(SEEDS, st.integers(20, 300))
def test_a_gei_picture_is_fitted_by_the_same_rule(seed, height):
    mask = blob(seed, height)
    assert np.abs(fit_energy(mask * np.uint8(255)) - plainly_aligned(mask)).max() < 1e-4


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gei([]), "at least one"),
        (lambda: gei([np.zeros((9, 9))]), "at least one"),
        (lambda: gei([np.ones((9, 9, 3))]), r"\(9, 9, 3\)"),
        (lambda: gei([np.full((9, 9), np.nan)]), "NaN"),
        (lambda: block_dct(np.zeros((88, 128))), r"\(88, 128\)"),
        (lambda: features(np.zeros((1, 128, 88)), [176], 6), "0 to 175"),
        (lambda: fit_energy(np.zeros((64, 64))), "empty"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
