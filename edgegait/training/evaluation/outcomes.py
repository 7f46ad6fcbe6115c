"""Scoring a model, or a way of making one, on people whom it has not seen."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from edgegait.errors import InputError
from edgegait.events import Estimate
from edgegait.model.manifest import Manifest
from edgegait.training import metrics
from edgegait.training.datasets.extraction import Progress, no_progress
from edgegait.training.evaluation import published
from edgegait.training.metrics import Answers, Breakdown, CalibrationBin
from edgegait.training.samples import BATCH, Samples

THIS, PAPER, GAITSET = "this result", "the paper", "GaitSet"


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


class Result(TypedDict):
    """`mean_ccr`, like the paper's, is the mean over angles, with the angle given if it can be."""

    subject: str
    protocol: str
    unseen: bool
    data: dict[str, object]
    angle_given: Breakdown | None
    angle_estimated: Breakdown
    mean_ccr: float
    significance: list[dict[str, object]]
    calibration: list[CalibrationBin]
    block_importance: list[float]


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


def summarise(
    outcome: Outcome,
    subject: str,
    protocol: str,
    data: dict[str, object],
    *,
    unseen: bool = True,
    seed: int = 0,
) -> Result:
    """Every score, as JSON values. `subject` and `protocol` say in words what was scored, how."""
    samples = outcome.samples
    estimated = metrics.breakdown(samples, outcome.estimated, seed)
    given = outcome.given and metrics.breakdown(samples, outcome.given, seed)
    if given:
        for scores in (given["all"], *given["by_view"].values(), *given["by_condition"].values()):
            scores["view_accuracy"] = None
    by_view = (given or estimated)["by_view"]
    ccrs = {view: ccr["value"] for view, scores in by_view.items() if (ccr := scores["ccr"])}
    rivals = {THIS: ccrs, PAPER: published.PAPER, GAITSET: published.GAITSET}
    pairs = [(THIS, PAPER), (THIS, GAITSET)] if len(ccrs) > 1 else []
    return Result(
        subject=subject,
        protocol=protocol,
        unseen=unseen,
        data=data,
        angle_given=given,
        angle_estimated=estimated,
        mean_ccr=round(fmean(ccrs.values()), 5),
        significance=[
            published.significance(rivals, *pair)._asdict() for pair in (*pairs, (GAITSET, PAPER))
        ],
        calibration=metrics.calibration(samples, outcome.estimated),
        block_importance=[round(share, 6) for share in outcome.importance],
    )
