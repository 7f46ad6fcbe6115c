"""The forests that judge single silhouettes, and their calibration."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait._native.model import SILHOUETTE_FEATURES, Pool
from edgegait.energy import silhouette_features
from edgegait.model.boosters import Floats, margins
from edgegait.model.pooling import BODY, FIRST_FACING, FORESTS, PERSON, UPPER, Pooling
from edgegait.model.trees import widened_sum
from edgegait.training.fitting import silhouette_draws as draws
from edgegait.training.fitting.boosting import EVEN, LOGISTIC, Forests, grow
from edgegait.training.fitting.calibration import platt_line
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.progress import Progress, no_progress
from edgegait.training.recipes import Boosting, SilhouetteRecipe
from edgegait.training.samples import Samples, Selection

# Each stage grows a few trees on its own random rows and features. XGBoost's own sampling would
# still pass over the whole table for every tree.
STAGE_TREES, STAGE_ROWS, STAGE_FEATURES = 25, 60_000, 220
PARAMETERS = {"max_bin": 32, "colsample_bynode": 0.15, "min_child_weight": 20}
# Leaves are shrunk by this many silhouettes that say nothing, for each of a stage's.
SHRINKAGE = 1 / 600
PERSON_BOOSTING, PERSON_DRAWS = Boosting(5, 0.25, 150), 20_000
# The shares of the body's trees and draws that the lesser forests get.
UPPER_SHARE, FACING_SHARE = 0.6, 0.1
# With so many people of each gender, one held-out fold calibrates well enough.
MANY_PEOPLE = 300


class Table(NamedTuple):
    """`features` has a column for each silhouette, so that a few features are quickly taken."""

    features: Floats
    target: Selection
    faces: NDArray[np.int_]
    rows: NDArray[np.int_]


def silhouette_forests(
    samples: Samples,
    recipe: SilhouetteRecipe,
    folds: Sequence[Selection],
    seed: int,
    threads: int | None = None,
    progress: Progress = no_progress,
    base: tuple[Pooling, Sequence[xgboost.Booster]] | None = None,
) -> tuple[Pooling, Forests]:
    """`pooling.FORESTS`, or those of `base` with more trees, calibrated on the held-out folds."""
    pooling = base[0] if base else Pooling()
    earlier: Sequence[xgboost.Booster | None] = base[1] if base else [None] * len(FORESTS)
    if min(samples.headcount()) >= MANY_PEOPLE:
        folds = folds[:1]
    boosting = recipe.boosting
    shares = {BODY: 1, UPPER: UPPER_SHARE, PERSON: min(PERSON_DRAWS / recipe.draws, 1)}
    jobs = [partial(_table, samples, recipe, kind, share) for kind, share in shares.items()]
    body, upper, people = run_jobs(jobs, seed, threads, progress)

    def body_forests(rng: np.random.Generator) -> Forests:
        forest, start = _staged(body, True, boosting, rng, earlier[BODY])
        few = _fewer(boosting, FACING_SHARE)
        return [forest] + [
            _staged(body, body.faces == face, few, rng, before, start)[0]
            for face, before in enumerate(earlier[FIRST_FACING:])
        ]

    def one(
        table: Table, kept: Selection | bool, boosting: Boosting, kind: int
    ) -> Callable[[np.random.Generator], Forests]:
        return lambda rng: [_staged(table, kept, boosting, rng, earlier[kind])[0]]

    growing = [
        body_forests,
        one(upper, True, _fewer(boosting, UPPER_SHARE), UPPER),
        one(people, True, _fewer(PERSON_BOOSTING, 0.3 if base else 1), PERSON),
        # A simulated row is -1, and so takes the appended value.
        *(one(body, ~np.append(fold, False)[body.rows], boosting, BODY) for fold in folds),
    ]
    (whole, *by_facing), (waist_up,), (person,), *without = run_jobs(
        growing, seed + 1, threads, progress
    )
    if folds:
        pooling = _calibrated(pooling, samples, folds, [forests[0] for forests in without])
    return pooling, [person, whole, waist_up, *by_facing]


def _fewer(boosting: Boosting, share: float) -> Boosting:
    return boosting._replace(trees=max(round(boosting.trees * share), 1))


def _table(
    samples: Samples, recipe: SilhouetteRecipe, kind: int, share: float, rng: np.random.Generator
) -> Table:
    most = round(share * recipe.draws)
    real = min(most, draws.MAX_COPIES * int(samples.silhouettes.sum()))
    # Where real people are few, simulated ones take their place, up to as many again.
    simulated = round(
        recipe.simulated_share * most + min(most - real, real) * bool(recipe.simulated_share)
    )
    features = np.empty(
        (SILHOUETTE_FEATURES, (real + simulated) * (1 + (kind == PERSON))), np.float32
    )
    labels, filled = [], 0
    for pictures, target, faces, rows in draws.draw(samples, real, simulated, rng):
        pictures = draws.varied(draws.tilted(pictures, rng), rng, upper=kind == UPPER)
        if kind == PERSON:
            pictures = np.vstack([pictures, draws.not_people(pictures, rng)])
            target, faces, rows = np.repeat([True, False], len(rows)), *np.tile([faces, rows], 2)
        features[:, filled : filled + len(rows)] = silhouette_features(pictures).T
        labels.append((target, faces, rows))
        filled += len(rows)
    return Table(features[:, :filled], *map(np.concatenate, zip(*labels, strict=True)))


def _staged(
    table: Table,
    kept: Selection | bool,
    boosting: Boosting,
    rng: np.random.Generator,
    base: xgboost.Booster | None,
    start: Floats | None = None,
) -> tuple[xgboost.Booster, Floats]:
    """A forest that corrects the margins `start`, and the margins of the `kept` rows after it."""
    chosen = np.flatnonzero(np.broadcast_to(kept, len(table.target)))
    if not len(chosen):
        # With no silhouette that faces this way, the forest adds nothing.
        chosen, boosting = np.arange(1), boosting._replace(learning_rate=0, trees=1)
    margin = np.zeros(len(chosen), np.float32) if start is None else start[chosen]
    parts: list[tuple[xgboost.Booster, Sequence[int]]] = []
    if base:
        margin += margins(base, table.features[:, chosen].T)
        parts.append((base, range(SILHOUETTE_FEATURES)))
    varying = np.flatnonzero(np.ptp(table.features[:, :: len(table.target) // 500 + 1], axis=1))
    varying = varying if len(varying) else np.arange(1)
    for done in range(0, boosting.trees, STAGE_TREES):
        columns = np.sort(rng.permutation(varying)[:STAGE_FEATURES])
        features = np.ascontiguousarray(table.features[columns].T[chosen])
        rows = np.sort(rng.permutation(len(chosen))[:STAGE_ROWS])
        stage = boosting._replace(trees=min(STAGE_TREES, boosting.trees - done))
        target, shrinkage = table.target[chosen[rows]], {"lambda": max(SHRINKAGE * len(rows), 20)}
        parameters = PARAMETERS | LOGISTIC | EVEN | shrinkage
        forest = grow(features[rows], target, stage, parameters, rng, start=margin[rows])
        margin += margins(forest, features)
        parts.append((forest, columns.tolist()))
    return widened_sum(parts, SILHOUETTE_FEATURES), margin


def _calibrated(
    pooling: Pooling, samples: Samples, folds: Sequence[Selection], forests: Forests
) -> Pooling:
    """On each held-out row's silhouettes as they were seen, and on as many filmed ones."""
    rows, pooled = [], []
    for fold, forest in zip(folds, forests, strict=True):
        groups = []
        for row in np.flatnonzero(fold).tolist():
            outlines = samples.outlines(row)
            filmed = outlines.pictures[outlines.filmed]
            for pictures in (outlines.seen, filmed[:: len(filmed) // len(outlines.seen) or 1]):
                if len(pictures):
                    rows.append(row)
                    groups.append(silhouette_features(pictures))
        scores = iter(margins(forest, np.vstack(groups)).tolist())
        for group in groups:
            pool = Pool()
            for features in group:
                pool.add(features, next(scores))
            pooled.append(pool.margin)
    prior = pooling.slope, pooling.offset
    slope, offset = platt_line(samples[rows], np.array(pooled, np.float32), prior)
    return dataclasses.replace(pooling, slope=slope, offset=offset)
