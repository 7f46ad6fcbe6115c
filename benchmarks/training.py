"""Time the data path and the paper's preset on simulated people in OU-MVLP's layout.

    python benchmarks/training.py SCRATCH silhouettes
    python benchmarks/training.py SCRATCH features [--people 10307]
    python benchmarks/training.py SCRATCH train [--people 10307]

At full size SCRATCH takes 6 GB. Each person has two GEIs of their own, repeated at all 14
angles, so no angle's forest sees a picture twice. The scores mean nothing. With EDGEGAIT_DATA
set, `silhouettes` times real CASIA-B masks as well.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from edgegait.energy import BLOCKS
from edgegait.simulation.dataset import Plan, write_dataset
from edgegait.sources.pictures import list_pictures
from edgegait.training.datasets import load
from edgegait.training.evaluation.published import VIEWS

ROUNDS = 3


def geis(scratch, people):
    folder = scratch / f"geis-{people}"
    if not folder.exists():
        write_dataset(folder, Plan(people, [90], repeats=2, layout="ou-mvlp"))
    for view in VIEWS:
        for take in ("00", "01"):
            if not (copy := folder / f"GEI/{view:03}-{take}").exists():
                shutil.copytree(folder / f"GEI/090-{take}", copy)
    return folder


def silhouettes(scratch, width, height, people):
    """Masks in a whole frame, as the public sets have them."""
    folder = scratch / f"silhouettes-{width}"
    if not folder.exists():
        write_dataset(folder, Plan(people, VIEWS[::2], layout="ou-mvlp", silhouettes=True))
        for path in folder.rglob("*.png"):
            mask = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            scale = 0.5 * height / max(mask.shape)
            place = np.array([[scale, 0, width / 3], [0, scale, height / 4]])
            framed = cv2.warpAffine(mask, place, (width, height), flags=cv2.INTER_NEAREST)
            cv2.imwrite(str(path), framed)
    return folder


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def fresh_cache(scratch):
    shutil.rmtree(scratch / "cache", ignore_errors=True)
    return scratch / "cache"


def decode_only(walks, threads):
    def decode(paths):
        for path in paths:
            cv2.imread(path, cv2.IMREAD_GRAYSCALE)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(decode, walks))


def time_silhouettes(scratch, _):
    sets = [(silhouettes(scratch, 1280, 960, 2), None)]
    if data := os.environ.get("EDGEGAIT_DATA"):
        labels = Path(data, "casia-b-labels/casia_b_gender.csv")
        sets.append((Path(data, "casia-b-silhouettes"), labels))
    for folder, labels in sets:
        walks = [list_pictures(parent) for parent, _, _ in os.walk(folder)]
        frames = sum(map(len, walks))
        for threads in sorted({1, os.cpu_count()}):
            rounds = [
                (
                    timed(decode_only, walks, threads)[0],
                    timed(load, folder, labels, cache=fresh_cache(scratch), threads=threads)[0],
                )
                for _ in range(ROUNDS)
            ]
            decoding, whole = map(statistics.median, zip(*rounds, strict=True))
            yield {
                "masks": folder.name,
                "threads": threads,
                "decoded_per_second": round(frames / decoding),
                "into_geis_per_second": round(frames / whole),
                "share": round(decoding / whole, 2),
            }


def time_features(scratch, people):
    folder, cache = geis(scratch, people), fresh_cache(scratch)
    reading, dataset = timed(load, folder, cache=cache)
    samples = dataset.samples
    transforming = sum(
        timed(samples[samples.view == view].features, range(BLOCKS), 10)[0] for view in VIEWS
    )
    yield {
        "geis": len(samples),
        "reading_seconds": round(reading, 1),
        "features_seconds": round(transforming, 1),
        "reopening_seconds": round(timed(load, folder, cache=cache)[0], 1),
    }


def time_train(scratch, people):
    """The whole command, from an empty cache to the scores of the test half."""
    command = [sys.executable, "-m", "edgegait", "train", geis(scratch, people), "--preset=paper"]
    command += ["--cache", fresh_cache(scratch), "-o", scratch / "paper.model"]
    seconds, done = timed(subprocess.run, command, check=True, stdout=subprocess.PIPE)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = json.loads(done.stdout)
    yield {
        "geis": printed["data"]["walks"],
        "minutes": round(seconds / 60, 1),
        "cpu_minutes": round((used.ru_utime + used.ru_stime) / 60, 1),
        "peak_mb": used.ru_maxrss >> 10,
    }


if __name__ == "__main__":
    parts = {"silhouettes": time_silhouettes, "features": time_features, "train": time_train}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--people", type=int, default=10_307)
    options = parser.parse_args()
    for line in parts[options.part](options.scratch, options.people):
        print(json.dumps(line), flush=True)
