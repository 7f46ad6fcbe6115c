"""Scores, with intervals that count people rather than walks.

One person's walks are alike, so intervals come from a Bayesian bootstrap over people. It adds
one imagined person whose answers are a toss-up (Jeffreys' prior): a plain bootstrap would claim
certainty whenever a handful of people all happen to be right.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from edgegait.events import Estimate
from edgegait.model.angles import angle_between, binned
from edgegait.training.samples import Samples, Selection

DRAWS = 1000
VIEW_TOLERANCE = 18
RANK_BINS = 256

Floats = NDArray[np.floating[Any]]


class Answers(NamedTuple):
    """A model's answers, one per walk. A missing `p_female` is NaN, a missing `view` -1."""

    p_female: Floats
    answered: Selection
    view: NDArray[np.int_]

    @classmethod
    def of(cls, estimates: Sequence[Estimate]) -> Self:
        return cls(
            np.array([one.p_female for one in estimates], float),
            np.array([one.gender != "unknown" for one in estimates], bool),
            np.array([-1 if one.view is None else one.view for one in estimates], int),
        )

    def take(self, chosen: NDArray[Any]) -> Self:
        return type(self)(self.p_female[chosen], self.answered[chosen], self.view[chosen])


class Interval(TypedDict):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float


class Scores(TypedDict):
    """A score is None where the walks cannot give it, such as AUC with one gender."""

    people: int
    women: int
    walks: int
    ccr: Interval | None
    balanced_accuracy: Interval | None
    recall_female: Interval | None
    recall_male: Interval | None
    auc: Interval | None
    unknown: Interval | None
    answered_balanced_accuracy: Interval | None
    answered_recall_female: Interval | None
    answered_recall_male: Interval | None
    view_accuracy: Interval | None


class Breakdown(TypedDict):
    all: Scores
    by_view: dict[int, Scores]
    by_condition: dict[str, Scores]
    by_site: dict[str, Scores]


class _Drawn(NamedTuple):
    value: float
    draws: Floats


class _Bootstrap:
    def __init__(self, person: NDArray[np.str_], seed: int) -> None:
        people, self.index = np.unique(person, return_inverse=True)
        self.people = len(people)
        self.random = np.random.default_rng(seed)
        self.weights = self.random.standard_exponential((DRAWS, self.people), np.float32)

    def _histograms(self, bins: NDArray[Any], size: int, among: Selection) -> Floats:
        """For each draw, the share of the walks `among` that fall in each bin."""
        counts = np.bincount(self.index[among] * size + bins[among], minlength=self.people * size)
        by_person = counts.reshape(self.people, size).astype(np.float32)
        drawn = self.weights @ by_person
        walks_each = among.sum() / by_person.any(axis=1).sum()
        drawn += walks_each * self.random.gamma(1 / size, size=(DRAWS, size))
        shares: Floats = drawn / drawn.sum(axis=1, keepdims=True)
        return shares

    def share(self, hit: Selection, among: Selection) -> _Drawn | None:
        if not among.any():
            return None
        return _Drawn(float(hit[among].mean()), self._histograms(hit, 2, among)[:, 1])

    def auc(self, p_female: Floats, female: Selection) -> _Drawn | None:
        women, men = int(female.sum()), int((~female).sum())
        if not women or not men:
            return None
        ranks = rankdata(np.nan_to_num(p_female, nan=0.5))
        value = (ranks[female].mean() - (women + 1) / 2) / men
        bins = ((ranks - 1) * RANK_BINS / len(ranks)).astype(int)
        hers = self._histograms(bins, RANK_BINS, female)
        his = self._histograms(bins, RANK_BINS, ~female)
        return _Drawn(float(value), (hers * (his.cumsum(axis=1) - his / 2)).sum(axis=1))

    def gain(self, first: Selection, second: Selection, among: Selection) -> _Drawn | None:
        """The share of hits in `second` less that in `first`, on the same people in each draw."""
        if not among.any():
            return None
        change = second.astype(int) - first
        shares = self._histograms(change + 1, 3, among)
        return _Drawn(float(change[among].mean()), shares[:, 2] - shares[:, 0])


def _right(samples: Samples, answers: Answers) -> Selection:
    return np.where(samples.female, answers.p_female >= 0.5, answers.p_female < 0.5)


def _balanced(one: _Drawn | None, other: _Drawn | None) -> _Drawn | None:
    if one is None or other is None:
        return None
    return _Drawn((one.value + other.value) / 2, (one.draws + other.draws) / 2)


