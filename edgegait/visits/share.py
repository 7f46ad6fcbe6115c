"""The share of women among visitors, given a model that errs and at times gives no answer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

Z = 1.96
_SHARES = np.linspace(0, 1, 201)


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

        The recalls there include the unsure, whom a visits file holds as unknown, so their
        middles are raised by what leaving those out gained. Their low ends stay.
        """
        try:
            every = scores["all"]
            answered = every.get("answered_balanced_accuracy") or every["balanced_accuracy"]
            gain = max(answered["value"] - every["balanced_accuracy"]["value"], 0)
            women, men = (
                Rate(min(one["value"] + gain, 1), one["low"], min(one["high"] + gain, 1))
                for one in (every["recall_female"], every["recall_male"])
            )
        except (KeyError, TypeError):
            return None
        protocol = f"{every.get('people', 'some')} people: {scores.get('protocol', 'held out')}"
        return cls(women, men, protocol) if women.value + men.value > 1 else None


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
        low, high = low * answered / everyone, (high * answered + unknown) / everyone
        rates.append(Rate(middle, float(low), float(high)))
    return rates
