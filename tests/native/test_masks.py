import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from edgegait._native.common import measure_blobs, median_filter

WIDTHS = st.one_of(st.integers(1, 200), st.sampled_from([63, 64, 65, 66, 127, 128, 129]))


@st.composite
def masks(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    noise = rng.random((draw(st.integers(1, 40)), draw(WIDTHS)))
    noise = ndimage.uniform_filter(noise, draw(st.sampled_from([1, 3, 7])))
    return (noise > np.quantile(noise, draw(st.floats(0, 1)))).astype(np.uint8)


@pytest.mark.parametrize("size", range(1, 9))
@given(mask=masks())
def test_the_median_is_a_majority_with_repeated_edges(size, mask):
    padded = np.pad(mask, (size // 2, size - 1 - size // 2), mode="edge")
    votes = np.lib.stride_tricks.sliding_window_view(padded, (size, size)).sum((2, 3))
    filtered = np.empty_like(mask)
    median_filter(mask, size, filtered)
    assert np.array_equal(filtered, 255 * (2 * votes > size * size))


@given(mask=masks())
def test_blobs_are_scipys_regions(mask):
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    expected = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start, np.sum(labels[y, x] == label))
        for label, (y, x) in enumerate(ndimage.find_objects(labels), 1)
    ]
    assert measure_blobs(mask) == expected


def test_the_most_blobs_that_fit():
    mask = np.zeros((33, 129), np.uint8)
    mask[::2, ::2] = 1
    assert len(measure_blobs(mask)) == 17 * 65


def test_a_wrong_output_shape_is_refused():
    with pytest.raises(ValueError, match="must be"):
        median_filter(np.zeros((4, 4), np.uint8), 3, np.zeros((4, 5), np.uint8))
