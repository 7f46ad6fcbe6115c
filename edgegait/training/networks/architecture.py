"""The finder and the cutter: two sizes of one small U-shaped network of plain convolutions."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

PLANES = 5
# The finder takes each 4x4 cell as one pixel of many channels, which runs far faster.
FOLDED_PLANES = 48
# What a step of each of the device's signed bytes is worth to a network.
STEPS = 1 / torch.tensor([64, 24, 24, 63.5, 63.5])
FOLDED_STEPS = STEPS[[0] * 16 + [3] * 16 + [1] * 8 + [4] * 8]


class Layer(nn.Module):
    """A convolution, whose weights are a matrix as Muon needs, and a batch norm."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, side, side, inputs), stride
        self.matrix = nn.Parameter(torch.randn(outputs, side * side * inputs) / side / inputs**0.5)
        self.norm = nn.BatchNorm2d(outputs)

    @property
    def kernel(self) -> Tensor:
        return self.matrix.view(self.shape).permute(0, 3, 1, 2)

    def forward(self, planes: Tensor) -> Tensor:
        sums = functional.conv2d(planes, self.kernel, None, self.stride, self.shape[1] // 2)
        return torch.relu(self.norm(sums))


class Hourglass(nn.Module):
    """After `stem`, halves the picture for each further one of `widths`, then doubles it back."""

    def __init__(self, stem: nn.Module, widths: Sequence[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList([stem])
        for narrow, wide in pairwise(widths):
            self.down.append(nn.Sequential(Layer(narrow, wide, stride=2), Layer(wide, wide)))
        steps = list(pairwise(widths))[::-1]
        self.narrow = nn.ModuleList(Layer(wide, narrow, side=1) for narrow, wide in steps)
        self.blend = nn.ModuleList(Layer(narrow, narrow) for narrow, _ in steps)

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
    """For each 4x4 cell: a person's logit, and the log distances to their box's four sides."""

    def __init__(self, widths: Sequence[int] = (16, 32, 64, 64)) -> None:
        super().__init__()
        self.body = Hourglass(
            nn.Sequential(Layer(FOLDED_PLANES, 32, side=1), Layer(32, widths[0])), widths
        )
        self.head = nn.Conv2d(widths[0], 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 2.0, 2.0, 2.0, 3.3]))

    def forward(self, planes: Tensor) -> Tensor:
        cells: Tensor = self.head(self.body(planes)[0])
        return cells


class Cutter(nn.Module):
    """The logits of the mask, and four verdicts on the whole crop."""

    def __init__(self, widths: Sequence[int] = (16, 32, 48, 64)) -> None:
        super().__init__()
        self.body = Hourglass(Layer(PLANES, widths[0], stride=2), widths)
        self.mask = nn.Conv2d(widths[0], 4, 1)
        self.judge = nn.Sequential(
            nn.Flatten(), nn.Linear(widths[-1] * 6 * 3, 48), nn.ReLU(), nn.Linear(48, 4)
        )

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        fine, coarse = self.body(planes)
        return functional.pixel_shuffle(self.mask(fine), 2), self.judge(coarse)
