"""`edgegait train`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edgegait.cli.data_options import (
    FILE,
    DataOptions,
    bar,
    check_writable,
    data_options,
    print_result,
)
from edgegait.cli.terminal import console, note, print_json, print_table, progress, wants_json

if TYPE_CHECKING:
    from edgegait.training.metrics import Scores


@click.command()
@click.option("-o", "--output", type=FILE, required=True, metavar="NAME.model", help="The model.")
@data_options
def command(output: Path, **options: Any) -> None:
    """Train a model on labelled DATA, or adapt one with --base.

    Each DATA is OU-MVLP, CASIA-B, or a table of walks or stills: a folder, a file or an archive.
    If it has a split, the test people are kept out of the model and scored. Otherwise everyone
    is trained on; --folds, --by-site, --base and the options that write scores first
    cross-validate.
    """
    given = DataOptions(**options)
    check_writable(output, ".model")
    from edgegait.model.boosters import TrainedModel
    from edgegait.training.evaluation import experiments
    from edgegait.training.evaluation.outcomes import UnscorableError, answer
    from edgegait.training.metrics import score

    base = TrainedModel.load(given.base) if given.base else None
    experiment = model = before = None
    with progress("Loading") as update:
        tell = bar(update)
        dataset = given.load(tell)
        samples = dataset.samples if dataset.tested is None else dataset.sides()[0]
        train = given.trainer(base, tell)
        if dataset.tested is not None or given.folding or given.score_files or base:
            try:
                experiment = experiments.score_recipe(
                    dataset, train, given.recipe_name, base, given.folding, given.seed, tell
                )
                scored, model = experiment.outcome.samples, experiment.model
                if base:
                    before = score(scored, answer(base, scored, tell).estimated, given.seed)
            except UnscorableError as error:
                if given.folding or given.score_files:
                    raise
                note(f"No scores before and after: {error}.")
        model = model or train(samples, "Training")

    result = experiment.result if experiment else None
    women, men = samples.headcount()
    trained_on = {"data": dataset.layout, "women": women, "men": men, "method": given.recipe_name}
    after = result["angle_estimated"]["all"] if result else None
    scores = {"protocol": result["protocol"], "angle_estimated": after} if result else {}
    model.annotated(provenance=trained_on, scores=scores).save(output)
    if experiment:
        given.write_scores([experiment])

    tuned = model.manifest.provenance.get("tuned")
    if wants_json(given.as_json):
        adapted = {"before": before, "after": after} if before else {}
        described = {"model": str(output), "trained_on": trained_on, "data": dataset.describe()}
        print_json({**described, **adapted, "tuned": tuned, "evaluation": result})
    else:
        if tuned:
            rows = [
                (f"{angle}°", row["max_depth"], f"{row['learning_rate']:.3f}", row["trees"])
                for angle, row in tuned.items()
            ]
            print_table(["Angle", "Depth", "Learning rate", "Trees"], rows, "Tuned")
        if before and after:
            _print_change(before, after)
        elif result:
            print_result(result)
        console().print(f"Wrote {output}, trained on women: {women:,}, men: {men:,}.")
        if not result and not base:
            console().print("It has not been scored: --folds 5 does that, by cross-validation.")
        console().print(f"Use it with: edgegait run SOURCE --model {shlex.quote(str(output))}")
    if before and after and _balanced(after) < _balanced(before):
        note("Adapting lowered the held-out score: keep the base model, or collect more people.")


def _balanced(scores: "Scores") -> float:
    return scores["balanced_accuracy"]["value"] if scores["balanced_accuracy"] else 0.0


def _print_change(before: "Scores", after: "Scores") -> None:
    from edgegait.training.evaluation.scoreboard import side_by_side

    table = side_by_side({"Before": before, "After": after})
    print_table(table.columns, table.rows, f"Held out: {table.title}")
