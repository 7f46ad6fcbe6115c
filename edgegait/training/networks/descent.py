"""Training the two networks by gradient descent."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from edgegait._native.scene import describe_pixels
from edgegait.training.networks.architecture import PLANES, STEPS
from edgegait.training.networks.examples import CELL, Stock

logger = logging.getLogger(__name__)

Example = Callable[[Generator, Stock], tuple[Any, ...]]
Loss = Callable[..., Tensor]

BATCH = 32
# Drawing an example costs more than learning from it, so each is used about three times.
_FRESH, _POOL = 12, 4000


def planes_of(films: Tensor) -> Tensor:
    """What the networks take, by the same code as on the device."""
    planes = torch.empty(*films.shape[:3], PLANES, dtype=torch.int8)
    describe_pixels(films.numpy().reshape(-1, 6), planes.numpy().reshape(-1, PLANES))
    return (planes * STEPS).permute(0, 3, 1, 2)


def folded_planes_of(films: Tensor) -> Tensor:
    """Each 4x4 cell's luma and its change, then its 2x2 of colour and its change, then zeros."""
    planes = planes_of(films)
    halved = functional.avg_pool2d(films.permute(0, 3, 1, 2).float(), 2).round().byte()
    colour = planes_of(halved.permute(0, 2, 3, 1).contiguous())[:, [1, 2, 4]]
    parts = [functional.pixel_unshuffle(planes[:, ::3], 4), functional.pixel_unshuffle(colour, 2)]
    folded = torch.cat([*parts, torch.zeros_like(parts[1][:, :4])], 1)
    return folded.contiguous(memory_format=torch.channels_last)


def finder_loss(cells: Tensor, answer: Tensor) -> Tensor:
    """CenterNet's focal loss on the heat, and generalised IoU on the boxes near each centre."""
    heat, scored, weight = answer[:, 0], answer[:, 1], answer[:, 2]
    logit = cells[:, 0].float()
    chance, centre = logit.sigmoid(), heat == 1
    focal = torch.where(
        centre,
        -((1 - chance) ** 2) * functional.logsigmoid(logit),
        -(chance**2) * (1 - heat) ** 4 * functional.logsigmoid(-logit) * scored,
    )
    index, row, column = (weight > 0).nonzero(as_tuple=True)
    at = (torch.stack([column, row], 1) + 0.5) * CELL
    reach = cells[index, 1:, row, column].float().clamp(max=7).exp()
    near, far, true = at - reach[:, :2], at + reach[:, 2:], answer[index, 3:, row, column]
    common = (far.minimum(true[:, 2:]) - near.maximum(true[:, :2])).clamp(min=0).prod(1)
    union = (far - near).prod(1) + (true[:, 2:] - true[:, :2]).prod(1) - common
    hull = (far.maximum(true[:, 2:]) - near.minimum(true[:, :2])).prod(1)
    boxes = ((2 - common / union - union / hull) * weight[index, row, column]).sum()
    return (focal.sum() + 4.5 * boxes) / centre.sum().clamp(min=1)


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


def _batches(example: Example, stock: Stock, rng: Generator) -> Iterator[list[Tensor]]:
    pool = [example(rng, stock) for _ in range(10 * BATCH)]
    while True:
        fresh = [example(rng, stock) for _ in range(_FRESH)]
        chosen = fresh + [pool[index] for index in rng.integers(len(pool), size=BATCH - _FRESH)]
        pool = (pool + fresh)[-_POOL:]
        yield [torch.from_numpy(np.stack(part)) for part in zip(*chosen, strict=True)]


def train(
    network: nn.Module,
    examples: Sequence[Example],
    prepare: Callable[[Tensor], Tensor],
    loss: Loss,
    stock: Stock,
    steps: int,
    seed: int,
) -> None:
    matrices = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    optimisers = [
        torch.optim.Muon(matrices, 0.006, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, 0.003, weight_decay=0.01, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 100, 1, 1.4 * (1 - step / steps) + 0.005)
        )
        for optimiser in optimisers
    ]
    # Without hardware for it, bfloat16 is slower than float32.
    halved = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    network.train()
    recent = 0.0
    rng = np.random.default_rng(seed)
    by_turns = map(next, cycle([_batches(example, stock, rng) for example in examples]))
    for step, (films, *answers) in zip(range(1, steps + 1), by_turns, strict=False):
        with torch.autocast("cpu", enabled=halved):
            outputs = network(prepare(films))
        value = loss(outputs, *answers)
        network.zero_grad()
        value.backward()  # type: ignore[no-untyped-call]
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        recent += value.item() / 250
        if step % 250 == 0:
            logger.info("%s: step %d of %d, loss %.3f", type(network).__name__, step, steps, recent)
            recent = 0.0
    network.eval()
