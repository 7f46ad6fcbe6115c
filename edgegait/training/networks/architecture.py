"""The finder and the cutter: two sizes of one small U-shaped network of plain convolutions."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgegait.people.finder import FOLDED_PLANES

PLANES = 5
# What a step of each of the device's signed bytes is worth to a network.
WORTHS = 1 / torch.tensor([64, 24, 24, 63.5, 63.5])
FOLDED_WORTHS = WORTHS[[0] * 16 + [3] * 16 + [1] * 8 + [4] * 8]


class Layer(nn.Module):
    """A convolution, whose weights are a matrix as Muon needs, and a batch norm."""

    def __init__(
        self, inputs: int, outputs: int, side: int = 3, stride: int = 1, rows: int = 0
    ) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, rows or side, side, inputs), stride
        taps = math.prod(self.shape[1:])
        self.matrix = nn.Parameter(torch.randn(outputs, taps) / taps**0.5)
        self.norm = nn.BatchNorm2d(outputs)

    @property
    def kernel(self) -> Tensor:
        return self.matrix.view(self.shape).permute(0, 3, 1, 2)

    def forward(self, planes: Tensor) -> Tensor:
        padding = self.shape[1] // 2, self.shape[2] // 2
        sums = functional.conv2d(planes, self.kernel, None, self.stride, padding)
        return torch.relu_(self.norm(sums))


def chain(*widths: int, side: int = 3, stride: int = 2, tall: bool = False) -> nn.Sequential:
    """Layers from each width to the next. The first has the `side` and the `stride`.

    If `tall`, the second has five rows, which reach from a neck toward the feet.
    """
    first, *others = pairwise(widths)
    layers = [Layer(*pair, rows=5 if tall and not i else 3) for i, pair in enumerate(others)]
    return nn.Sequential(Layer(*first, side, stride), *layers)


class Hourglass(nn.Module):
    """Each later chain of `down` halves the picture, and each width of `up` doubles it back."""

    def __init__(self, down: Sequence[nn.Sequential], up: Sequence[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList(down)
        coarsest, *beside = (list(level.children())[-1].shape[0] for level in down[::-1])
        self.narrow = nn.ModuleList(map(partial(Layer, side=1), [coarsest, *up], beside))
        self.blend = nn.ModuleList(map(Layer, beside, up))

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

    def __init__(self) -> None:
        super().__init__()
        down = [
            chain(FOLDED_PLANES, 32, 16, side=1, stride=1),
            chain(16, 32, 32, 32),
            chain(32, 64, 64, 64, tall=True),
            chain(64, 64, 64, tall=True),
        ]
        self.body = Hourglass(down, up=[64, 32, 16])
        self.head = nn.Conv2d(16, 8, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 2.0, 2.0, 2.0, 3.3, 0, 0, 0]))

    def forward(self, planes: Tensor) -> Tensor:
        cells: Tensor = self.head(self.body(planes)[0])
        return cells


class Cutter(nn.Module):
    """The logits of the mask, and four verdicts on the whole crop."""

    def __init__(self) -> None:
        super().__init__()
        down = [chain(PLANES, 16), chain(16, 32, 16), chain(16, 24, 32, 32), chain(32, 56, 56)]
        self.body = Hourglass(down, up=[32, 16, 16])
        self.mask = nn.Conv2d(16, 4, 1)
        self.judge = nn.Sequential(
            nn.Flatten(), nn.Linear(56 * 6 * 3, 48), nn.ReLU(), nn.Linear(48, 4)
        )

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        fine, coarse = self.body(planes)
        return functional.pixel_shuffle(self.mask(fine), 2), self.judge(coarse)
