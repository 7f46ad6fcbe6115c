"""Rebuild the shipped finder and cutter: python -m edgegait.training.networks STILLS WHEEL"""

import logging
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from edgegait.people.network import WEIGHTS
from edgegait.training.networks import descent, examples
from edgegait.training.networks.architecture import FOLDED_WORTHS, WORTHS, Cutter, Finder
from edgegait.training.networks.descent import Syllabus
from edgegait.training.networks.export import export
from edgegait.training.networks.stock import gather
from edgegait.training.networks.teacher import Teacher

SYLLABI = {
    "cutter": Syllabus(
        Cutter, [examples.cutter_example], descent.planes_of, WORTHS, descent.cutter_loss, 34_000
    ),
    "finder": Syllabus(
        Finder,
        [partial(examples.finder_example, shape=shape) for shape in examples.FINDER_SHAPES],
        descent.folded_planes_of,
        FOLDED_WORTHS,
        descent.finder_loss,
        66_000,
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
    for name in [only] if only else SYLLABI:
        syllabus = SYLLABI[name]._replace(steps=round(effort * SYLLABI[name].steps))
        network = descent.train(syllabus, stock, seed)
        export(network, _typical_input(syllabus, stock), syllabus.worths, output / f"{name}.tflite")


def _typical_input(syllabus: Syllabus, stock: examples.Stock) -> torch.Tensor:
    """Enough to show the range of each layer's values."""
    drawn = descent.draw(syllabus, syllabus.examples[0], stock, np.random.default_rng(0), 200)
    return descent.as_input(torch.from_numpy(np.stack([one[0] for one in drawn])), syllabus.worths)


if __name__ == "__main__":
    rebuild()
