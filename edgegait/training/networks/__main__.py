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
from edgegait.training.networks.architecture import FOLDED_STEPS, STEPS, Cutter, Finder
from edgegait.training.networks.export import export
from edgegait.training.networks.stock import gather
from edgegait.training.networks.teacher import Teacher

CUTTER_STEPS, FINDER_STEPS = 26_000, 32_000


@click.command()
@click.argument("stills", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("wheel", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), default=WEIGHTS)
@click.option("--only", type=click.Choice(["finder", "cutter"]), help="Leave the other as it is.")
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
    if only != "finder":
        torch.manual_seed(seed)
        cutter, steps = Cutter(), round(effort * CUTTER_STEPS)
        crops = [examples.cutter_example]
        descent.train(cutter, crops, descent.planes_of, descent.cutter_loss, stock, steps, seed)
        export(cutter, descent.planes_of(_films(crops[0], stock)), STEPS, output / "cutter.tflite")
    if only != "cutter":
        torch.manual_seed(seed)
        finder, steps = Finder(), round(effort * FINDER_STEPS)
        views = [partial(examples.finder_example, shape=shape) for shape in examples.FINDER_SHAPES]
        descent.train(
            finder, views, descent.folded_planes_of, descent.finder_loss, stock, steps, seed
        )
        planes = descent.folded_planes_of(_films(views[0], stock))
        export(finder, planes, FOLDED_STEPS, output / "finder.tflite")


def _films(example: descent.Example, stock: examples.Stock) -> torch.Tensor:
    """Enough to show the range of each layer's values."""
    rng = np.random.default_rng(0)
    return torch.from_numpy(np.stack([example(rng, stock)[0] for _ in range(200)]))


if __name__ == "__main__":
    rebuild()
