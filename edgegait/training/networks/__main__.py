"""Rebuild the shipped finder and cutter: python -m edgegait.training.networks STILLS WHEEL"""

import ctypes
import logging
import os
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from edgegait.people.network import WEIGHTS
from edgegait.training.networks import examples
from edgegait.training.networks.architecture import FOLDED_WORTHS, WORTHS, Cutter, Finder
from edgegait.training.networks.descent import Syllabus, as_input, train
from edgegait.training.networks.export import export
from edgegait.training.networks.losses import cutter_loss, finder_loss
from edgegait.training.networks.stock import gather
from edgegait.training.networks.supply import Supply, folded_planes_of, planes_of
from edgegait.training.networks.teacher import Teacher

# glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD. By default each step's memory goes back to the
# system, and takes a twentieth of the next step to fetch again.
_KEPT_MEMORY = {-1: 2**30, -3: 2**25}

SYLLABI = {
    "cutter": Syllabus(
        Cutter,
        6 * [examples.cutter_example],
        planes_of,
        WORTHS,
        cutter_loss,
        rounds=2_600,
        kept=700,
    ),
    "finder": Syllabus(
        Finder,
        [partial(examples.finder_example, shape=shape) for shape in examples.FINDER_SHAPES],
        folded_planes_of,
        FOLDED_WORTHS,
        finder_loss,
        rounds=3_000,
        kept=4000,
    ),
}


@click.command()
@click.argument("stills", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("wheel", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), default=WEIGHTS)
@click.option("--only", type=click.Choice(list(SYLLABI)), help="Leave the other as it is.")
@click.option("--effort", default=1.0, help="The share of the usual training steps to take.")
@click.option("--seed", default=0)
def rebuild(
    stills: Path, wheel: Path, output: Path, only: str | None, effort: float, seed: int
) -> None:
    """Train on the JPEG STILLS of PA-100K, outlined by the model in mediapipe 0.10.21's WHEEL."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # One thread gives the same weights however many cores there are.
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    if not (files := sorted(stills.rglob("*.jpg"))):
        raise click.UsageError(f"{stills} holds no JPEG stills")
    output.mkdir(parents=True, exist_ok=True)
    teacher = Teacher(wheel)
    stock = gather([teacher.outline(np.asarray(cv2.imread(str(file)))) for file in files], seed)
    for option, size in _KEPT_MEMORY.items():
        ctypes.CDLL(None).mallopt(option, size)

    def build(name: str, niceness: int = 0) -> None:
        os.nice(niceness)
        syllabus = SYLLABI[name]._replace(rounds=round(effort * SYLLABI[name].rounds))
        network = train(syllabus, stock, seed)
        export(network, _typical_input(syllabus, stock), syllabus.worths, output / f"{name}.tflite")

    if only:
        return build(only)
    # The finder takes longest, so the cutter gets the time that it leaves.
    cutter = get_context("fork").Process(target=build, args=("cutter", 19))
    cutter.start()
    build("finder")
    cutter.join()
    if cutter.exitcode:
        raise click.ClickException("the cutter was not rebuilt: try again with --only cutter")


def _typical_input(syllabus: Syllabus, stock: examples.Stock) -> torch.Tensor:
    """Enough to show the range of each layer's values."""
    ((planes, *_),) = Supply(syllabus.examples[:1], syllabus.planes_of, stock, 200, 0)[0]
    return as_input(planes, syllabus.worths)


if __name__ == "__main__":
    rebuild()
