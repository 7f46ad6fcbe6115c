"""Turning held-out people's margins into probabilities at an even prior, and an unsure band."""

import dataclasses

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from edgegait.model.manifest import Manifest
from edgegait.training.fitting.draws import even_weights
from edgegait.training.samples import Samples

# The band is the narrowest that reaches this balanced accuracy, or else the widest that still
# answers this share of normal walks.
TARGET_ACCURACY = 0.97
MIN_ANSWERED = 0.80
NARROWEST_BAND = (0.3, 0.7)
BAND_EDGES = np.arange(70, 91) / 100
# The model's own calibration counts as much as this many people.
PRIOR_PEOPLE = 1.0


def platt_line(
    held_out: Samples, margins: NDArray[np.float32], own: tuple[float, float]
) -> tuple[float, float]:
    """Platt's slope and offset. The evidence is counted in people, whose walks err together."""
    weight = even_weights(held_out.female)
    sign = np.where(held_out.female, 1, -1)
    people = 2 * min(held_out.headcount())
    # NumPy 1 would keep the loss in float32, where the minimiser sees no slope.
    prior, precise = np.array(own), margins.astype(float)

    def loss(line: NDArray[np.float64]) -> float:
        surprise = -np.mean(weight * log_expit(sign * (line[0] * precise + line[1])))
        return float(people * surprise + PRIOR_PEOPLE * np.sum((line - prior) ** 2) / 8)

    slope, offset = minimize(loss, prior, bounds=[(0.05, None), (None, None)]).x.round(4).tolist()
    return slope, offset


def calibrated(manifest: Manifest, held_out: Samples, margins: NDArray[np.float32]) -> Manifest:
    """The manifest with the calibration and the band that these GEIs' margins call for."""
    slope, offset = platt_line(held_out, margins, (manifest.slope, manifest.offset))
    normal = ~np.isin(held_out.condition, ["bag", "coat"])
    if len(set(held_out.female[normal])) < 2:
        normal[:] = True
    edge = _band_edge(expit(slope * margins[normal] + offset), held_out.female[normal])
    return dataclasses.replace(
        manifest, slope=slope, offset=offset, band=(round(1 - edge, 2), edge)
    )


def _band_edge(p_female: NDArray[np.float64], female: NDArray[np.bool_]) -> float:
    weight = even_weights(female)
    confidence = np.maximum(p_female, 1 - p_female)
    right = (p_female > 0.5) == female
    chosen = BAND_EDGES[0]
    for edge in BAND_EDGES:
        answered = confidence >= edge
        if np.average(answered, weights=weight) < MIN_ANSWERED:
            break
        chosen = edge
        if np.average(right[answered], weights=weight[answered]) >= TARGET_ACCURACY:
            break
    return float(chosen)
