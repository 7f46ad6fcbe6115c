"""Adapting a model to one camera's walks or stills, by continued boosting and recalibration."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np

from edgegait.errors import ModelError
from edgegait.model.boosters import TrainedModel
from edgegait.model.manifest import SHARED_FORESTS
from edgegait.training.fitting import trainer
from edgegait.training.fitting.boosting import Forests
from edgegait.training.fitting.gender_forests import gender_forests
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.fitting.shared_forests import walker_forest
from edgegait.training.progress import Progress, no_progress
from edgegait.training.recipes import DEFAULT, Boosting, SilhouetteRecipe
from edgegait.training.samples import Samples

DRAWS = 3000
# The base's knowledge outweighs a few volunteers, so the trees grow in number with the people
# of the scarcer gender: 10 for one, 40 for two, and so on.
TREES_FOR_ONE_PAIR = 10
MAX_TREES = 150
LEARNING_RATE = 0.12
# A few people teach the head and shoulders; lower down they teach their own coats and bags.
GENDER_ROWS = 6
SILHOUETTE_DRAWS, SILHOUETTE_RATE = 20_000, 0.05


def adapt(
    base: TrainedModel,
    samples: Samples,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> TrainedModel:
    """Add trees to the forests of each kind that the data has and the base scores."""
    trainer.require_both_genders(samples)
    provenance = {"base": base.manifest.provenance, "seed": seed}
    manifest = dataclasses.replace(base.manifest, provenance=provenance, scores={})
    model, walks = TrainedModel(manifest, base.forests), samples[samples.is_walk]
    share = manifest.pooling.gait_share if manifest.pooling else 0
    adapts_silhouettes = manifest.pooling and trainer.has_both(samples.outlined())
    if not (len(walks) or manifest.pooling):
        raise ModelError("cannot adapt: the base model scores only GEIs, and these are stills")
    if trainer.has_both(walks) or not adapts_silhouettes:
        trainer.require_both_genders(walks)
        model, share = _adapt_gait(model, walks, seed, threads, progress), trainer.OWN_GAIT_SHARE
    if not adapts_silhouettes:
        pooling = manifest.pooling and dataclasses.replace(manifest.pooling, gait_share=share)
        return TrainedModel(dataclasses.replace(model.manifest, pooling=pooling), model.forests)
    boosting = Boosting(4, SILHOUETTE_RATE, _trees(samples.outlined()))
    recipe, folds = SilhouetteRecipe(boosting, SILHOUETTE_DRAWS, 0), DEFAULT.calibration_folds
    return trainer.with_silhouettes(model, samples, recipe, folds, share, seed, threads, progress)


def _trees(samples: Samples) -> int:
    return min(TREES_FOR_ONE_PAIR * min(samples.headcount()) ** 2, MAX_TREES)


def _adapt_gait(
    base: TrainedModel, samples: Samples, seed: int, threads: int | None, progress: Progress
) -> TrainedModel:
    """Only the forests that answer at these walks' angles change."""
    manifest = dataclasses.replace(
        samples.remembered(base.manifest), silhouettes=trainer.masks_of(samples)
    )
    recipe = dataclasses.replace(
        DEFAULT,
        boosting={0: Boosting(3, LEARNING_RATE, _trees(samples))},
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
    adapted = trainer.assembled(manifest, shared, by_angle, samples, folds)
    return TrainedModel(adapted.manifest, [*adapted.forests, *base.silhouette_forests])
