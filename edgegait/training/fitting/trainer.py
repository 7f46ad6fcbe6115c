"""Fitting a model to labelled walks and stills."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait.errors import ModelError
from edgegait.model.angles import binned
from edgegait.model.boosters import TrainedModel, block_importance, gender_margins
from edgegait.model.manifest import Manifest
from edgegait.model.trees import splits
from edgegait.training.fitting.boosting import Forests
from edgegait.training.fitting.calibration import NARROWEST_BAND, calibrated
from edgegait.training.fitting.gender_forests import gender_forests
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.fitting.shared_forests import shared_forests
from edgegait.training.fitting.silhouette_forests import silhouette_forests
from edgegait.training.progress import Progress, no_progress
from edgegait.training.recipes import Recipe, SilhouetteRecipe
from edgegait.training.samples import BATCH, Samples, Selection

# The share of an answer that the GEI takes, where its forests learned from the same walks as the
# silhouettes' did, and where they come from another model, which knows few real people.
OWN_GAIT_SHARE, BORROWED_GAIT_SHARE = 0.5, 0.1


def fit(
    samples: Samples,
    recipe: Recipe,
    *,
    gait: TrainedModel | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> TrainedModel:
    """Fit every forest, then calibrate on folds of people that were held out for it.

    The GEI forests are taken from `gait` if that is given, and from the simulated model if there
    are only stills.
    """
    require_both_genders(samples)
    walks = samples[samples.is_walk]
    if not recipe.silhouettes and not len(walks):
        raise ModelError(
            f"cannot train: the {recipe.name} preset needs walks, and these are stills"
        )
    if gait or (recipe.silhouettes and has_both(samples.outlined()) and not has_both(walks)):
        gait = gait or TrainedModel.load("simulated")
        provenance = {"recipe": recipe.name, "seed": seed}
        manifest = dataclasses.replace(
            gait.manifest, pooling=None, provenance=provenance, scores={}
        )
        model, share = TrainedModel(manifest, gait.gait_forests), BORROWED_GAIT_SHARE
    else:
        model, share = _fit_gait(walks, recipe, seed, threads, progress), OWN_GAIT_SHARE
    if not (recipe.silhouettes and has_both(samples.outlined())):
        return model
    folds = recipe.calibration_folds
    return with_silhouettes(
        model, samples, recipe.silhouettes, folds, share, seed, threads, progress
    )


def with_silhouettes(
    model: TrainedModel,
    samples: Samples,
    recipe: SilhouetteRecipe,
    fold_count: int,
    gait_share: float,
    seed: int,
    threads: int | None,
    progress: Progress,
) -> TrainedModel:
    """The model with forests for single silhouettes, or with more trees in those that it has."""
    samples, pooling = samples.outlined(), model.manifest.pooling
    folds = calibration_folds(samples, fold_count, seed)
    base = (pooling, model.silhouette_forests) if pooling else None
    pooling, forests = silhouette_forests(samples, recipe, folds, seed, threads, progress, base)
    pooling = dataclasses.replace(pooling, gait_share=gait_share)
    manifest = dataclasses.replace(samples.remembered(model.manifest), pooling=pooling)
    return TrainedModel(manifest, [*model.gait_forests, *forests])


def has_both(samples: Samples) -> bool:
    return all(samples.headcount())


def masks_of(walks: Samples) -> str:
    """The kind of silhouette that most of these GEIs were made of."""
    return "cutter" if walks.by_cutter.mean() > 0.5 else "mixture"


def _fit_gait(
    samples: Samples, recipe: Recipe, seed: int, threads: int | None, progress: Progress
) -> TrainedModel:
    manifest = Manifest(
        model_angles(samples, recipe),
        recipe.blocks,
        recipe.coefficients,
        recipe.blend,
        provenance={"recipe": recipe.name, "seed": seed},
        band=NARROWEST_BAND if recipe.calibration_folds else (0.5, 0.5),
        silhouettes=masks_of(samples),
    )
    folds = calibration_folds(samples, recipe.calibration_folds, seed)
    jobs: list[Callable[[np.random.Generator], Forests]] = [
        partial(shared_forests, samples, manifest, recipe.shared_draws),
        *(partial(gender_forests, samples, recipe, angle, folds) for angle in manifest.angles),
    ]
    shared, *by_angle = run_jobs(jobs, seed, threads, progress)
    _require_splits(manifest.angles, by_angle, recipe)
    return assembled(samples.remembered(manifest), shared, by_angle, samples, folds)


def _require_splits(angles: Sequence[int], by_angle: Sequence[Forests], recipe: Recipe) -> None:
    constant = [
        str(angle)
        for angle, forests in zip(angles, by_angle, strict=True)
        if not splits(forests[0])
    ]
    if constant:
        weight = recipe.parameters.get("min_child_weight", 1)
        other = "" if recipe.draws else ", or use the default preset"
        raise ModelError(
            f"cannot train: at {', '.join(constant)} degrees no tree found a split, so everyone "
            f"would get the same answer. The {recipe.name} preset's min_child_weight of {weight:g} "
            f"needs more walks by each gender at each angle: add people{other}"
        )


def require_both_genders(samples: Samples) -> None:
    for name, count in zip(("women", "men"), samples.headcount(), strict=True):
        if not count:
            raise ModelError(f"cannot train: the training data has no {name}")


def model_angles(samples: Samples, recipe: Recipe) -> tuple[int, ...]:
    require_both_genders(samples)
    views = binned(samples.view)
    angles = set(views.tolist())
    if not recipe.draws:
        angles = set(views[samples.female].tolist()) & set(views[~samples.female].tolist())
    if not angles:
        raise ModelError("cannot train: no angle has walks by both women and men")
    return recipe.angles or tuple(sorted(angles))


def calibration_folds(samples: Samples, wanted: int, seed: int) -> list[Selection]:
    """No folds, unless each can hold out a woman and a man and keep another of each."""
    count = min(wanted, *samples.headcount())
    return samples.folds(count, seed) if count > 1 else []


def assembled(
    manifest: Manifest,
    shared: Forests,
    by_angle: Sequence[Forests],
    samples: Samples,
    folds: Sequence[Selection],
) -> TrainedModel:
    """The model from each angle's `gender_forests`, calibrated if there are folds."""
    final, *without_fold = zip(*by_angle, strict=True)
    if folds:
        margins = np.empty(len(samples), np.float32)
        for fold, forests in zip(folds, without_fold, strict=True):
            margins[fold] = sample_margins(manifest, forests, samples[fold])
        manifest = calibrated(manifest, samples, margins)
    manifest = dataclasses.replace(manifest, importance=block_importance(manifest, final))
    return TrainedModel(manifest, [*shared, *final])


def sample_margins(
    manifest: Manifest, forests: Sequence[xgboost.Booster], samples: Samples
) -> NDArray[np.float32]:
    """Each walk's margin from these gender forests, at its own angle."""
    parts = (samples[start : start + 8 * BATCH] for start in range(0, len(samples), 8 * BATCH))
    layout = manifest.blocks, manifest.coefficients
    return np.concatenate(
        [gender_margins(manifest, forests, part.features(*layout), part.view) for part in parts]
    )
