"""Training a network by gradient descent."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from edgegait.frame import Pixels
from edgegait.training.networks.examples import Stock
from edgegait.training.networks.supply import Example, Planes, Recent, Supply

logger = logging.getLogger(__name__)

BATCH, FRESH = 32, 5
MATRIX_RATE, OTHER_RATE = 0.006, 0.003
# Rounds: drawn before the first step, over which the rates rise, and between log lines.
_HEAD_START, _WARM_UP, _LOGGED = 60, 16, 200


class Syllabus(NamedTuple):
    """What a network is taught. A round is one step on each of `examples`.

    Of each batch, `FRESH` examples are new, and the rest from the last ones `kept`.
    """

    network: Callable[[], nn.Module]
    examples: Sequence[Example]
    planes_of: Callable[[Pixels], Planes]
    worths: Tensor
    loss: Callable[..., Tensor]
    rounds: int
    kept: int


def as_input(planes: Tensor, worths: Tensor) -> Tensor:
    return (planes * worths).permute(0, 3, 1, 2)


def train(syllabus: Syllabus, stock: Stock, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    rounds = syllabus.rounds
    supply = Supply(syllabus.examples, syllabus.planes_of, stock, FRESH, seed)
    drawn = supply.first(_HEAD_START + rounds)
    pools = [Recent(like, syllabus.kept) for like in supply[0]]
    network = syllabus.network()
    matrices = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.AdamW(others, weight_decay=0.01, fused=True)
    # Without hardware for it, bfloat16 is slower than float32.
    halved = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    recent = 0.0
    for done, fresh in enumerate(drawn, 1 - _HEAD_START):
        batches = [pool.mixed_with(new, BATCH) for pool, new in zip(pools, fresh, strict=True)]
        if done < 1:
            continue
        pace = min(done / _WARM_UP, 1, 1.4 * (1 - done / rounds) + 0.005)
        for planes, *answers in batches:
            with torch.autocast("cpu", enabled=halved):
                outputs = network(as_input(planes, syllabus.worths))
            loss = syllabus.loss(outputs, *answers)
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            adam.param_groups[0]["lr"] = pace * OTHER_RATE
            adam.step()
            for matrix, momentum in zip(matrices, momenta, strict=True):
                _muon_step(matrix, momentum, pace * MATRIX_RATE)
            recent += loss.item() / len(batches) / _LOGGED
        if done % _LOGGED == 0:
            name = type(network).__name__
            logger.info("%s: round %d of %d, loss %.3f", name, done, rounds, recent)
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
