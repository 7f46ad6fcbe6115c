"""Rebuild the shipped models, their C and their scores: python models/rebuild.py DATA

DATA holds casia-b-gei/ and casia-b-labels/casia_b_gender.csv. Every step is seeded.
"""

import dataclasses
import json
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np

from edgegait.files import atomic_path
from edgegait.model.boosters import TrainedModel
from edgegait.model.compiler import source_package
from edgegait.model.trees import weighted_sum
from edgegait.simulation.population import population
from edgegait.training import datasets, evaluation, fitting, metrics
from edgegait.training.evaluation.outcomes import Outcome
from edgegait.training.fitting import trainer
from edgegait.training.fitting.boosting import EVEN
from edgegait.training.fitting.calibration import calibrated
from edgegait.training.fitting.gender_forests import gender_forests
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.fitting.shared_forests import shared_forests
from edgegait.training.recipes import DEFAULT, PAPER, Boosting
from edgegait.training.samples import Samples

SEED = 0
PEOPLE = 10_000
CALIBRATION_PEOPLE = 500
# One fold for each of the four women.
FOLDS = 4

SIMULATED = dataclasses.replace(
    DEFAULT,
    name="simulated",
    angles=tuple(PAPER.boosting),
    boosting={0: Boosting(3, 0.1, 250)},
    # Few candidates per split spread the forest over many cues, which carries over to real people.
    parameters={**DEFAULT.parameters, **EVEN, "colsample_bynode": 0.04},
    gender_rows=10,
    draws=24_000,
    calibration_folds=0,
    shared_draws=40_000,
)
# Twenty people teach the head and shoulders; lower down they teach their own coats and bags.
REAL = dataclasses.replace(
    SIMULATED, name="default", boosting={0: Boosting(3, 0.2, 150)}, gender_rows=6, draws=6000
)
# The real people's forests have this share of the default model's margin.
REAL_WEIGHT = 0.35
# And the real people give this share of the GEIs that its view and walker forests learn from.
REAL_SHARE = 0.4

TERMS = {
    "default": "non-commercial research use: trained in part on CASIA Gait Database B",
    "simulated": "Apache-2.0",
}


def simulate(seeds: range) -> Samples:
    shards = [seeds[start : start + 100] for start in range(0, len(seeds), 100)]
    with get_context("spawn").Pool() as pool:
        parts = pool.map(population, shards)
    columns = ("energies", "person", "female", "view", "condition")
    joined = (np.concatenate([getattr(part, name) for part in parts]) for name in columns)
    return Samples.of(*joined, origin="simulated")


def fit_simulated(crowd: Samples, others: Samples) -> TrainedModel:
    """No real GEI is fitted to, so this model is calibrated on other simulated ones."""
    model = fitting.fit(crowd, SIMULATED, seed=SEED)
    margins = trainer.sample_margins(model.manifest, model.gender_forests, others)
    manifest = dataclasses.replace(calibrated(model.manifest, others, margins), walks="")
    return TrainedModel(manifest, model.forests)


def fit_default(simulated: TrainedModel, crowd: Samples, real: Samples, step: str) -> TrainedModel:
    """Each angle's simulated forest, plus one grown apart from it on the real people."""
    click.echo(step)
    manifest = dataclasses.replace(real.remembered(simulated.manifest), slope=1.0, offset=0.0)
    folds = trainer.calibration_folds(real, FOLDS, SEED)
    jobs = [
        partial(shared_forests, mixed(crowd, real), manifest, REAL.shared_draws),
        *(partial(gender_forests, real, REAL, angle, folds) for angle in manifest.angles),
    ]
    shared, *by_angle = run_jobs(jobs, SEED)
    summed = [
        [weighted_sum([prior, forest], [1 - REAL_WEIGHT, REAL_WEIGHT]) for forest in forests]
        for prior, forests in zip(simulated.gender_forests, by_angle, strict=True)
    ]
    return trainer.assembled(manifest, shared, summed, real, folds)


def mixed(crowd: Samples, real: Samples) -> Samples:
    """Both, with the real walks repeated up to their share."""
    pictures = np.vstack([(batch * 255).round().astype(np.uint8) for batch in crowd.batches()])
    pictures = np.vstack([pictures, (real.energies() * 255).round().astype(np.uint8)])
    both = Samples.of(pictures, "", False, np.concatenate([crowd.view, real.view]))
    repeats = np.resize(np.arange(len(real)), round(len(crowd) * REAL_SHARE / (1 - REAL_SHARE)))
    return both[np.concatenate([np.arange(len(crowd)), len(crowd) + repeats])]


def scores(outcome: Outcome) -> dict[str, object]:
    """With the angle estimated: everything, each condition, and normal walks by angle."""
    samples, answers = outcome.samples, outcome.estimated
    normal = samples.condition == "normal"
    overall = metrics.breakdown(samples, answers)
    by_view = metrics.breakdown(samples[normal], answers.take(normal))["by_view"]
    return {
        "all": overall["all"],
        **overall["by_condition"],
        "normal_by_view": {view: one["balanced_accuracy"] for view, one in by_view.items()},
    }


def ship(model: TrainedModel, name: str, measured: dict[str, object], folder: Path) -> None:
    provenance = {"recipe": name, "simulated_people": PEOPLE, "terms": TERMS[name]}
    model = model.annotated(provenance, measured)
    model.save(folder / f"{name}.model")
    with atomic_path(folder / f"{name}.tar.gz") as partial_file:
        partial_file.write_bytes(source_package(model, name))
    click.echo(json.dumps({name: measured}))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path(__file__).parent,
    help="The folder to write to.  [default: models/]",
)
def main(data: Path, output: Path) -> None:
    labels = data / "casia-b-labels/casia_b_gender.csv"
    real = datasets.load(data / "casia-b-gei", labels=labels).samples

    click.echo("Simulating people")
    crowd = simulate(range(PEOPLE))
    others = simulate(range(PEOPLE, PEOPLE + CALIBRATION_PEOPLE))
    click.echo("Fitting the simulated model")
    simulated = fit_simulated(crowd, others)
    protocol = {"protocol": "CASIA-B people, none in training, angle estimated"}
    ship(simulated, "simulated", protocol | scores(evaluation.answer(simulated, real)), output)

    train = partial(fit_default, simulated, crowd)
    outcome = evaluation.cross_validate(real, train, FOLDS, SEED)
    protocol = {"protocol": f"CASIA-B people, {FOLDS}-fold nested by person, angle estimated"}
    ship(train(real, "Fitting the default model"), "default", protocol | scores(outcome), output)


if __name__ == "__main__":
    main()
