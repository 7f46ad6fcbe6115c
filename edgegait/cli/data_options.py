"""What `train` and `evaluate` share: naming the data, the recipe and the report."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from edgegait.cli.options import together
from edgegait.cli.terminal import console, json_option, note, print_table, printable
from edgegait.errors import InputError
from edgegait.extras import require

if TYPE_CHECKING:
    from edgegait.model.boosters import TrainedModel
    from edgegait.training.datasets import Dataset
    from edgegait.training.evaluation.experiments import Experiment
    from edgegait.training.evaluation.results import Result
    from edgegait.training.progress import Progress
    from edgegait.training.samples import Samples

FILE = click.Path(path_type=Path)

data_options = together(
    click.argument("data", type=FILE, nargs=-1, required=True),
    click.option("--labels", type=FILE, help="Who is female or male: CSV, TSV, xls or xlsx."),
    click.option("--genders", metavar="0=female,1=male", help="What the labels' codes mean."),
    click.option("--split", type=FILE, help="Who trains and who tests, as in ID_list.csv."),
    click.option("--no-split", is_flag=True, help="Ignore the data's own split."),
    click.option("--preset", type=click.Choice(["default", "paper"]), help="The recipe."),
    click.option(
        "--coefficients",
        type=click.IntRange(1, 64),
        help="DCT coefficients for each block. The paper preset takes 10.",
    ),
    click.option("--tune", is_flag=True, help="Search each angle's depth, rate and trees."),
    click.option(
        "--trials", type=click.IntRange(1, 10_000), default=20, help="Tries an angle, with --tune."
    ),
    click.option("--base", metavar="M", help="Adapt this model: a shipped one or NAME.model."),
    click.option("--folds", type=click.IntRange(2, 1000), help="Cross-validate in so many folds."),
    click.option("--by-site", is_flag=True, help="Cross-validate by leaving out each site."),
    click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="Seeds everything."),
    click.option("--report", type=FILE, metavar="FILE.html", help="Write scores and plots here."),
    click.option("--by-angle", type=FILE, metavar="FILE.csv", help="Write each angle's scores."),
    click.option("--predictions", type=FILE, metavar="FILE.csv", help="Write each walk's answer."),
    click.option("--config", type=FILE, help="The camera's settings, for clips."),
    click.option("--teacher", type=FILE, metavar="WHEEL", help="Outline stills with MediaPipe."),
    click.option("--cache", type=FILE, metavar="DIR", help="Keep extracted GEIs here."),
    click.option("--threads", type=click.IntRange(1, 1024), help="[default: every core]"),
    json_option,
)


@dataclass
class DataOptions:
    """The values of `data_options`."""

    data: tuple[Path, ...]
    labels: Path | None
    genders: str | None
    split: Path | None
    no_split: bool
    preset: str | None
    coefficients: int | None
    tune: bool
    trials: int
    base: str | None
    folds: int | None
    by_site: bool
    seed: int
    report: Path | None
    by_angle: Path | None
    predictions: Path | None
    config: Path | None
    teacher: Path | None
    cache: Path | None
    threads: int | None
    as_json: bool

    def __post_init__(self) -> None:
        require("train", "xgboost", "scipy", "sklearn", "matplotlib", "jinja2", "optuna", "bs4")
        if self.base and (self.preset or self.coefficients or self.tune):
            raise click.UsageError(
                "--base keeps its model's recipe: drop --preset, --coefficients and --tune"
            )
        if self.split and (self.no_split or self.folding):
            raise click.UsageError("--split goes with none of --no-split, --folds and --by-site")
        if self.folds and self.by_site:
            raise click.UsageError("--by-site makes a fold of each site: drop --folds")
        if len(self.data) > 1 and self.split:
            raise click.UsageError("--split names the people of one data set")
        if len({path.resolve() for path in self.data}) < len(self.data):
            raise click.UsageError("a data set is named twice")
        if self.report:
            check_writable(self.report, ".html")
        if (
            self.by_angle
            and self.predictions
            and self.by_angle.resolve() == self.predictions.resolve()
        ):
            raise click.UsageError("--by-angle and --predictions need a file each")
        from edgegait.training.evaluation.csv_files import (
            BY_ANGLE,
            PREDICTIONS,
            refuse_replacing_data,
        )

        for path, columns in ((self.by_angle, BY_ANGLE), (self.predictions, PREDICTIONS)):
            if path:
                check_writable(path, ".csv")
                refuse_replacing_data(path, columns)

    @property
    def folding(self) -> int | Literal["site"] | None:
        return "site" if self.by_site else self.folds

    @property
    def score_files(self) -> list[Path]:
        return [path for path in (self.report, self.by_angle, self.predictions) if path]

    @property
    def recipe_name(self) -> str:
        if self.base:
            return f"{model_name(self.base)}, adapted"
        return f"the {self.preset or 'default'} preset{', tuned' if self.tune else ''}"

    def load(self, progress: "Progress") -> "Dataset":
        from edgegait.config import Config
        from edgegait.training import datasets
        from edgegait.training.datasets import labels

        def one(data: Path) -> "Dataset":
            # Among several sets, the label file is for those whose own table has no genders.
            dataset = datasets.load(
                data,
                None if len(self.data) > 1 and datasets.has_own_labels(data) else self.labels,
                split=self.split or not (self.no_split or self.folding),
                codes=labels.parse_codes(self.genders) if self.genders else None,
                config=Config.load(self.config) if self.config else None,
                teacher=self.teacher,
                cache=self.cache,
                threads=self.threads,
                progress=progress,
            )
            _note_skipped(dataset, data)
            return dataset

        return datasets.join([one(data) for data in self.data])

    def trainer(
        self, base: "TrainedModel | None", progress: "Progress"
    ) -> Callable[["Samples", str], "TrainedModel"]:
        """A function that makes a model from samples, and takes a caption for the bar."""
        from edgegait.training import fitting, recipes
        from edgegait.training.fitting import adaptation

        def shared(caption: str) -> dict[str, Any]:
            def tell(_: str, done: int, total: int | None) -> None:
                progress(caption, done, total)

            return {"seed": self.seed, "threads": self.threads, "progress": tell}

        def train(samples: "Samples", caption: str) -> "TrainedModel":
            if base:
                return adaptation.adapt(base, samples, **shared(caption))
            recipe = recipes.preset(self.preset or "default", self.coefficients)
            if self.tune:
                from edgegait.training.fitting.tuning import tune

                recipe = tune(samples, recipe, trials=self.trials, **shared(f"{caption}: tuning"))
            tuned = {str(angle): row._asdict() for angle, row in recipe.boosting.items()}
            model = fitting.fit(samples, recipe, **shared(caption))
            return model.annotated({"tuned": tuned}) if self.tune else model

        return train

    def write_scores(self, experiments: Sequence["Experiment"]) -> None:
        from edgegait.training.evaluation.csv_files import write_by_angle, write_predictions

        if self.report:
            from edgegait.training.evaluation.report import write_report

            write_report([one.result for one in experiments], self.report)
        if self.by_angle:
            write_by_angle(experiments, self.by_angle)
        if self.predictions:
            write_predictions(experiments, self.predictions)
        for path in self.score_files:
            note(f"Wrote {path}")


def _note_skipped(dataset: "Dataset", data: Path) -> None:
    from edgegait.training.datasets.skips import summary

    if dataset.skipped:
        note(f"Left out (all are listed in {dataset.skipped_list}):")
        for line in summary(dataset.skipped, data):
            note(f"  {line}")


def model_name(model: str) -> str:
    from edgegait.model.library import SHIPPED

    return f"the {model} model" if model in SHIPPED else Path(model).name


def check_writable(path: Path, suffix: str) -> None:
    """Fail before hours of work, not after. The suffix keeps a slip from replacing the data."""
    if path.suffix.lower() != suffix:
        raise InputError(f"{path} must end in {suffix}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(
            f"cannot write {path}: {path.parent} is not a folder that you can write in"
        )


def bar(update: Callable[..., None]) -> "Progress":
    """Drive one of `terminal.progress`'s bars through the stages of a job."""
    return lambda caption, done, total: update(0, description=caption, completed=done, total=total)


def print_result(result: "Result") -> None:
    from edgegait.training.evaluation import scoreboard

    about = f"{result['subject']} on {result['data']['layout']}: {result['protocol']}"
    console().print(printable(f"Scores of {about}.") + "\n")
    for table in scoreboard.tables(result, narrow=True):
        print_table(table.columns, table.rows, table.title)
    console().print(f"Mean CCR over angles: {result['mean_ccr']:.4f}")
    if result["comparable_with_paper"]:
        console().print("\n".join(scoreboard.comparisons(result)))
