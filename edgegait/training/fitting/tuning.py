"""Searching each angle's depth, learning rate and number of trees, as the paper did."""

import dataclasses
from functools import partial

import numpy as np
import optuna
from sklearn.metrics import log_loss

from edgegait.errors import ModelError
from edgegait.training.fitting.draws import even_weights
from edgegait.training.fitting.gender_forests import angle_table, gender_forest
from edgegait.training.fitting.jobs import run_jobs
from edgegait.training.fitting.trainer import calibration_folds, model_angles
from edgegait.training.progress import Progress, no_progress
from edgegait.training.recipes import Boosting, Recipe
from edgegait.training.samples import Samples, Selection


def tune(
    samples: Samples,
    recipe: Recipe,
    *,
    trials: int = 20,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Recipe:
    """The recipe with the settings that did best on a held-out third of the people."""
    angles = model_angles(samples, recipe)
    folds = calibration_folds(samples, 3, seed)
    if not folds:
        raise ModelError("tuning needs at least two women and two men")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    jobs = [partial(_search, samples, folds[0], recipe, angle, trials) for angle in angles]
    best = run_jobs(jobs, seed, threads, progress)
    return dataclasses.replace(recipe, boosting=dict(zip(angles, best, strict=True)))


def _search(
    samples: Samples,
    held_out: Selection,
    recipe: Recipe,
    angle: int,
    trials: int,
    rng: np.random.Generator,
) -> Boosting:
    table = angle_table(samples, recipe, angle, rng)
    held = held_out[table.rows]
    start = recipe.boosting_at(angle)
    if held.all() or not held.any():
        return start
    features, female = table.features[held], table.female[held]

    def loss(trial: optuna.Trial) -> float:
        depth = trial.suggest_int("max_depth", 2, 5)
        rate = trial.suggest_float("learning_rate", 0.05, 0.4, log=True)
        tried = dataclasses.replace(recipe, boosting={angle: Boosting(depth, rate, start.trees)})
        forest = gender_forest(table, ~held, tried, angle, rng)
        # A forest's first trees are a smaller forest, so one fit scores every size.
        losses = {
            trees: log_loss(
                female,
                forest.inplace_predict(features, iteration_range=(0, trees)),
                sample_weight=even_weights(female),
                labels=[False, True],
            )
            for trees in {start.trees * tenths // 10 or 1 for tenths in range(1, 11)}
        }
        trees = min(losses, key=losses.__getitem__)
        trial.set_user_attr("trees", trees)
        return float(losses[trees])

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=int(rng.integers(2**31))))
    study.enqueue_trial({"max_depth": start.max_depth, "learning_rate": start.learning_rate})
    study.optimize(loss, n_trials=trials)
    return Boosting(**study.best_params, **study.best_trial.user_attrs)
