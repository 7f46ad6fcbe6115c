"""From the scores of one person's silhouettes, and of their GEI, to one answer."""

import math
from dataclasses import astuple, dataclass

from edgegait._native.model import Pool
from edgegait.errors import ModelError
from edgegait.events import Estimate
from edgegait.model.angles import angle_between

# `person` tells people from other shapes, `body` judges a whole one and `upper` one down to the
# waist. The last three add to `body` what is particular to the way that someone faces.
FORESTS = ("person", "body", "upper", "body_front", "body_side", "body_back")
PERSON, BODY, UPPER, FIRST_FACING = range(4)
LEAST_FAMILIARITY = -2.0

# Fewer silhouettes than this are no gait cycle.
CYCLE_FRAMES = 10
# A body of this many pixels shows all that the forests use.
FULL_HEIGHT = 100
# The first silhouette needs so much more log-odds, since the next may well overturn it.
EARLY_CAUTION = 0.6


def facing(view: float) -> int:
    """0 from the front, 1 from the side and 2 from behind."""
    turn = angle_between(view, 0)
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

    def odds(self, pool: Pool, gait_p_female: float | None = None) -> float:
        odds = self.slope * pool.margin + self.offset
        if gait_p_female is None:
            return odds
        return odds + self.gait_share * (log_odds(gait_p_female) - odds)

    def decide(self, pool: Pool, odds: float, view: int | None) -> Estimate:
        if abs(odds) <= self.doubt + EARLY_CAUTION / pool.weight:
            return Estimate("unknown", logistic(odds), view, "unsure")
        return Estimate("female" if odds > 0 else "male", logistic(odds), view, None)
