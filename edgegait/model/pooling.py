"""From the scores of one person's silhouettes, and of their GEI, to one answer."""

import math
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from edgegait.errors import ModelError
from edgegait.events import Estimate

# `person` tells people from other shapes, `body` judges a whole one and `upper` one down to the
# waist. The last three add to `body` what is particular to the way that someone faces.
FORESTS = ("person", "body", "upper", "body_front", "body_side", "body_back")
PERSON, BODY, UPPER, FIRST_FACING = range(4)
LEAST_FAMILIARITY = -2.0

# Fewer silhouettes than this are no gait cycle.
CYCLE_FRAMES = 10
# A body of this many pixels shows all that the forests use.
FULL_HEIGHT = 100
# The leading features are the block DCT down to the chest. Between stills of one person, taken
# seconds apart, their variances usually sum to `USUAL_SPREAD`.
LOOK_FEATURES, USUAL_SPREAD = 72, 9.0
# One silhouette's own error, in variance, over the error that all of a person's silhouettes share.
NOISE = 1.2
# The first silhouette needs so much more log-odds, since the next may well overturn it.
EARLY_CAUTION = 0.6


def facing(view: float) -> int:
    """0 from the front, 1 from the side and 2 from behind."""
    turn = abs((view + 180) % 360 - 180)
    return int(turn >= 55) + int(turn >= 125)


def size_weight(height: float) -> float:
    return min(height / FULL_HEIGHT, 1.0)


def logistic(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * odds)


def log_odds(p_female: float) -> float:
    return 2 * math.atanh(min(max(2 * p_female - 1, -0.9999), 0.9999))


@dataclass(frozen=True)
class Pooling:
    """The silhouettes' log-odds are `slope * Pool.margin + offset`.

    A GEI's take `gait_share` of the whole. Within `doubt` of 0, the answer is unsure.
    """

    slope: float = 1.0
    offset: float = 0.0
    gait_share: float = 0.0
    doubt: float = 0.2

    def __post_init__(self) -> None:
        numbers = all(isinstance(one, int | float) and math.isfinite(one) for one in astuple(self))
        if not (numbers and 0 <= self.gait_share <= 1 and self.doubt >= 0):
            raise ModelError("invalid pooling")

    def odds(self, pool: "Pool", gait_p_female: float | None = None) -> float:
        odds = self.slope * pool.margin + self.offset
        if gait_p_female is None:
            return odds
        return odds + self.gait_share * (log_odds(gait_p_female) - odds)

    def decide(self, pool: "Pool", odds: float, view: int | None) -> Estimate:
        if abs(odds) <= self.doubt + EARLY_CAUTION / pool.weight:
            return Estimate("unknown", logistic(odds), view, "unsure")
        return Estimate("female" if odds > 0 else "male", logistic(odds), view, None)


class Pool:
    """One person's scored silhouettes. The more alike they look, the fewer they count as."""

    def __init__(self) -> None:
        self.weight = 0.0
        self._margins = self._squared_weights = self._squared_looks = 0.0
        self._looks = np.zeros(LOOK_FEATURES)

    def add(self, features: NDArray[np.float32], margin: float, weight: float = 1.0) -> None:
        look = features[:LOOK_FEATURES].astype(float)
        self.weight += weight
        self._margins += weight * margin
        self._squared_weights += weight * weight
        self._squared_looks += weight * float(np.square(look).sum())
        self._looks += weight * look

    @property
    def spread(self) -> float:
        """The summed variance of the looks."""
        freedom = self.weight - self._squared_weights / self.weight
        if freedom < 1e-6:
            return 0.0
        # Not dot(): OpenBLAS rounds by the CPU, and faults on an emulated Ivy Bridge.
        return (self._squared_looks - float(np.square(self._looks).sum()) / self.weight) / freedom

    @property
    def margin(self) -> float:
        """The mean margin, shrunk by the error that so few distinct silhouettes leave in it."""
        likeness = max(1 - self.spread / USUAL_SPREAD, 0)
        distinct = self.weight / (1 + max(self.weight - 1, 0) * likeness)
        return self._margins / self.weight * distinct * (1 + NOISE) / (distinct + NOISE)
