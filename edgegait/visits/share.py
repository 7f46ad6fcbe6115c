"""The share of women among visitors, given a model that errs and at times gives no answer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

Z = 1.96
_SHARES = np.linspace(0, 1, 401)


class Rate(NamedTuple):
    """A share and its 95% interval."""

    value: float
    low: float
    high: float


class Accuracy(NamedTuple):
    """How often an answer about a woman is right, and one about a man."""

    women: Rate
    men: Rate
    protocol: str

    @classmethod
    def of(cls, scores: Mapping[str, Any]) -> Self | None:
        """From a manifest's scores; None if the model was not measured, or did no better than luck.

        A visits file holds the unsure as unknown, so the recalls among answers are wanted. Their
        intervals also reach the lean toward one gender at each site left out of training.
        """
        try:
            every = scores["all"]
            sites = scores.get("peta", {}).get("by_site", {}).values()
            shifts = [_lean(site) - _lean(every) for site in sites]
            women = _widened(_answered_recall(every, "female"), shifts)
            men = _widened(_answered_recall(every, "male"), [-shift for shift in shifts])
        except (KeyError, TypeError):
            return None
        protocol = f"{every.get('people', 'some')} people: {scores.get('protocol', 'held out')}"
        return cls(women, men, protocol) if women.value + men.value > 1 else None


def _lean(scores: Mapping[str, Any]) -> float:
    """How far the answers favour women: half the gap between the recalls."""
    return (_answered_recall(scores, "female").value - _answered_recall(scores, "male").value) / 2


def _widened(rate: Rate, shifts: Sequence[float]) -> Rate:
    reached = [rate.low, rate.high, *(rate.value + shift for shift in shifts)]
    return Rate(rate.value, max(min(reached), 0), min(max(reached), 1))


def _answered_recall(scores: Mapping[str, Any], gender: str) -> Rate:
    if stated := scores.get(f"answered_recall_{gender}"):
        return Rate(stated["value"], stated["low"], stated["high"])
    # Else raise the plain recall by what leaving the unsure out gained; its low end stays.
    overall, recall = scores["balanced_accuracy"], scores[f"recall_{gender}"]
    gain = max((scores.get("answered_balanced_accuracy") or overall)["value"] - overall["value"], 0)
    return Rate(min(recall["value"] + gain, 1), recall["low"], min(recall["high"] + gain, 1))


FAULTLESS = Accuracy(Rate(1, 1, 1), Rate(1, 1, 1), "")


def share_of_women(counts: Sequence[tuple[int, int, int]], accuracy: Accuracy) -> list[Rate | None]:
    """For each count of female, male and unknown answers; None where nobody got an answer.

    The middle is Rogan and Gladen's correction of the answers. The interval holds every share of
    women that could have given them, and reaches from no unknown being a woman to all of them.
    """
    rates: list[Rate | None] = []
    women, men, shares = accuracy.women, accuracy.men, _SHARES
    expected = shares * women.value + (1 - shares) * (1 - men.value)
    luck = shares * women.value * (1 - women.value) + (1 - shares) * men.value * (1 - men.value)
    # The squared errors of the two measured rates, as they would raise or lower the answers.
    up = (shares * (women.high - women.value)) ** 2 + ((1 - shares) * (men.value - men.low)) ** 2
    down = (shares * (women.value - women.low)) ** 2 + ((1 - shares) * (men.high - men.value)) ** 2
    for female, male, unknown in counts:
        if not (answered := female + male):
            rates.append(None)
            continue
        said, everyone = female / answered, answered + unknown
        middle = min(max((said + men.value - 1) / (women.value + men.value - 1), 0), 1)
        noise = Z * Z * luck / answered
        step = 0.5 / answered  # a count is whole
        low = shares[expected + np.sqrt(up + noise) >= said - step].min(initial=middle)
        high = shares[expected - np.sqrt(down + noise) <= said + step].max(initial=middle)
        # The true ends lie between the shares that were tried.
        low, high = np.clip([low - _SHARES[1], high + _SHARES[1]], 0, 1)
        low, high = low * answered / everyone, (high * answered + unknown) / everyone
        rates.append(Rate(middle, float(low), float(high)))
    return rates
