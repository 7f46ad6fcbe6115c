"""The simulator's speed, and how near its GEIs are to real ones.

python benchmarks/simulation.py speed
python benchmarks/simulation.py realism DATA/casia-b-gei
"""

import json
import time
from pathlib import Path
from statistics import median

import click
import cv2
import numpy as np

from edgegait.energy import BLOCKS, features, fit_energy
from edgegait.simulation import crowd
from edgegait.simulation.population import population
from edgegait.simulation.viewpoint import Mounting

# Worked out from how the walkers' heads and feet move in CASIA-B's raw silhouettes.
CASIA_B = Mounting(height=1.45, tilt=8.6)
TREES = {"n_estimators": 60, "max_depth": 3, "colsample_bynode": 0.15, "max_bin": 32, "n_jobs": 1}


@click.group(help=__doc__)
def main():
    cv2.setNumThreads(1)


def milliseconds(work, arguments):
    times = []
    for argument in arguments:
        start = time.perf_counter()
        work(argument)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


@main.command()
def speed():
    for size, walkers in (((640, 480), 1), ((640, 480), 4), ((640, 480), 50), ((1920, 1080), 4)):
        taken = milliseconds(crowd(walkers, size).render, np.arange(100) / 25)
        print(json.dumps({"size": size, "walkers": walkers, "ms_a_frame": round(taken, 2)}))
    taken = milliseconds(population, [range(start, start + 10) for start in range(0, 200, 10)])
    print(json.dumps({"ms_a_gei": round(taken / 40, 2)}))


def as_stored(energy):
    """The GEI as a 64x64 JPEG, like the real ones, so that sharpness tells nothing."""
    small = cv2.resize(np.pad(energy, ((0, 0), (20, 20))), (64, 64), interpolation=cv2.INTER_AREA)
    return fit_energy(cv2.imdecode(cv2.imencode(".jpg", small)[1], cv2.IMREAD_GRAYSCALE))


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def realism(folder):
    from sklearn.model_selection import GroupKFold, cross_val_score
    from xgboost import XGBClassifier

    for view in (0, 36, 90, 144, 180):
        files = sorted(folder.glob(f"*/nm-*/{view:03d}.jpg"))
        real = np.array([fit_energy(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for file in files])
        made = population(range(400), [view], mounting=CASIA_B, condition="normal")
        simulated = np.array([as_stored(energy) for energy in made.energies])
        # Rounding hides the compression's faint noise in empty blocks.
        table = features(np.vstack([real, simulated]), range(BLOCKS), 6).round(1)
        people = [file.parts[-3] for file in files] + [f"s{seed}" for seed in made.person]
        is_real = np.arange(len(table)) < len(real)
        told_apart = cross_val_score(
            XGBClassifier(**TREES),
            table,
            is_real,
            groups=people,
            cv=GroupKFold(4),
            scoring="roc_auc",
        )
        figures = {
            "mean_gei_error": np.abs(real.mean(0) - simulated.mean(0)).mean(),
            "told_apart_auc": told_apart.mean(),
        }
        print(json.dumps({"view": view} | {k: round(float(v), 3) for k, v in figures.items()}))


if __name__ == "__main__":
    main()
