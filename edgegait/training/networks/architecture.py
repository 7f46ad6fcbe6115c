"""The finder and the cutter: two sizes of one small U-shaped network of separable convolutions."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgegait.people.finder import FOLDED_PLANES

PLANES = 5
# What a step of each of the device's signed bytes is worth to a network.
WORTHS = 1 / torch.tensor([64, 24, 24, 63.5, 63.5])
FOLDED_WORTHS = WORTHS[[0] * 16 + [3] * 16 + [1] * 8 + [4] * 8]
# The rows and columns of a filter.
SMALL, TALL, LARGE = (3, 3), (7, 3), (5, 5)
Taps = tuple[int, int]


class Layer(nn.Module):
    """A convolution, whose weights are a matrix as Muon needs, and a batch norm."""

    def __init__(self, inputs: int, outputs: int, side: int = 1, stride: int = 1) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, side, side, inputs), stride
        taps = math.prod(self.shape[1:])
        self.matrix = nn.Parameter(torch.randn(outputs, taps) / taps**0.5)
        self.norm = nn.BatchNorm2d(outputs)

    @property
    def kernel(self) -> Tensor:
        return self.matrix.view(self.shape).permute(0, 3, 1, 2)

    def forward(self, planes: Tensor) -> Tensor:
        sums = functional.conv2d(planes, self.kernel, None, self.stride, self.shape[1] // 2)
        return torch.relu(self.norm(sums))


class Separable(nn.Module):
    """Filters each channel alone and then mixes them, for a fraction of a convolution's work."""

    def __init__(self, inputs: int, outputs: int, taps: Taps = SMALL, stride: int = 1) -> None:
        super().__init__()
        padding = taps[0] // 2, taps[1] // 2
        self.filter = nn.Conv2d(inputs, inputs, taps, stride, padding, groups=inputs, bias=False)
        self.mix = Layer(inputs, outputs)

    def forward(self, planes: Tensor) -> Tensor:
        mixed: Tensor = self.mix(self.filter(planes))
        return mixed


class Residual(nn.Module):
    def __init__(self, width: int, taps: Taps) -> None:
        super().__init__()
        self.change = Separable(width, width, taps)

    def forward(self, planes: Tensor) -> Tensor:
        return planes.add(self.change(planes))


class Hourglass(nn.Module):
    """After `stem`, halves the picture for each further one of `widths`, then doubles it back.

    `filters` holds, for each halving, the taps of each `Residual` that follows it.
    """

    def __init__(self, stem: nn.Module, widths: Sequence[int], filters: list[list[Taps]]) -> None:
        super().__init__()
        self.down = nn.ModuleList([stem])
        for (narrow, wide), level in zip(pairwise(widths), filters, strict=True):
            # Too much of the finest level would be lost through one filter a channel.
            halve = (
                Layer(narrow, wide, 3, 2)
                if narrow == widths[0]
                else Separable(narrow, wide, SMALL, 2)
            )
            self.down.append(nn.Sequential(halve, *(Residual(wide, taps) for taps in level)))
        steps = list(pairwise(widths))[::-1]
        self.narrow = nn.ModuleList(Layer(wide, narrow) for narrow, wide in steps)
        self.blend = nn.ModuleList(Separable(narrow, narrow) for narrow, _ in steps)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """The finest features and the coarsest."""
        levels = []
        for halve in self.down:
            planes = halve(planes)
            levels.append(planes)
        for narrow, blend, beside in zip(self.narrow, self.blend, levels[-2::-1], strict=False):
            planes = blend(functional.interpolate(narrow(planes), scale_factor=2) + beside)
        return planes, levels[-1]


class Finder(nn.Module):
    """Eight values for each 4x4 cell.

    They are a person's logit, the log distances to their box's four sides, the cells to their
    neck, and the logits of their upper body's share in view and of the box's overlap.
    """

    def __init__(self, widths: Sequence[int] = (16, 32, 64, 128)) -> None:
        super().__init__()
        stem = nn.Sequential(Layer(FOLDED_PLANES, 32), Separable(32, widths[0]))
        # Tall filters reach from the neck to the feet.
        filters = [[SMALL, SMALL], [SMALL, TALL, SMALL, SMALL], [TALL, SMALL]]
        self.body = Hourglass(stem, widths, filters)
        self.head = nn.Conv2d(widths[0], 8, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 2.0, 2.0, 2.0, 3.3, 0, 0, 0]))

    def forward(self, planes: Tensor) -> Tensor:
        cells: Tensor = self.head(self.body(planes)[0])
        return cells


class Cutter(nn.Module):
    """The logits of the mask, and four verdicts on the whole crop."""

    def __init__(self, widths: Sequence[int] = (16, 32, 64, 80)) -> None:
        super().__init__()
        filters = [[SMALL, SMALL], [SMALL, SMALL, SMALL], [LARGE, SMALL, SMALL]]
        self.body = Hourglass(Layer(PLANES, widths[0], 3, stride=2), widths, filters)
        self.mask = nn.Conv2d(widths[0], 4, 1)
        self.judge = nn.Sequential(
            nn.Flatten(), nn.Linear(widths[-1] * 6 * 3, 48), nn.ReLU(), nn.Linear(48, 4)
        )

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        fine, coarse = self.body(planes)
        return functional.pixel_shuffle(self.mask(fine), 2), self.judge(coarse)
