from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn
from scipy.special import expit

from edgegait._native.model import ZIGZAG, choose_view
from edgegait.energy import features
from edgegait.errors import InputError
from edgegait.model import Model
from edgegait.model.manifest import Manifest, mirroring
from edgegait.training.recipes import PAPER


@pytest.fixture
def model(library_path):
    return Model.load(library_path)


def test_agrees_with_scipy_and_xgboost(model, trained, strangers):
    manifest = model.manifest
    rows, columns = np.transpose(ZIGZAG[: manifest.coefficients])
    side_on = trained.gender_forests[manifest.angles.index(90)]
    for energy in strangers[strangers.view == 90].energies():
        blocks = energy.reshape(16, 8, 11, 8).swapaxes(1, 2).reshape(176, 8, 8)
        spectrum = dctn(blocks[list(manifest.blocks)], axes=(1, 2), norm="ortho")
        row = spectrum[:, rows, columns].reshape(1, -1)[:, : side_on.num_features()]
        margin = side_on.inplace_predict(row, predict_type="margin")[0]
        expected = expit(manifest.slope * margin + manifest.offset)
        assert model.predict(energy, 90).p_female == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("views", [None, [-1, None, *range(0, 351, 9), *range(39)]])
def test_compiled_and_uncompiled_models_agree(model, trained, strangers, views):
    ours = model.predict_many(strangers.energies(), views)
    theirs = trained.predict_many(strangers.energies(), views)
    assert len(ours) == len(strangers)
    for one, other in zip(ours, theirs, strict=True):
        assert one == pytest.approx(other, abs=1e-5)


def test_a_mirror_image_gets_the_mirrored_view_and_the_same_answer(model, strangers):
    for energy, view in zip(strangers.energies(), strangers.view, strict=True):
        plain, mirror = model.predict(energy), model.predict(energy[:, ::-1])
        assert (plain.view, mirror.view) == (view, -view % 360)
        assert mirror.p_female == pytest.approx(plain.p_female, abs=1e-5)


@given(st.integers(1, 64))
def test_mirrored_features_are_those_of_the_mirror_image(coefficients):
    energy = np.random.default_rng(coefficients).random((1, 128, 88), np.float32)
    blocks = (0, 10, 16, 57, 63)
    source, sign = mirroring(blocks, coefficients)
    expected = features(energy[:, :, ::-1], blocks, coefficients)
    assert np.allclose(
        features(energy, blocks, coefficients)[:, source] * sign, expected, atol=1e-5
    )


def test_without_blending_each_angle_uses_its_own_forest_or_its_mirrors():
    angles = tuple(PAPER.boosting)
    weights = Manifest(angles, PAPER.blocks, 10).weights
    for index, angle in enumerate(angles):
        assert weights[angle, 0, index] == 1
    assert weights[135, 1, angles.index(225)] == 1
    assert np.allclose(Manifest(angles, PAPER.blocks, 10, blend=25).weights.sum((1, 2)), 1)


@pytest.mark.parametrize(
    ("scores", "heading", "view"),
    [
        ((0.5, 3, 3), np.nan, 45),
        ((0.5, -3, 3), np.nan, 135),
        ((0.5, -3, -3), np.nan, 225),
        ((-0.1, 3, -3), np.nan, 0),
        ((1, 0, 3), 270, 270),
        ((0, 1, 0), 180, 180),
        ((0.5, 3, 3), 70, 45),
    ],
)
def test_the_heading_settles_what_the_picture_leaves_open(scores, heading, view):
    assert choose_view(*scores, heading) == view


def test_any_layout_of_one_gei_gives_one_answer(model, strangers):
    picture = (strangers.energies()[0] * 255).astype(np.uint8)
    expected = model.predict(picture)
    for same in (picture / 255, np.asfortranarray(picture), (picture / 255).tolist()):
        assert model.predict(same) == pytest.approx(expected)
    assert model.predict(picture, -90) == model.predict(picture, np.int16(270))


@pytest.mark.parametrize(
    ("energy", "view", "cause"),
    [
        (np.zeros((64, 64)), None, "shape"),
        (np.zeros((128, 88), int), None, "int64"),
        (np.full((128, 88), 255.0), None, "0..1"),
        (np.full((128, 88), np.nan), None, "NaN"),
        (np.zeros((128, 88)), "left", "view"),
        (np.zeros((128, 88)), np.nan, "view"),
    ],
)
def test_bad_input_is_named(model, energy, view, cause):
    with pytest.raises(InputError, match=cause):
        model.predict(energy, view)


def test_many_checks_the_number_of_views(model, trained, strangers):
    for predictor in (model, trained):
        assert predictor.predict_many([]) == []
        with pytest.raises(InputError, match="80 GEIs but 1 views"):
            predictor.predict_many(strangers.energies(), [90])


def test_threads_share_a_model(model, strangers):
    energies = list(strangers.energies()) * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.predict, energies)) == model.predict_many(energies)
