"""`edgegait evaluate`."""

from collections.abc import Sequence
from typing import Any

import click

from edgegait.cli.data_options import (
    DataOptions,
    bar,
    data_options,
    model_name,
    print_result,
)
from edgegait.cli.terminal import note, print_json, progress, wants_json


@click.command()
@click.option(
    "--model",
    "models",
    metavar="M",
    multiple=True,
    help="A model, as for run. Repeat it to compare others with the first.  [default: default]",
)
@click.option("--include-seen", is_flag=True, help="Also score people that the model trained on.")
@data_options
def command(models: tuple[str, ...], include_seen: bool, **options: Any) -> None:
    """Score a model on labelled DATA, or a recipe by cross-validation.

    Each DATA is OU-MVLP, CASIA-B, or a table of walks or stills: a folder, a file or an archive.
    With --preset, --tune, --folds, --by-site or --base, models are trained and scored on people
    held out: the data's test people if it has a split, else each person in turn.
    """
    given = DataOptions(**options)
    is_recipe = given.preset or given.coefficients or given.tune or given.folding or given.base
    if is_recipe and (models or include_seen):
        raise click.UsageError(
            "--model and --include-seen score a stored model; "
            "--preset, --coefficients, --tune, --folds, --by-site and --base score a recipe"
        )
    from edgegait.model.boosters import TrainedModel
    from edgegait.training.evaluation import experiments

    with progress("Loading") as update:
        tell = bar(update)
        if is_recipe:
            base = TrainedModel.load(given.base) if given.base else None
            dataset = given.load(tell)
            train = given.trainer(base, tell)
            scored = [
                experiments.score_recipe(
                    dataset, train, given.recipe_name, base, given.folding, given.seed, tell
                )
            ]
        else:
            stored = {name: experiments.load_stored(one) for name, one in _named(models).items()}
            dataset = given.load(tell)
            scored = experiments.score_stored(dataset, stored, include_seen, given.seed, tell)
    given.write_scores(scored)
    for result, *_ in scored:
        if wants_json(given.as_json):
            print_json(result)
        else:
            print_result(result)
        if not result["unseen"]:
            note(
                f"Some of these people trained {result['subject']}: "
                "its scores say nothing about strangers."
            )


def _named(models: Sequence[str]) -> dict[str, str]:
    """The models by their short names, or by their paths where two would share one."""
    short = {model_name(model): model for model in models or ["default"]}
    return short if len(short) >= len(set(models)) else {model: model for model in models}
