"""Who is scored, by which model: the rules that keep trained-on people out of a score."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from edgegait.model import Model
from edgegait.model.boosters import TrainedModel
from edgegait.training.datasets import Dataset
from edgegait.training.evaluation.outcomes import (
    Predictor,
    UnscorableError,
    answer,
    cross_validate,
)
from edgegait.training.evaluation.results import Result, summarise
from edgegait.training.progress import Progress, no_progress
from edgegait.training.samples import Samples

logger = logging.getLogger(__name__)

FOLDS = 5


class Experiment(NamedTuple):
    """`samples` are the walks scored. `model` is the one model scored, if there was a split."""

    result: Result
    samples: Samples
    model: TrainedModel | None


def load_stored(name: str | None) -> Predictor:
    """A .model is scored as it is: compiling it first would take longer than scoring."""
    return TrainedModel.load(name) if name and name.lower().endswith(".model") else Model.load(name)


def score_stored(
    dataset: Dataset,
    model: Predictor,
    name: str,
    include_seen: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Result:
    """Score the data's test people, or everyone, less those whom the model trained on."""
    samples, protocol = dataset.samples, "people that it did not train on"
    if dataset.tested is not None:
        samples, protocol = samples[dataset.tested], "the split's test people"
    unseen = not (include_seen and samples.among(model.manifest.people).any())
    if unseen:
        samples = strangers(
            samples, model, "cross-validate a recipe with --preset default, or add --include-seen"
        )
    else:
        protocol = "people that it trained on are included"
    outcome = answer(model, samples, progress)
    return summarise(outcome, name, protocol, dataset.describe(), unseen=unseen, seed=seed)


def score_recipe(
    dataset: Dataset,
    train: Callable[[Samples, str], TrainedModel],
    name: str,
    base: Predictor | None = None,
    folds: int | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Experiment:
    """Train and score on the data's split, or else by cross-validation.

    People whom `base` trained on are not scored: a model adapted from it has seen them too.
    """
    samples = dataset.samples if dataset.tested is None else dataset.sides()[1]
    if base:
        samples = strangers(samples, base, "or adapt another model")
    if dataset.tested is None:
        model = None
        outcome = cross_validate(samples, train, folds or FOLDS, seed, progress)
        protocol = (
            f"{min(folds or FOLDS, sum(samples.headcount()))}-fold cross-validation by person"
        )
    else:
        model = train(dataset.sides()[0], "Training")
        outcome = answer(model, samples, progress)
        protocol = "trained on the split's training people, scored on its test people"
    result = summarise(outcome, name, protocol, dataset.describe(), seed=seed)
    return Experiment(result, samples, model)


def strangers(samples: Samples, model: Predictor, remedy: str) -> Samples:
    """The walks of the people whom `model` has not trained on."""
    seen = samples.among(model.manifest.people)
    people = sum(samples[seen].headcount())
    if seen.all():
        raise UnscorableError(
            f"the model trained on all {people:,} of these people, so they cannot be scored as "
            f"unseen: use other people, {remedy}"
        )
    if people:
        logger.warning("not scoring the people that the model trained on: %d", people)
    return samples[~seen]
