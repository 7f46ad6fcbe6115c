"""Training the two networks by gradient descent."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edgegait._native.scene import describe_pixels
from edgegait.frame import Pixels
from edgegait.people.finder import CELL
from edgegait.training.networks.architecture import PLANES
from edgegait.training.networks.examples import Stock

logger = logging.getLogger(__name__)

Drawn = tuple[Any, ...]
Example = Callable[[Generator, Stock], Drawn]
Planes = NDArray[np.int8]

BATCH = 32
MATRIX_RATE, OTHER_RATE = 0.006, 0.003
# Drawing an example costs more than learning from it, so each is used about six times.
_FRESH, _POOL = 5, 4000


class Syllabus(NamedTuple):
    """What a network is taught. An example is a film, and then what `loss` takes."""

    network: Callable[[], nn.Module]
    examples: Sequence[Example]
    planes_of: Callable[[Pixels], Planes]
    worths: Tensor
    loss: Callable[..., Tensor]
    steps: int


def planes_of(film: Pixels) -> Planes:
    """What the networks take, by the same code as on the device."""
    planes = np.empty((*film.shape[:2], PLANES), np.int8)
    describe_pixels(film.reshape(-1, 6), planes.reshape(-1, PLANES))
    return planes


def folded_planes_of(film: Pixels) -> Planes:
    """Each 4x4 cell's luma and its change, then its 2x2 of colour and its change, then zeros."""
    rows, columns = len(film) // CELL, film.shape[1] // CELL
    halved = cv2.resize(film, (2 * columns, 2 * rows), interpolation=cv2.INTER_AREA)
    luma = planes_of(film)[..., ::3].reshape(rows, 4, columns, 4, 2)
    colour = planes_of(np.asarray(halved))[..., [1, 2, 4]].reshape(rows, 2, columns, 2, 3)
    parts = [part.transpose(0, 2, 4, 1, 3).reshape(rows, columns, -1) for part in (luma, colour)]
    return np.dstack([*parts, np.zeros((rows, columns, 4), np.int8)])


def finder_loss(cells: Tensor, answer: Tensor) -> Tensor:
    """CenterNet's focal loss on the heat, and generalised IoU on the boxes near each centre."""
    heat, scored, weight = answer[:, 0], answer[:, 1], answer[:, 2]
    logit = cells[:, 0].float()
    chance, centre = logit.sigmoid(), heat == 1
    focal = torch.where(
        centre,
        -((1 - chance) ** 2) * functional.logsigmoid(logit),
        -(chance**2) * (1 - heat) ** 4 * functional.logsigmoid(-logit),
    )
    index, row, column = (weight > 0).nonzero(as_tuple=True)
    at = (torch.stack([column, row], 1) + 0.5) * CELL
    said, true = cells[index, 1:, row, column].float(), answer[index, 3:, row, column]
    reach = said[:, :4].clamp(max=7).exp()
    near, far, first, last = at - reach[:, :2], at + reach[:, 2:], true[:, :2], true[:, 2:4]
    common = (far.minimum(last) - near.maximum(first)).clamp(min=0).prod(1)
    union = (far - near).prod(1) + (last - first).prod(1) - common
    hull = (far.maximum(last) - near.minimum(first)).prod(1)
    # The tracker goes by the head, so its place counts for more than the box's area says.
    head = (at[:, 0] + CELL * said[:, 4] - true[:, 4]).abs() + (near[:, 1] - first[:, 1]).abs()
    wanted = torch.stack([true[:, 5], (common / union).detach()], 1)
    verdicts = functional.binary_cross_entropy_with_logits(said[:, 5:], wanted, reduction="none")
    errors = 6 * (2 - common / union - union / hull) + verdicts.sum(1)
    errors += 5 * head / (last[:, 1] - first[:, 1] + 10)
    total = (focal * scored).sum() + (errors * weight[index, row, column]).sum()
    return total / scored[centre].sum().clamp(min=1)


