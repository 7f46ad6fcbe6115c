"""Adapting a model to one camera's walks, by continued boosting and recalibration."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np

from edgegait.model.boosters import TrainedModel
from edgegait.model.manifest import SHARED_FORESTS
from edgegait.training.fitting import trainer
from edgegait.training.fitting.boosting import Forests
from edgegait.training.fitting.gender_forests import gender_forests
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.fitting.shared_forests import walker_forest
from edgegait.training.progress import Progress, no_progress
from edgegait.training.recipes import DEFAULT, Boosting
from edgegait.training.samples import Samples

DRAWS = 3000
# The base's knowledge outweighs a few volunteers, so the trees grow in number with the people
# of the scarcer gender: 10 for one, 40 for two, and so on.
TREES_FOR_ONE_PAIR = 10
MAX_TREES = 150
LEARNING_RATE = 0.12
# A few people teach the head and shoulders; lower down they teach their own coats and bags.
GENDER_ROWS = 6


def adapt(
    base: TrainedModel,
    samples: Samples,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> TrainedModel:
    """Add trees to the forests that answer at these walks' angles; the rest stay as they are."""
    trainer.require_both_genders(samples)
    manifest = dataclasses.replace(
        samples.remembered(base.manifest),
        provenance={"base": base.manifest.provenance, "seed": seed},
        scores={},
    )
    trees = min(TREES_FOR_ONE_PAIR * min(samples.headcount()) ** 2, MAX_TREES)
    recipe = dataclasses.replace(
        DEFAULT,
        boosting={0: Boosting(3, LEARNING_RATE, trees)},
        blocks=manifest.blocks,
        coefficients=manifest.coefficients,
        gender_rows=GENDER_ROWS,
        draws=DRAWS,
    )
    folds = trainer.calibration_folds(samples, recipe.calibration_folds, seed)
    used = manifest.weights[np.unique(samples.view)].sum(axis=(0, 1))

    def continued(index: int, rng: np.random.Generator) -> Forests:
        forest = base.gender_forests[index]
        if not used[index]:
            return [forest] * (1 + len(folds))
        return gender_forests(samples, recipe, manifest.angles[index], folds, rng, forest)

    jobs: list[Callable[[np.random.Generator], Forests]] = [
        lambda rng: [walker_forest(samples, manifest, DRAWS, rng, base.forests[0])],
        *(partial(continued, index) for index in range(len(used))),
    ]
    walker, *by_angle = run_jobs(jobs, seed, threads, progress)
    shared = [*walker, *base.forests[1 : len(SHARED_FORESTS)]]
    return trainer.assembled(manifest, shared, by_angle, samples, folds)