def _interval(drawn: _Drawn | None) -> Interval | None:
    if drawn is None:
        return None
    low, high = np.quantile(drawn.draws, [0.025, 0.975]).tolist()
    value = drawn.value
    return Interval(
        value=round(value, 5), low=round(min(low, value), 5), high=round(max(high, value), 5)
    )


def score(samples: Samples, answers: Answers, seed: int = 0) -> Scores:
    """Score the likelier gender of every walk; a walk with no probability counts as wrong."""
    female, everyone = samples.female, np.ones(len(samples), bool)
    right = _right(samples, answers)
    turn = angle_between(answers.view, samples.view)
    draw = _Bootstrap(samples.person, seed)
    hers, his = draw.share(right, female), draw.share(right, ~female)
    answered = [draw.share(right, answers.answered & gender) for gender in (female, ~female)]
    close = (answers.view >= 0) & (turn <= VIEW_TOLERANCE)
    return Scores(
        people=draw.people,
        women=len(np.unique(draw.index[female])),
        walks=len(samples),
        ccr=_interval(draw.share(right, everyone)),
        balanced_accuracy=_interval(_balanced(hers, his)),
        recall_female=_interval(hers),
        recall_male=_interval(his),
        auc=_interval(draw.auc(answers.p_female, female)),
        unknown=_interval(draw.share(~answers.answered, everyone)),
        answered_balanced_accuracy=_interval(_balanced(*answered)),
        answered_recall_female=_interval(answered[0]),
        answered_recall_male=_interval(answered[1]),
        view_accuracy=_interval(draw.share(close, samples.view_known)),
    )


def difference(
    samples: Samples, first: Answers, second: Answers, seed: int = 0
) -> dict[str, Interval | None]:
    """The scores of `second` less those of `first`, paired by person."""
    draw = _Bootstrap(samples.person, seed)
    rights = _right(samples, first), _right(samples, second)
    hers, his = draw.gain(*rights, samples.female), draw.gain(*rights, ~samples.female)
    return {
        "ccr": _interval(draw.gain(*rights, np.ones(len(samples), bool))),
        "balanced_accuracy": _interval(_balanced(hers, his)),
        "recall_female": _interval(hers),
        "recall_male": _interval(his),
    }


def breakdown(samples: Samples, answers: Answers, seed: int = 0) -> Breakdown:
    """Scores for all walks, and for each angle, named condition and site."""

    def part(chosen: Selection) -> Scores:
        return score(samples[chosen], answers.take(chosen), seed)

    angle = binned(samples.view)
    conditions = sorted(set(samples.condition.tolist()) - {""}, key=lambda c: (c != "normal", c))
    sites = sorted(set(samples.site.tolist()) - {""})
    return Breakdown(
        all=score(samples, answers, seed),
        by_view={view: part(angle == view) for view in np.unique(angle).tolist()},
        by_condition={name: part(samples.condition == name) for name in conditions},
        by_site={name: part(samples.site == name) for name in sites if len(sites) > 1},
    )


class CalibrationBin(TypedDict):
    p_female: float
    share_female: float
    walks: int


def calibration(samples: Samples, answers: Answers, bins: int = 10) -> list[CalibrationBin]:
    """How often walks given each probability were women's, were the genders equally common."""
    scored = ~np.isnan(answers.p_female)
    p_female, female = answers.p_female[scored], samples.female[scored]
    if female.all() or not female.any():
        return []
    weight = np.where(female, 1 / female.sum(), 1 / (~female).sum())
    place = np.minimum((p_female * bins).astype(int), bins - 1)
    return [
        CalibrationBin(
            p_female=round(float(np.average(p_female[inside], weights=weight[inside])), 5),
            share_female=round(float(np.average(female[inside], weights=weight[inside])), 5),
            walks=int(inside.sum()),
        )
        for inside in (place == number for number in np.unique(place))
    ]


def calibration_error(samples: Samples, answers: Answers) -> float:
    """The mean gap between `p_female` and the share of women, were the genders equally common."""
    scored = ~np.isnan(answers.p_female)
    p_female, female = answers.p_female[scored], samples.female[scored]
    weight = 0.5 / np.bincount(female)[female.astype(int)]
    place = np.minimum((p_female * 10).astype(int), 9)
    return round(float(np.abs(np.bincount(place, weight * (p_female - female))).sum()), 5)
