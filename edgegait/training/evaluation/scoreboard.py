"""Scores as tables of text, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from edgegait.training.evaluation.results import Difference, Result
from edgegait.training.metrics import VIEW_TOLERANCE, Breakdown, Interval, Scores

# For each score: its name in full, and as a column's heading.
NAMES = {
    "ccr": ("CCR", "CCR"),
    "balanced_accuracy": ("Balanced accuracy", "Balanced"),
    "recall_female": ("Recall, women", "Women"),
    "recall_male": ("Recall, men", "Men"),
    "auc": ("AUC", "AUC"),
    "unknown": ("Answered unknown", "Unknown"),
    "answered_balanced_accuracy": ("Balanced, if answered", "If answered"),
    "view_accuracy": (f"Angle within {VIEW_TOLERANCE}°", "Angle"),
}


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


def figure(scores: Mapping[str, Any], name: str, *, interval: bool = True) -> str:
    if (score := scores[name]) is None:
        return "-"
    spread = f" ({score['low']:.2f}-{score['high']:.2f})" if interval else ""
    return f"{score['value']:.3f}{spread}"


def crowd(scores: Scores) -> str:
    women, men = scores["women"], scores["people"] - scores["women"]
    return (
        f"{scores['walks']:,} walks or sightings of {women:,} {'woman' if women == 1 else 'women'} "
        f"and {men:,} {'man' if men == 1 else 'men'}"
    )


def side_by_side(columns: Mapping[str, Scores]) -> Table:
    """A row for each score, and a column for each way of scoring the same walks."""
    rows = [
        [name, *(figure(scores, key) for scores in columns.values())]
        for key, (name, _) in NAMES.items()
    ]
    title = f"{crowd(next(iter(columns.values())))}, 95% intervals"
    return Table(title, ["", *columns], [row for row in rows if set(row[1:]) != {"-"}])


def tables(result: Result, *, narrow: bool) -> list[Table]:
    """The overall scores, then each site, condition and angle. `narrow` fits 80 columns."""
    modes = {"Angle given": result["angle_given"], "Angle estimated": result["angle_estimated"]}
    shown = {title: breakdown for title, breakdown in modes.items() if breakdown}
    overall = side_by_side({title: breakdown["all"] for title, breakdown in shown.items()})
    groups = [_groups(title, breakdown, narrow) for title, breakdown in shown.items()]
    paired = [_paired(result["difference"])] if result["difference"] else []
    return [overall, *paired, *groups]


def _paired(difference: Difference) -> Table:
    modes = {
        "Angle given": difference["angle_given"],
        "Angle estimated": difference["angle_estimated"],
    }
    shown = {title: gains for title, gains in modes.items() if gains}

    def cell(gain: Interval | None) -> str:
        return "{value:+.3f} ({low:+.2f} to {high:+.2f})".format(**gain) if gain else "-"

    rows = [
        [NAMES[key][0], *(cell(gains[key]) for gains in shown.values())]
        for key in difference["angle_estimated"]
    ]
    return Table(f"Gain over {difference['against']}, paired by person", ["", *shown], rows)


def _groups(title: str, breakdown: Breakdown, narrow: bool) -> Table:
    groups = [*breakdown["by_site"].items(), *breakdown["by_condition"].items()]
    groups += [(f"{view}°", scores) for view, scores in breakdown["by_view"].items()]
    keys = [key for key in NAMES if figure(breakdown["all"], key) != "-"]
    if narrow and "answered_balanced_accuracy" in keys:
        keys.remove("answered_balanced_accuracy")
    rows = [
        [
            name,
            *(figure(one, key, interval=not narrow or key == "balanced_accuracy") for key in keys),
        ]
        for name, one in groups
    ]
    return Table(title, ["", *(NAMES[key][1] for key in keys)], rows)


def comparisons(result: Result) -> list[str]:
    """The significance tests, as sentences."""
    return [
        f"{test['first']} against {test['second']}: t = {test['t']:.3f}, p = {test['p']:.4g}"
        for test in result["significance"]
    ]
