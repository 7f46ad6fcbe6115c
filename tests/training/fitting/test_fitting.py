import dataclasses
import json

import numpy as np
import pytest
from scipy.special import expit
from stick_figures import QUICK, accuracy, figures, quick_model

from edgegait.errors import InputError, ModelError
from edgegait.model.boosters import margins
from edgegait.model.manifest import Manifest
from edgegait.model.trees import weighted_sum
from edgegait.training.fitting import fit, trainer
from edgegait.training.fitting.adaptation import adapt
from edgegait.training.fitting.augmentation import augment
from edgegait.training.fitting.boosting import EVEN, LOGISTIC, grow
from edgegait.training.fitting.calibration import calibrated
from edgegait.training.fitting.gender_forests import angle_table
from edgegait.training.fitting.impostors import impostors
from edgegait.training.fitting.tuning import tune
from edgegait.training.recipes import PAPER, Boosting, preset
from edgegait.training.samples import Samples


@pytest.fixture
def trained():
    return quick_model()


@pytest.fixture
def strangers():
    return figures(np.arange(100, 120))


def stored(model):
    return [bytes(forest.save_raw()) for forest in model.forests]


def test_it_learns_and_remembers_whom_from(trained, strangers):
    assert accuracy(trained, strangers) == 1
    assert figures(range(12)).seen_by(trained.manifest).all()
    assert not strangers.seen_by(trained.manifest).any()
    importance = np.reshape(trained.manifest.importance, (16, 11))
    assert importance[:4].sum() > 0.9, "the hair is all that differs"


def test_the_seed_alone_decides_the_model(trained):
    assert stored(fit(figures(range(12)), QUICK, threads=1)) == stored(trained)
    assert stored(fit(figures(range(12)), QUICK, seed=1)) != stored(trained)


def test_the_paper_preset_is_table_1_on_plain_features():
    assert sum(row.trees for row in PAPER.boosting.values()) == 13_100
    assert PAPER.boosting_at(108) == PAPER.boosting[90] == (3, 0.3, 850)
    samples = figures(range(30), views=(90,))
    model = fit(samples, dataclasses.replace(PAPER, shared_draws=50))
    (forest,) = model.gender_forests
    settings = json.loads(forest.save_config())["learner"]["gradient_booster"]["tree_train_param"]
    expected = {"max_depth": 3, "eta": 0.3, "min_child_weight": 6, "gamma": 0, "alpha": 0.005}
    expected |= {"subsample": 0.8, "colsample_bytree": 0.8}
    assert {name: float(settings[name]) for name in expected} == pytest.approx(expected)
    assert (forest.num_boosted_rounds(), forest.num_features()) == (850, 1760)
    manifest = model.manifest
    assert (manifest.slope, manifest.offset, manifest.band, manifest.blend) == (1, 0, (0.5, 0.5), 0)
    table = angle_table(samples, PAPER, 90, np.random.default_rng(0))
    assert np.array_equal(table.features, samples.features(range(176), 10))


def test_a_model_that_would_answer_everyone_alike_is_refused():
    with pytest.raises(ModelError, match=r"at 0, 90 degrees no tree found a split.*add people"):
        fit(figures(range(6)), dataclasses.replace(PAPER, coefficients=1, shared_draws=50))


def test_presets_are_checked():
    assert preset("paper", 3).coefficients == 3
    with pytest.raises(InputError, match="1 to 64"):
        preset("paper", 65)


def test_one_gender_is_refused_and_one_of_each_is_enough():
    with pytest.raises(ModelError, match="no women"):
        fit(figures([1, 3]), QUICK)
    assert fit(figures([0, 1]), QUICK).manifest.angles == (0, 90)


def test_scattered_views_are_gathered():
    samples = figures([0, 1], views=tuple(range(70, 111)))
    assert trainer.model_angles(samples, QUICK) == (75, 90, 105)


def test_calibration_undoes_a_skewed_prior_and_overconfidence():
    rng = np.random.default_rng(0)
    female = rng.random(20_000) < 0.2
    log_odds = rng.normal(np.where(female, 4.5, -4.5), 3)
    energies = np.broadcast_to(np.float32(0), (len(female), 128, 88))
    samples = Samples.of(energies, np.arange(len(female)), female, 90)
    manifest = calibrated(Manifest((90,), (5,), 1), samples, 2 * log_odds - 3)
    assert (manifest.slope, manifest.offset) == pytest.approx((0.5, 1.5), abs=0.07)
    p_female = expit(log_odds)
    answered = (p_female < manifest.band[0]) | (p_female > manifest.band[1])
    assert answered.mean() > 0.78
    assert np.mean(((p_female > 0.5) == female)[answered]) > 0.96


def test_labels_that_mean_nothing_give_unsure(strangers):
    samples = figures(range(24))
    samples = dataclasses.replace(samples, female=samples.person.astype(int) % 4 < 2)
    answers = fit(samples, QUICK).predict_many(strangers.energies())
    assert np.mean([answer.reason == "unsure" for answer in answers]) > 0.7


def test_tuning_gives_each_angle_a_row(strangers):
    recipe = tune(figures(range(12)), QUICK, trials=3)
    assert set(recipe.boosting) == {0, 90}
    assert recipe == tune(figures(range(12)), QUICK, trials=3, threads=1)
    assert accuracy(fit(figures(range(12)), recipe), strangers) == 1


def test_adapting_learns_the_new_place_and_leaves_other_angles(trained):
    def place(people):
        return figures(people, views=(90,), women_have_long_hair=False)

    before = stored(trained)
    adapted = adapt(trained, place(range(200, 250)))
    assert accuracy(trained, place(range(300, 320))) == 0
    assert accuracy(adapted, place(range(300, 320))) > 0.9
    assert stored(trained) == before
    assert stored(adapted)[1:5] == before[1:5]
    assert figures(range(12)).seen_by(adapted.manifest).all()
    assert place(range(200, 250)).seen_by(adapted.manifest).all()


@pytest.mark.parametrize("change", [augment, impostors])
def test_changed_pictures_stay_in_range(change, strangers):
    energies = np.tile(strangers.energies(), (5, 1, 1))
    changed = change(energies, np.random.default_rng(0))
    assert changed.shape == energies.shape
    assert changed.min() >= 0
    assert changed.max() <= 1 + 1e-5
    assert np.array_equal(energies[:80], strangers.energies())


def test_a_weighted_sum_of_forests_of_different_widths():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(300, 6)).astype(np.float32)
    forests = [
        grow(table[:, :width], table[:, width - 1] > 1, Boosting(2, 0.3, 5), LOGISTIC | EVEN, rng)
        for width in (3, 6)
    ]
    expected = 0.25 * margins(forests[0], table) + 0.75 * margins(forests[1], table)
    assert np.allclose(margins(weighted_sum(forests, [0.25, 0.75]), table), expected, atol=1e-6)
