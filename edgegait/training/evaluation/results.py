"""A model's answers summed up as scores, in JSON values."""

import platform
import shlex
import sys
from importlib.metadata import distributions
from statistics import fmean
from typing import TypedDict

from edgegait.training import metrics
from edgegait.training.datasets import Dataset
from edgegait.training.evaluation import published
from edgegait.training.evaluation.outcomes import Outcome
from edgegait.training.metrics import Breakdown, CalibrationBin, Interval

THIS, PAPER, GAITSET = "this result", "the paper", "GaitSet"
PACKAGES = ("edgegait", "numpy", "opencv-python-headless", "av", "scipy", "xgboost", "xgboost-cpu")


class Difference(TypedDict):
    """This model's scores less those of the model named in `against`."""

    against: str
    angle_given: dict[str, Interval | None] | None
    angle_estimated: dict[str, Interval | None]


class Result(TypedDict):
    """`mean_ccr`, like the paper's, is the mean over angles, with the angle given if it can be."""

    subject: str
    protocol: str
    unseen: bool
    data: dict[str, object]
    angle_given: Breakdown | None
    angle_estimated: Breakdown
    mean_ccr: float
    comparable_with_paper: bool
    significance: list[dict[str, object]]
    difference: Difference | None
    calibration: list[CalibrationBin]
    block_importance: list[float]
    command: str
    seed: int
    versions: dict[str, str]


def summarise(
    outcome: Outcome,
    subject: str,
    protocol: str,
    dataset: Dataset,
    *,
    unseen: bool = True,
    seed: int = 0,
) -> Result:
    """`subject` and `protocol` say in words what was scored, and how."""
    samples = outcome.samples
    estimated = metrics.breakdown(samples, outcome.estimated, seed)
    given = outcome.given and metrics.breakdown(samples, outcome.given, seed)
    if given:
        groups = given["by_view"], given["by_condition"], given["by_site"]
        for scores in (given["all"], *(one for group in groups for one in group.values())):
            scores["view_accuracy"] = None
    by_view = (given or estimated)["by_view"]
    ccrs = {view: ccr["value"] for view, scores in by_view.items() if (ccr := scores["ccr"])}
    comparable = unseen and dataset.tested is not None and published.is_their_test_set(samples)
    rivals = {THIS: ccrs, PAPER: published.PAPER, GAITSET: published.GAITSET}
    pairs = [(THIS, PAPER), (THIS, GAITSET)] if comparable else []
    versions = {name: one.version for name in PACKAGES for one in distributions(name=name)}
    return Result(
        subject=subject,
        protocol=protocol,
        unseen=unseen,
        data=dataset.describe(),
        angle_given=given,
        angle_estimated=estimated,
        mean_ccr=round(fmean(ccrs.values()), 5),
        comparable_with_paper=comparable,
        significance=[
            published.significance(rivals, *pair)._asdict() for pair in (*pairs, (GAITSET, PAPER))
        ],
        difference=None,
        calibration=metrics.calibration(samples, outcome.estimated),
        block_importance=[round(share, 6) for share in outcome.importance],
        command=shlex.join(["edgegait", *sys.argv[1:]]),
        seed=seed,
        versions={"python": platform.python_version(), **versions},
    )


def compare(first: Outcome, second: Outcome, against: str, seed: int = 0) -> Difference:
    """Two outcomes on the same walks. `against` names the first."""
    samples = first.samples
    return Difference(
        against=against,
        angle_given=(
            metrics.difference(samples, first.given, second.given, seed)
            if first.given and second.given
            else None
        ),
        angle_estimated=metrics.difference(samples, first.estimated, second.estimated, seed),
    )
