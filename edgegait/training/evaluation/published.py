"""The paper's results on OU-MVLP (its Table 4), and its significance test."""

from collections.abc import Mapping, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from scipy.stats import ttest_ind_from_stats

from edgegait.training.datasets.layouts import is_ou_mvlp_test_id
from edgegait.training.samples import Samples

TEST_PEOPLE = 5154
# A few people may have no label or no usable walk.
MIN_SHARE = 0.99
VIEWS = (0, 15, 30, 45, 60, 75, 90, 180, 195, 210, 225, 240, 255, 270)


def _by_view(*halves: Sequence[float]) -> dict[int, float]:
    return dict(zip(VIEWS, (round(ccr / 100, 4) for half in halves for ccr in half), strict=True))


PAPER = _by_view(
    (92.85, 94.7, 95.21, 95.35, 95.45, 96.09, 96.32),
    (94.45, 95.44, 95.92, 95.9, 95.41, 95.77, 95.7),
)
GAITSET = _by_view(
    (91.5, 93.0, 94.5, 94.6, 95.0, 94.9, 95.7),
    (93.0, 93.6, 94.9, 94.8, 94.4, 94.6, 94.9),
)


def is_their_test_set(samples: Samples) -> bool:
    """Whether these are the walks that the published figures were measured on."""
    people = set(samples.person.tolist())
    return (
        samples.origin == "ou-mvlp"
        and not samples.simulated
        and len(people) >= MIN_SHARE * TEST_PEOPLE
        and all(map(is_ou_mvlp_test_id, people))
        and set(samples.view.tolist()) == set(VIEWS)
    )


class Significance(NamedTuple):
    """A negative `t` says that the first method's mean CCR is the lower. `p` is two-tailed."""

    first: str
    second: str
    t: float
    p: float


def significance(ccrs: Mapping[str, Mapping[int, float]], first: str, second: str) -> Significance:
    """The unpaired t-test with pooled variance, on two methods' CCRs by angle."""
    one, other = (
        (mean(values), stdev(values), len(values))
        for values in (ccrs[first].values(), ccrs[second].values())
    )
    result = ttest_ind_from_stats(*one, *other, equal_var=True)
    return Significance(first, second, float(result.statistic), float(result.pvalue))