def cutter_loss(outputs: tuple[Tensor, Tensor], cover: Tensor, truth: Tensor) -> Tensor:
    """The verdicts on quality learn the overlap of the network's own mask with the true one."""
    logits, verdicts = outputs[0][:, 0].float(), outputs[1].float()
    present, stature = truth[:, 0], truth[:, 3]
    rows = torch.arange(cover.shape[1])[:, None]
    upper = rows < truth[:, 4, None, None]
    errors = functional.binary_cross_entropy_with_logits(logits, cover, reduction="none")
    # The head and shoulders say the most about a person.
    masks = (errors * (1 + upper) * (0.15 + 0.85 * present)[:, None, None]).mean()
    cut, body = logits > 0, cover > 0.5
    overlaps = [
        (cut & body & part).sum((1, 2)) / ((cut | body) & part).sum((1, 2)).clamp(min=1)
        for part in (rows >= 0, upper)
    ]
    wanted = torch.cat([present[:, None], torch.stack(overlaps, 1) * truth[:, 1:3]], 1)
    judged = functional.binary_cross_entropy_with_logits(verdicts[:, :3], wanted)
    sized = ((verdicts[:, 3] - stature).abs() * (truth[:, 2] > 0.6)).mean()
    return 6 * masks + 1.5 * judged + sized


def draw(
    syllabus: Syllabus, example: Example, stock: Stock, rng: Generator, count: int
) -> list[Drawn]:
    films = (example(rng, stock) for _ in range(count))
    return [(syllabus.planes_of(film), *answers) for film, *answers in films]


def _batches(
    syllabus: Syllabus, example: Example, stock: Stock, rng: Generator
) -> Iterator[list[Tensor]]:
    pool = draw(syllabus, example, stock, rng, 10 * BATCH)
    while True:
        pool += draw(syllabus, example, stock, rng, _FRESH)
        del pool[:-_POOL]
        chosen = pool[-_FRESH:] + [pool[i] for i in rng.integers(len(pool), size=BATCH - _FRESH)]
        yield [torch.from_numpy(np.stack(part)) for part in zip(*chosen, strict=True)]


def as_input(planes: Tensor, worths: Tensor) -> Tensor:
    return (planes * worths).permute(0, 3, 1, 2)


def train(syllabus: Syllabus, stock: Stock, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    network, steps = syllabus.network(), syllabus.steps
    matrices = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    # Without hardware for it, bfloat16 is slower than float32.
    halved = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    network.train()
    recent = 0.0
    rng = np.random.default_rng(seed)
    by_turns = map(next, cycle([_batches(syllabus, one, stock, rng) for one in syllabus.examples]))
    for step, (planes, *answers) in zip(range(1, steps + 1), by_turns, strict=False):
        with torch.autocast("cpu", enabled=halved):
            outputs = network(as_input(planes, syllabus.worths))
        value = syllabus.loss(outputs, *answers)
        network.zero_grad()
        value.backward()  # type: ignore[no-untyped-call]
        pace = min(step / 100, 1, 1.4 * (1 - (step - 1) / steps) + 0.005)
        adam.param_groups[0]["lr"] = pace * OTHER_RATE
        adam.step()
        for matrix, momentum in zip(matrices, momenta, strict=True):
            _muon_step(matrix, momentum, pace * MATRIX_RATE)
        recent += value.item() / 250
        if step % 250 == 0:
            logger.info("%s: step %d of %d, loss %.3f", type(network).__name__, step, steps, recent)
            recent = 0.0
    return network.eval()


@torch.no_grad()
def _muon_step(matrix: Tensor, momentum: Tensor, rate: float) -> None:
    """Muon (Jordan et al., 2024) steps along the orthogonal matrix nearest to the momentum.

    PyTorch's own always works in bfloat16, which on most CPUs takes as long as the gradient.
    """
    assert matrix.grad is not None
    step = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
    step /= step.norm() + 1e-7
    wide = step.T if len(step) > step.shape[1] else step
    for _ in range(5):
        gram = wide @ wide.T
        wide.copy_(3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide)
    matrix.mul_(1 - 0.03 * rate).sub_(step, alpha=0.2 * rate * max(matrix.shape) ** 0.5)
