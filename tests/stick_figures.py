"""Stick figures whose gender and angle are easy to learn, and a recipe that learns them fast."""

import dataclasses
from functools import cache

import cv2
import numpy as np

from edgegait.training.fitting import fit
from edgegait.training.outlines import Outlines
from edgegait.training.recipes import DEFAULT, Boosting, SilhouetteRecipe
from edgegait.training.samples import Samples

QUICK_SILHOUETTES = SilhouetteRecipe(Boosting(3, 0.3, 30), 1600, 0)
QUICK = dataclasses.replace(
    DEFAULT,
    boosting={0: Boosting(2, 0.3, 25)},
    blocks=tuple(block for block in range(176) if 3 <= block % 11 <= 7),
    coefficients=3,
    draws=400,
    shared_draws=1000,
    silhouettes=QUICK_SILHOUETTES,
)


def figure(long_hair, view, rng):
    picture = np.zeros((128, 88), np.float32)
    side = np.sin(np.radians(view))
    half = int(rng.integers(11, 14) - 4 * abs(side))
    cv2.circle(picture, (round(44 - 5 * side), 9), 8, 1, -1)
    cv2.rectangle(picture, (44 - half, 22), (43 + half, 72), 1, -1)
    if long_hair:
        cv2.rectangle(picture, (34, 8), (53, 24), 1, -1)
    for sign in (-1, 1):
        cv2.line(
            picture, (44 + sign * 4, 72), (round(44 + sign * (5 + 16 * abs(side))), 127), 0.8, 8
        )
    picture[60:66, 40:48] *= rng.uniform(0.9, 1, (6, 8))  # so that no two are the same
    return cv2.GaussianBlur(picture, (0, 0), 1).clip(0, 1)


def figures(people, views=(0, 90), women_have_long_hair=True, outlined=False):
    """Even people are women. Each walks twice at each view."""
    rng = np.random.default_rng(people[0])
    person, view = np.array([(one, angle) for one in people for angle in views * 2]).T
    female = person % 2 == 0
    rows = zip(female == women_have_long_hair, view, strict=True)
    energies = np.array([figure(*row, rng) for row in rows])
    masks = np.uint8(255) * (energies > 0.4) if outlined else ()
    outlines = [Outlines.of_walk([mask]) for mask in masks]
    return Samples.of(energies, person, female, view, outlines=outlines)


@cache
def quick_model():
    return fit(figures(range(12)), QUICK)


@cache
def outlined_model():
    return fit(figures(range(12), outlined=True), QUICK)


def accuracy(model, samples):
    answers = model.predict_many(samples.energies(), samples.view)
    return np.mean(np.array([answer.p_female for answer in answers]).round() == samples.female)
