"""How wrong each network is on a batch of examples."""

import torch
from torch import Tensor
from torch.nn import functional

from edgegait.people.finder import CELL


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
