import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta, bootstrap
from sklearn import metrics as oracle

from edgegait.training.evaluation import published
from edgegait.training.metrics import Answers, breakdown, calibration, difference, score
from edgegait.training.samples import Samples


def walks(person, female, view=90, condition=""):
    blank = np.broadcast_to(np.uint8(0), (len(person), 128, 88))
    return Samples.of(blank, person, female, view, condition)


def answers(p_female, view=90):
    p_female = np.asarray(p_female, float)
    return Answers(p_female, abs(p_female - 0.5) > 0.2, np.broadcast_to(view, len(p_female)))


@given(st.integers(0, 1000))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    person = np.arange(90) % 9
    female = person < 3
    p_female = np.round(np.clip(random.normal(0.35 + 0.3 * female, 0.25), 0, 1), 1) * 0.99
    said, sure = p_female > 0.5, abs(p_female - 0.5) > 0.2
    scores = score(walks(person, female), answers(p_female))
    for name, value in {
        "ccr": oracle.accuracy_score(female, said),
        "balanced_accuracy": oracle.balanced_accuracy_score(female, said),
        "recall_female": oracle.recall_score(female, said),
        "recall_male": oracle.recall_score(~female, ~said),
        "auc": oracle.roc_auc_score(female, p_female),
        "unknown": 1 - sure.mean(),
        "answered_balanced_accuracy": oracle.balanced_accuracy_score(female[sure], said[sure]),
    }.items():
        assert scores[name]["value"] == pytest.approx(value, abs=1e-5)
        assert 0 <= scores[name]["low"] <= scores[name]["value"] <= scores[name]["high"] <= 1


@pytest.mark.parametrize(("right", "women"), [(4, 4), (15, 20), (180, 200)])
@pytest.mark.parametrize("walks_each", [1, 50])
def test_intervals_count_people_not_walks(right, women, walks_each):
    person = np.repeat(np.arange(women), walks_each)
    recall = score(walks(person, True), answers(person < right))["recall_female"]
    jeffreys = beta(right + 0.5, women - right + 0.5).ppf([0.025, 0.975])
    assert [recall["low"], recall["high"]] == pytest.approx(jeffreys, abs=0.06 / women**0.5)


def test_a_paired_difference_agrees_with_scipys_and_is_tighter_than_either_score():
    random = np.random.default_rng(0)
    first = random.random(400) < 0.7
    second = first | (random.random(400) < 0.15)
    samples = walks(np.repeat(np.arange(400), 3), True)
    gain = difference(samples, *(answers(one.repeat(3)) for one in (first, second)))["ccr"]
    expected = bootstrap([second.astype(int) - first], np.mean, random_state=0).confidence_interval
    assert [gain["low"], gain["high"]] == pytest.approx(list(expected), abs=0.007)
    alone = score(samples, answers(first.repeat(3)))["ccr"]
    assert 0 < gain["low"] < gain["high"] < gain["low"] + (alone["high"] - alone["low"]) / 1.5


def test_one_gender_has_no_balanced_score_and_no_probability_is_wrong():
    scores = score(walks([1, 2], False), answers([0.1, np.nan]))
    assert scores["balanced_accuracy"] is scores["auc"] is scores["recall_female"] is None
    assert (scores["ccr"]["value"], scores["unknown"]["value"]) == (0.5, 0.5)


def test_angles_are_compared_round_the_circle():
    scores = score(walks(range(4), True, 0), answers([1] * 4, [345, 18, 19, -1]))
    assert scores["view_accuracy"]["value"] == 0.5


def test_the_breakdown_scores_each_group_alone():
    samples = walks([1, 1, 2, 2], [1, 1, 0, 0], [0, 90, 0, 90], ["bag", "normal", "bag", "bag"])
    parts = breakdown(samples, answers([1, 0, 0, 0]))
    assert {view: one["ccr"]["value"] for view, one in parts["by_view"].items()} == {0: 1, 90: 0.5}
    assert [(name, one["walks"]) for name, one in parts["by_condition"].items()] == [
        ("normal", 1),
        ("bag", 3),
    ]


def test_calibration_weighs_the_genders_equally():
    (only,) = calibration(walks(range(10), np.arange(10) < 1), answers([0.5] * 10))
    assert only == {"p_female": 0.5, "share_female": 0.5, "walks": 10}


@given(st.integers(2, 9), st.integers(2, 30), st.integers(2, 7), st.integers(0, 99))
def test_folds_keep_people_whole_and_spread_each_gender(women, men, count, seed):
    person = np.tile(np.arange(women + men), 3)
    samples = walks(person, person < women)
    folds = samples.folds(count, seed)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(set(person[fold]).isdisjoint(person[~fold]) for fold in folds)
    assert np.ptp([samples[fold].headcount() for fold in folds], axis=0).max() <= 1


def test_the_papers_significance_test():
    table = {"GaitSet": published.GAITSET, "paper": published.PAPER}
    test = published.significance(table, "GaitSet", "paper")
    assert (round(test.t, 3), round(test.p, 6)) == (-2.887, 0.007729)
    assert round(100 * np.mean(list(published.PAPER.values())), 2) == 95.33
