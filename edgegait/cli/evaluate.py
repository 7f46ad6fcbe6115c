"""`edgegait evaluate`."""

from typing import Any

import click

from edgegait.cli.data_options import (
    DataOptions,
    bar,
    data_options,
    model_name,
    note_skipped,
    print_result,
)
from edgegait.cli.options import model_option
from edgegait.cli.terminal import note, print_json, progress, wants_json


@click.command()
@model_option
@click.option("--include-seen", is_flag=True, help="Also score people that the model trained on.")
@data_options
def command(model: str | None, include_seen: bool, **options: Any) -> None:
    """Score a model on labelled DATA, or a recipe by cross-validation.

    DATA is OU-MVLP, CASIA-B, or a table of your own walks: a folder, a file or an archive.
    With --preset, --tune, --folds or --base, models are trained and scored on people held out:
    the data's test people if it has a split, else each person in turn.
    """
    given = DataOptions(**options)
    is_recipe = given.preset or given.coefficients or given.tune or given.folds or given.base
    if is_recipe and (model or include_seen):
        raise click.UsageError(
            "--model and --include-seen score a stored model; "
            "--preset, --coefficients, --tune, --folds and --base score a recipe"
        )
    from edgegait.model.boosters import TrainedModel
    from edgegait.training.evaluation import experiments

    with progress("Loading") as update:
        tell = bar(update)
        if is_recipe:
            base = TrainedModel.load(given.base) if given.base else None
            note_skipped(dataset := given.load(tell), given.data)
            result = experiments.score_recipe(
                dataset,
                given.trainer(base, tell),
                given.recipe_name,
                base,
                given.folds,
                given.seed,
                tell,
            ).result
        else:
            stored = experiments.load_stored(model)
            name = model_name(model or "default")
            dataset = given.load(tell)
            result = experiments.score_stored(dataset, stored, name, include_seen, given.seed, tell)
            note_skipped(dataset, given.data)
    given.write_report(result)
    if wants_json(given.as_json):
        print_json(result)
    else:
        print_result(result)
    if not result["unseen"]:
        note("The model trained on some of these people: the scores say nothing about strangers.")
