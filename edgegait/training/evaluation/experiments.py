"""Who is scored, by which model: the rules that keep trained-on people out of a score."""

import logging
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from edgegait.model import Model
from edgegait.model.boosters import TrainedModel
from edgegait.training.datasets import Dataset
from edgegait.training.evaluation.outcomes import (
    Outcome,
    Predictor,
    UnscorableError,
    answer,
    cross_validate,
)
from edgegait.training.evaluation.results import Result, compare, summarise
from edgegait.training.progress import Progress, no_progress
from edgegait.training.samples import Samples

logger = logging.getLogger(__name__)

FOLDS = 5


class Experiment(NamedTuple):
    """`model` is the one that a recipe made, if there was a split."""

    result: Result
    outcome: Outcome
    model: TrainedModel | None = None


def load_stored(name: str | None) -> Predictor:
    """A .model is scored as it is: compiling it first would take longer than scoring."""
    return TrainedModel.load(name) if name and name.lower().endswith(".model") else Model.load(name)


def score_stored(
    dataset: Dataset,
    models: Mapping[str, Predictor],
    include_seen: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[Experiment]:
    """Score the data's test people, or everyone, less those whom any of the models trained on.

    Each model after the first is compared with the first.
    """
    samples, protocol = dataset.samples, "people that it did not train on"
    if dataset.tested is not None:
        samples, protocol = samples[dataset.tested], "the split's test people"
    if not include_seen:
        remedy = "cross-validate a recipe with --preset default, or add --include-seen"
        for name, model in models.items():
            samples = strangers(samples, model, name, remedy)
    scored: list[Experiment] = []
    for name, model in models.items():
        outcome = answer(model, samples, progress)
        unseen = not samples.seen_by(model.manifest).any()
        how = protocol if unseen else "people that it trained on are included"
        result = summarise(outcome, name, how, dataset, unseen=unseen, seed=seed)
        if scored:
            first = scored[0]
            result["difference"] = compare(first.outcome, outcome, first.result["subject"], seed)
        scored.append(Experiment(result, outcome))
    return scored


def score_recipe(
    dataset: Dataset,
    train: Callable[[Samples, str], TrainedModel],
    name: str,
    base: Predictor | None = None,
    folds: int | Literal["site"] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Experiment:
    """Train and score on the data's split, or else by cross-validation, by person or by site.

    People whom `base` trained on are not scored: a model adapted from it has seen them too.
    """
    samples = dataset.samples if dataset.tested is None else dataset.sides()[1]
    if base:
        samples = strangers(samples, base, "the base model", "or adapt another model")
    if dataset.tested is None:
        if (copies := samples.copies()).any():
            logger.warning(
                "not scoring walks that are copies of another person's: %d", copies.sum()
            )
        model, samples = None, samples[~copies]
        if folds == "site":
            masks = samples.site_folds()
            protocol = f"each of {len(masks)} sites left out in turn"
            if len(masks) < 2:
                raise UnscorableError(
                    "leaving a site out takes several data sets, or a table with a site column"
                )
        else:
            masks = samples.folds(folds or FOLDS, seed)
            protocol = f"{len(masks)}-fold cross-validation by person"
        outcome = cross_validate(samples, train, masks, seed, progress)
    else:
        model = train(dataset.sides()[0], "Training")
        samples = strangers(samples, model, "the model", "not copies of their walks")
        outcome = answer(model, samples, progress)
        protocol = "trained on the split's training people, scored on its test people"
    return Experiment(summarise(outcome, name, protocol, dataset, seed=seed), outcome, model)


def strangers(samples: Samples, model: Predictor, name: str, remedy: str) -> Samples:
    """The walks of the people whom `model` has not trained on."""
    seen = samples.seen_by(model.manifest)
    people = sum(samples[seen].headcount())
    if seen.all():
        raise UnscorableError(
            f"{name} trained on all {people:,} of these people, so they cannot be scored as "
            f"unseen: use other people, {remedy}"
        )
    if people:
        logger.warning("not scoring the people that %s trained on: %d", name, people)
    return samples[~seen]
