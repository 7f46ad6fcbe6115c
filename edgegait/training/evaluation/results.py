"""A model's answers summed up as scores, in JSON values."""

from statistics import fmean
from typing import TypedDict

from edgegait.training import metrics
from edgegait.training.evaluation import published
from edgegait.training.evaluation.outcomes import Outcome
from edgegait.training.metrics import Breakdown, CalibrationBin

THIS, PAPER, GAITSET = "this result", "the paper", "GaitSet"


class Result(TypedDict):
    """`mean_ccr`, like the paper's, is the mean over angles, with the angle given if it can be."""

    subject: str
    protocol: str
    unseen: bool
    data: dict[str, object]
    angle_given: Breakdown | None
    angle_estimated: Breakdown
    mean_ccr: float
    significance: list[dict[str, object]]
    calibration: list[CalibrationBin]
    block_importance: list[float]


def summarise(
    outcome: Outcome,
    subject: str,
    protocol: str,
    data: dict[str, object],
    *,
    unseen: bool = True,
    seed: int = 0,
) -> Result:
    """Every score, as JSON values. `subject` and `protocol` say in words what was scored, how."""
    samples = outcome.samples
    estimated = metrics.breakdown(samples, outcome.estimated, seed)
    given = outcome.given and metrics.breakdown(samples, outcome.given, seed)
    if given:
        for scores in (given["all"], *given["by_view"].values(), *given["by_condition"].values()):
            scores["view_accuracy"] = None
    by_view = (given or estimated)["by_view"]
    ccrs = {view: ccr["value"] for view, scores in by_view.items() if (ccr := scores["ccr"])}
    rivals = {THIS: ccrs, PAPER: published.PAPER, GAITSET: published.GAITSET}
    pairs = [(THIS, PAPER), (THIS, GAITSET)] if len(ccrs) > 1 else []
    return Result(
        subject=subject,
        protocol=protocol,
        unseen=unseen,
        data=data,
        angle_given=given,
        angle_estimated=estimated,
        mean_ccr=round(fmean(ccrs.values()), 5),
        significance=[
            published.significance(rivals, *pair)._asdict() for pair in (*pairs, (GAITSET, PAPER))
        ],
        calibration=metrics.calibration(samples, outcome.estimated),
        block_importance=[round(share, 6) for share in outcome.importance],
    )
