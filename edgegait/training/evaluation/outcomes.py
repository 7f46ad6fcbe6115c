"""Asking a model, or one made in each fold, about labelled walks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from edgegait.errors import InputError
from edgegait.events import Estimate
from edgegait.model.manifest import Manifest
from edgegait.training.metrics import Answers
from edgegait.training.progress import Progress, no_progress
from edgegait.training.samples import BATCH, Samples


class UnscorableError(InputError):
    """Too few people are left that a model has not seen."""


class Predictor(Protocol):
    """A model, compiled or not."""

    @property
    def manifest(self) -> Manifest: ...

    def predict_many(
        self, energies: NDArray[np.float32], views: Sequence[int | None] | None = None
    ) -> list[Estimate]: ...


class Outcome(NamedTuple):
    """The answers for `samples`. `given` is None where nobody gave an angle."""

    samples: Samples
    given: Answers | None
    estimated: Answers
    importance: list[float]


def answer(model: Predictor, samples: Samples, progress: Progress = no_progress) -> Outcome:
    """Ask about every walk, with its angle and without."""
    has_angles = samples.view_known.any()
    given: list[Estimate] = []
    estimated: list[Estimate] = []
    # In order of angle, so that each batch meets few of the per-angle models.
    order = np.argsort(samples.view, kind="stable")
    for start in range(0, len(samples), BATCH):
        progress("Scoring", start, len(samples))
        batch = samples[order[start : start + BATCH]]
        energies = batch.energies()
        estimated += model.predict_many(energies)
        if has_angles:
            given += model.predict_many(energies, batch.view.tolist())
    back = np.argsort(order)
    return Outcome(
        samples,
        Answers.of(given).take(back) if has_angles else None,
        Answers.of(estimated).take(back),
        list(model.manifest.importance),
    )


def cross_validate(
    samples: Samples,
    train: Callable[[Samples, str], Predictor],
    folds: int,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Outcome:
    """Answer each walk with a model that `train(others, caption)` made without that person.

    Whatever `train` does, tuning and calibration included, happens inside the fold.
    """
    women, men = samples.headcount()
    if min(women, men) < 2:
        raise UnscorableError(
            "scoring on held-out people takes at least 2 women and 2 men: "
            f"the data has {women} and {men}"
        )
    masks = samples.folds(folds, seed)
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
