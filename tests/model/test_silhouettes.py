import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, ndimage
from stick_figures import figure, outlined_model, quick_model

from edgegait import Model, gei
from edgegait._native.model import LOOK_FEATURES, Pool
from edgegait.energy import Silhouettes, silhouette_features
from edgegait.errors import InputError
from edgegait.model.boosters import TrainedModel
from edgegait.model.compiler import compile_model
from edgegait.model.library import open_library


@pytest.fixture(scope="module")
def model():
    return Model(open_library(compile_model(outlined_model()), "the outlined model"))


def masks(long_hair, views=(0, 30, 90)):
    rng = np.random.default_rng(7)
    return [np.pad(figure(long_hair, view, rng) > 0.4, 6) for view in views]


def leaning(seed):
    """A ragged picture whose head lies left of its chest."""
    picture = np.uint8(255) * (
        ndimage.uniform_filter(np.random.default_rng(seed).random((128, 88)), 7) > 0.5
    )
    picture[:16, 30:], picture[:16, 14:30], picture[22:44, :44] = 0, 255, 0
    return picture


@given(st.integers(0, 2**32))
def test_the_leading_features_are_scipys_block_dct_of_the_halved_picture(seed):
    picture, taps = leaning(seed), np.array([1, 3, 3, 1]) / 8
    middle = np.pad(picture[:, 12:76] / 255, 1)
    windows = np.lib.stride_tricks.sliding_window_view(middle, (4, 4))[::2, ::2]
    blocks = (windows @ taps @ taps).reshape(8, 8, 4, 8).swapaxes(1, 2).reshape(32, 8, 8)
    expected = fft.dctn(blocks, axes=(1, 2), norm="ortho")[
        :, [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]
    ]
    features, mirrored = silhouette_features(np.stack([picture, picture[:, ::-1]]))
    np.testing.assert_allclose(features[:192], expected.ravel(), atol=1e-4)
    np.testing.assert_allclose(mirrored, features, atol=1e-4)


@pytest.mark.parametrize(("long_hair", "gender"), [(True, "female"), (False, "male")])
def test_order_size_type_and_empty_masks_do_not_matter(model, long_hair, gender):
    plain = masks(long_hair)
    expected = model.predict_silhouettes(plain)
    assert expected.gender == gender
    larger = [cv2.resize(np.uint8(255) * mask, None, fx=3, fy=3) for mask in plain]
    for other in (plain[::-1], larger, [0 * plain[0], *(mask * 1.0 for mask in plain)]):
        assert model.predict_silhouettes(other).p_female == pytest.approx(
            expected.p_female, abs=0.03
        )


def test_compiled_forests_agree_with_xgboost_and_survive_saving(model, tmp_path):
    outlined_model().save(tmp_path / "saved.model")
    trained, summed, pictures = TrainedModel.load(tmp_path / "saved.model"), Silhouettes(), []
    for mask in [*masks(True), *masks(False), np.ones((90, 40))]:
        summed.add(mask)
        pictures.append(summed.latest.copy())
    features, views = silhouette_features(np.array(pictures)), [0, None, 90, 180, 270, None, 0]
    expected = trained.silhouette_margins(features, views)
    assert np.isnan(expected).tolist() == [False] * 6 + [True]
    np.testing.assert_allclose(model.silhouette_margins(features, views), expected, atol=1e-4)


def test_copies_count_as_one_and_different_looks_as_more():
    looks = np.random.default_rng(0).normal(0, 0.4, (8, LOOK_FEATURES)).astype(np.float32)
    one, copies, different = Pool(), Pool(), Pool()
    one.add(looks[0], 1)
    for look in looks:
        copies.add(looks[0], 1)
        different.add(look, 1)
    assert copies.margin == pytest.approx(one.margin)
    assert 1.4 * one.margin < different.margin < 2.2 * one.margin


def test_a_model_of_geis_alone_is_modest_under_a_cycle(library):
    model = Model(open_library(library, "the quick model"))
    assert quick_model().manifest.pooling is None
    few, many = (model.predict_silhouettes(masks(True, [90] * count)) for count in (2, 12))
    assert many == model.predict(gei(masks(True, [90] * 12)))
    assert 0.5 < few.p_female < many.p_female - 0.1


@pytest.mark.parametrize("level", [0, 3, 16, 60])
@pytest.mark.parametrize("noise", [0.4, 2, 6])
def test_a_blank_noisy_mask_is_no_silhouette(model, level, noise):
    blank = (
        np.random.default_rng(0).normal(level, noise, (240, 320)).round().clip(0).astype(np.uint8)
    )
    assert np.array_equal(gei([blank, *masks(True)]), gei(masks(True)))
    with pytest.raises(InputError, match="not empty"):
        model.predict_silhouettes([blank])


@pytest.mark.parametrize("level", [1, 40, 127])
def test_a_faint_mask_is_still_a_silhouette(level):
    assert np.array_equal(gei(np.uint8(level) * mask for mask in masks(True)), gei(masks(True)))
