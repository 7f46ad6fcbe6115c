"""`edgegait evaluate`."""

from typing import Any

import click

from edgegait.cli.data_options import Job, bar, data_options, model_name, note_skipped, print_result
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
    job = Job(**options)
    is_recipe = job.preset or job.coefficients or job.tune or job.folds or job.base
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
            base = TrainedModel.load(job.base) if job.base else None
            note_skipped(dataset := job.load(tell), job.data)
            result = experiments.score_recipe(
                dataset, job.trainer(base, tell), job.recipe_name, base, job.folds, job.seed, tell
            ).result
        else:
            stored = experiments.load_stored(model)
            name = model_name(model or "default")
            dataset = job.load(tell)
            result = experiments.score_stored(dataset, stored, name, include_seen, job.seed, tell)
            note_skipped(dataset, job.data)
    job.write_report(result)
    if wants_json(job.as_json):
        print_json(result)
    else:
        print_result(result)
    if not result["unseen"]:
        note("The model trained on some of these people: the scores say nothing about strangers.")
