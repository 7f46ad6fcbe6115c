"""Rebuild the shipped models, their C and their scores: python models/rebuild.py DATA WHEEL

DATA holds market1501/, peta/, pa100k/, casia-b-gei/ and casia-b-labels/casia_b_gender.csv. WHEEL
is that of mediapipe 0.10.21, which outlines the stills. Every step is seeded.
"""

import dataclasses
import json
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np

from edgegait._native.model import Pool
from edgegait.energy import silhouette_features
from edgegait.files import atomic_path
from edgegait.model.boosters import TrainedModel, margins
from edgegait.model.compiler import source_package
from edgegait.model.pooling import UPPER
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
from edgegait.training.fitting.silhouette_draws import varied
from edgegait.training.metrics import Answers
from edgegait.training.outlines import Outlines
from edgegait.training.recipes import DEFAULT, PAPER, Boosting, SilhouetteRecipe
from edgegait.training.samples import Samples

FOLDER = Path(__file__).parent
SEED = 0
PEOPLE = 10_000
CALIBRATION_PEOPLE = 500
# One fold for each of the four women.
FOLDS = 4
# Each fold of the stills holds out a third of Market-1501's people, and these sites of PETA.
SITE_FOLDS = (("cuhk",), ("grid", "mit"), ("prid", "3dpes", "sarc3d"))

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

OPEN = dataclasses.replace(
    DEFAULT, name="open", silhouettes=SilhouetteRecipe(Boosting(6, 0.05, 800), 40_000, 0.4)
)

# It has seen one data set of real people, so it is `unsure` within these log-odds.
OPEN_DOUBT = 0.4

