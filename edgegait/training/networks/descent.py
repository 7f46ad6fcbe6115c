"""Training a network by gradient descent, on a CPU or a GPU."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from edgegait.frame import Pixels
from edgegait.training.networks.examples import Stock
from edgegait.training.networks.supply import Example, Planes, Recent, Supply

logger = logging.getLogger(__name__)

MATRIX_RATE, OTHER_RATE = 0.006, 0.003
# Rounds: drawn before the first step, over which the rates rise, and between log lines.
_HEAD_START, _WARM_UP, _LOGGED = 60, 16, 200


class Syllabus(NamedTuple):
    """What a network is taught. A round is one step on each of `examples`."""

    network: Callable[[], nn.Module]
    examples: Sequence[Example]
    planes_of: Callable[[Pixels], Planes]
    worths: Tensor
    loss: Callable[..., Tensor]


class Schedule(NamedTuple):
    """Of each `batch`, so many examples are `fresh`, and the rest from the last ones `kept`."""

    rounds: int
    batch: int
    fresh: int
    kept: int


def as_input(planes: Tensor, worths: Tensor) -> Tensor:
    return (planes * worths).permute(0, 3, 1, 2)


class _Learner:
    def __init__(self, syllabus: Syllabus, pools: Sequence[Recent], device: str) -> None:
        self.network = syllabus.network().to(device)
        self.total_loss = torch.zeros((), device=device)
        self._loss, self._worths = syllabus.loss, syllabus.worths.to(device)
        self._pools, self._device = pools, device
        named = list(self.network.named_parameters())
        matrices = [value for name, value in named if name.endswith("matrix")]
        others = [value for name, value in named if not name.endswith("matrix")]
        self._optimisers = [
            torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, weight_decay=0.01, fused=True, capturable=device == "cuda"),
        ]
        # Without hardware for it, bfloat16 is slower than float32.
        self._halved = device == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    def set_pace(self, share: float) -> None:
        for optimiser, rate in zip(self._optimisers, (MATRIX_RATE, OTHER_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = share * rate

    def learn(self) -> None:
        for pool in self._pools:
            planes, *answers = pool.batch()
            with torch.autocast(self._device, torch.bfloat16, self._halved, cache_enabled=False):
                outputs = self.network(as_input(planes, self._worths))
            loss = self._loss(outputs, *answers)
            loss.backward()  # type: ignore[no-untyped-call]
            for optimiser in self._optimisers:
                optimiser.step()
            self.network.zero_grad()
            self.total_loss += loss.detach() / len(self._pools)

    def recorded(self) -> Callable[[], None]:
        """`learn` at the present pace. A GPU does such small steps faster than Python asks."""
        if self._device != "cuda":
            return self.learn
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.learn()
        return graph.replay


def train(
    syllabus: Syllabus, schedule: Schedule, stock: Stock, seed: int, device: str
) -> nn.Module:
    torch.manual_seed(seed)
    rounds = schedule.rounds
    supply = Supply(syllabus.examples, syllabus.planes_of, stock, schedule.fresh, seed)
    drawn = supply.first(_HEAD_START + rounds)
    pools = [Recent(like, schedule.kept, schedule.batch, device) for like in supply[0]]
    learner = _Learner(syllabus, pools, device)
    learn: Callable[[], None] = learner.learn
    for done, batches in enumerate(drawn, 1 - _HEAD_START):
        for pool, fresh in zip(pools, batches, strict=True):
            pool.add(fresh)
        if done < 1:
            continue
        learner.set_pace(min(done / _WARM_UP, 1, 1.4 * (1 - done / rounds) + 0.005))
        if done >= _WARM_UP and (done - _WARM_UP) % (rounds // 40 + 1) == 0:
            learn = learner.recorded()
        learn()
        if done % _LOGGED == 0:
            logger.info("round %d of %d, loss %.3f", done, rounds, learner.total_loss / _LOGGED)
            learner.total_loss.zero_()
    return learner.network.cpu().eval()
