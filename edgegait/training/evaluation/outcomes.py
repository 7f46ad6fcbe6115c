"""Asking a model, or one made in each fold, about labelled walks and stills."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from edgegait._native.model import Pool
from edgegait.energy import silhouette_features
from edgegait.errors import InputError
from edgegait.events import Estimate
from edgegait.model.manifest import Manifest
from edgegait.model.pooling import CYCLE_FRAMES
from edgegait.training.metrics import Answers
from edgegait.training.progress import Progress, no_progress
from edgegait.training.samples import BATCH, Samples, Selection


class UnscorableError(InputError):
    """Too few people are left that a model has not seen."""


class Predictor(Protocol):
    """A model, compiled or not."""

    @property
    def manifest(self) -> Manifest: ...

    def predict_many(
        self, energies: NDArray[np.float32], views: Sequence[int | None] | None = None
    ) -> list[Estimate]: ...

    def silhouette_margins(
        self, features: NDArray[np.float32], views: Sequence[int | None]
    ) -> list[float]: ...


class Outcome(NamedTuple):
    """The answers for `samples`. `given` is None where nobody gave an angle."""

    samples: Samples
    given: Answers | None
    estimated: Answers
    importance: list[float]


def answer(model: Predictor, samples: Samples, progress: Progress = no_progress) -> Outcome:
    """Ask about every row, with its angle and without."""
    has_angles = samples.view_known.any()
    given: list[Estimate] = []
    estimated: list[Estimate] = []
    # In order of angle, so that each batch meets few of the per-angle models.
    order = np.argsort(samples.view, kind="stable")
    for start in range(0, len(samples), BATCH):
        progress("Scoring", start, len(samples))
        batch = samples[order[start : start + BATCH]]
        energies = batch.energies()
        rows = range(len(batch)) if model.manifest.pooling else ()
        features = {
            row: silhouette_features(batch.outlines(row).seen)
            for row in rows
            if batch.silhouettes[row]
        }
        estimated += _pooled(model, batch, features, model.predict_many(energies), batch.is_walk)
        if has_angles:
            gaits = model.predict_many(energies, batch.view.tolist())
            given += _pooled(model, batch, features, gaits, batch.is_walk | batch.view_known)
    back = np.argsort(order)
    return Outcome(
        samples,
        Answers.of(given).take(back) if has_angles else None,
        Answers.of(estimated).take(back),
        list(model.manifest.importance),
    )


def _pooled(
    model: Predictor,
    batch: Samples,
    features: Mapping[int, NDArray[np.float32]],
    gaits: Sequence[Estimate],
    has_view: Selection,
) -> Iterator[Estimate]:
    """Each row's answer from its GEI's estimate and, where it has any, its silhouettes."""
    views = [gaits[row].view if has_view[row] else None for row in features for _ in features[row]]
    table = np.vstack([*features.values()]) if features else None
    margins = iter(() if table is None else model.silhouette_margins(table, views))
    for row, gait in enumerate(gaits):
        if batch.is_walk[row] and row not in features:
            yield gait
            continue
        pool = Pool()
        for one in features.get(row, ()):
            if not math.isnan(margin := next(margins)):
                pool.add(one, margin)
        frames = CYCLE_FRAMES if batch.is_walk[row] else int(batch.silhouettes[row])
        yield model.manifest.estimate_pooled(pool, gait, frames)


def cross_validate(
    samples: Samples,
    train: Callable[[Samples, str], Predictor],
    folds: int | Sequence[Selection],
    seed: int = 0,
    progress: Progress = no_progress,
) -> Outcome:
    """Answer each row with a model that `train(others, caption)` made without that person.

    `folds` is their number, or selections that hold each row once.
    Whatever `train` does, tuning and calibration included, happens inside the fold.
    """
    women, men = samples.headcount()
    if min(women, men) < 2:
        raise UnscorableError(
            "scoring on held-out people takes at least 2 women and 2 men: "
            f"the data has {women} and {men}"
        )
    masks = samples.folds(folds, seed) if isinstance(folds, int) else folds
    parts = [
        answer(train(samples[~mask], f"Fold {number} of {len(masks)}"), samples[mask], progress)
        for number, mask in enumerate(masks, 1)
    ]
    back = np.argsort(np.concatenate([np.flatnonzero(mask) for mask in masks]))

    def joined(answers: Sequence[Answers]) -> Answers:
        return Answers(*map(np.concatenate, zip(*answers, strict=True))).take(back)

    given = [part.given or part.estimated for part in parts]
    return Outcome(
        samples,
        joined(given) if samples.view_known.any() else None,
        joined([part.estimated for part in parts]),
        np.mean([part.importance for part in parts], axis=0).tolist(),
    )