TERMS = {
    "default": "non-commercial research use: trained in part on Market-1501, PETA and CASIA-B",
    "open": "Apache-2.0, with credit to PA-100K (CC BY 4.0)",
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
    held_out = trainer.sample_margins(model.manifest, model.gender_forests, others)
    manifest = dataclasses.replace(calibrated(model.manifest, others, held_out), walks="")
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


def gait_scores(outcome: Outcome) -> dict[str, object]:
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


def gait_models(data: Path, cache: Path | None) -> tuple[TrainedModel, TrainedModel]:
    """The GEI forests of `simulated` and of `default`, with their scores on CASIA-B."""
    labels = data / "casia-b-labels/casia_b_gender.csv"
    real = datasets.load(data / "casia-b-gei", labels=labels, cache=cache).samples

    click.echo("Simulating people")
    crowd = simulate(range(PEOPLE))
    others = simulate(range(PEOPLE, PEOPLE + CALIBRATION_PEOPLE))
    click.echo("Fitting the simulated model")
    simulated = fit_simulated(crowd, others)
    protocol = {"protocol": "CASIA-B people, none in training, angle estimated"}
    alone = protocol | gait_scores(evaluation.answer(simulated, real))

    train = partial(fit_default, simulated, crowd)
    protocol = {"protocol": f"CASIA-B people, {FOLDS}-fold nested by person, angle estimated"}
    both = protocol | gait_scores(evaluation.cross_validate(real, train, FOLDS, SEED))
    default = train(real, "Fitting the default model's GEI forests")
    return simulated.annotated(scores=alone), default.annotated(scores={"casia_b": both})


def more_doubtful(model: TrainedModel) -> TrainedModel:
    pooling = dataclasses.replace(model.manifest.pooling, doubt=OPEN_DOUBT)
    return TrainedModel(dataclasses.replace(model.manifest, pooling=pooling), model.forests)


def as_filmed(samples: Samples, most: int | None) -> Samples:
    """With the cutter's outlines in place of the teacher's, for the rows that have any."""

    def read(row: int) -> Outlines:
        pictures, views, filmed = samples.read_outlines(row)
        return Outlines(*(part[filmed][:most] for part in (pictures, views, ~filmed)))

    counts = np.array([len(read(row).pictures) for row in samples.rows.tolist()])
    return dataclasses.replace(samples, read_outlines=read, silhouettes=counts).outlined()


def whole(model: TrainedModel, samples: Samples) -> Answers:
    return evaluation.answer(model, samples).estimated


def waist_up(model: TrainedModel, samples: Samples) -> Answers:
    """The answers with nothing below the waist, and a stature that is guessed."""
    rng, pooling = np.random.default_rng(SEED), model.manifest.pooling
    tables = [
        silhouette_features(varied(samples.outlines(row).seen, rng, upper=True))
        for row in range(len(samples))
    ]
    scored = iter(margins(model.silhouette_forests[UPPER], np.vstack(tables)).tolist())
    estimates = []
    for table in tables:
        pool = Pool()
        for features in table:
            pool.add(features, next(scored))
        estimates.append(pooling.decide(pool, pooling.odds(pool), None))
    return Answers.of(estimates)


def still_scores(
    stills: Samples, models: list[TrainedModel], folds: list[np.ndarray]
) -> dict[str, object]:
    """Each fold's rows are answered by its own model."""
    is_market = stills.site == "market"
    is_peta = np.isin(stills.site, np.concatenate(SITE_FOLDS))
    market, peta = stills[is_market], stills[is_peta]
    filmed = as_filmed(market, None)
    trials = {
        "all": (filmed, whole),
        "market_waist_up": (filmed, waist_up),
        "market_teacher": (market, whole),
        "peta": (as_filmed(peta, 1), whole),
        "peta_teacher": (peta, whole),
    }
    measured = {"protocol": "Market-1501's people, none in training, outlined by the cutter"}
    for name, (samples, ask) in trials.items():
        places = [np.flatnonzero(np.isin(samples.rows, stills.rows[fold])) for fold in folds]
        parts = [ask(model, samples[rows]) for model, rows in zip(models, places, strict=True)]
        answers = Answers(*map(np.concatenate, zip(*parts, strict=True)))
        samples = samples[np.concatenate(places)]
        measured[name] = {
            **metrics.score(samples, answers),
            "calibration_error": metrics.calibration_error(samples, answers),
            "by_site": metrics.breakdown(samples, answers)["by_site"],
        }
    return measured


def still_folds(stills: Samples) -> list[np.ndarray]:
    market = stills[stills.site == "market"]
    return [
        np.isin(stills.site, sites) | np.isin(stills.rows, market.rows[third])
        for sites, third in zip(SITE_FOLDS, market.folds(len(SITE_FOLDS), SEED), strict=True)
    ]


def ship(model: TrainedModel, name: str, measured: dict[str, object], folder: Path) -> None:
    provenance = {"recipe": name, "simulated_people": PEOPLE, "terms": TERMS[name]}
    model = model.annotated(provenance, measured)
    model.save(folder / f"{name}.model")
    with atomic_path(folder / f"{name}.tar.gz") as partial_file:
        partial_file.write_bytes(source_package(model, name))
    click.echo(json.dumps({name: model.manifest.scores}))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("wheel", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--keep-gait", is_flag=True, help="Take the GEI forests from the models in models/.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep outlines and GEIs here.")
@click.option(
    "-o",
    "--output",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=FOLDER,
    help="The folder to write to.  [default: models/]",
)
def main(data: Path, wheel: Path, keep_gait: bool, cache: Path | None, output: Path) -> None:
    kept = (TrainedModel.load(FOLDER / f"{name}.model") for name in ("simulated", "default"))
    simulated, gait = kept if keep_gait else gait_models(data, cache)
    ship(simulated, "simulated", {}, output)

    click.echo("Outlining the stills")
    names = "pa100k", "market1501", "peta"
    sets = [datasets.load(data / name, teacher=wheel, cache=cache) for name in names]
    stills = datasets.join(sets).samples
    folds = still_folds(stills)

    click.echo("Fitting the open model")
    model = more_doubtful(fitting.fit(sets[0].samples, OPEN, gait=simulated, seed=SEED))
    measured = still_scores(stills, [model], [np.any(folds, axis=0)])
    ship(model, "open", measured | {"casia_b": simulated.manifest.scores}, output)

    click.echo("Fitting the default model, and one without each fold")
    model, *without = (
        fitting.fit(part, DEFAULT, gait=gait, seed=SEED)
        for part in (stills, *(stills[~fold] for fold in folds))
    )
    measured = still_scores(stills, without, folds)
    ship(model, "default", measured | {"casia_b": gait.manifest.scores["casia_b"]}, output)


if __name__ == "__main__":
    main()
