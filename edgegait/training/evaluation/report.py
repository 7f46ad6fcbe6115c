"""One HTML page, with its plots inside it and no picture of anyone."""

import base64
import io
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from edgegait.energy import HEIGHT, WIDTH
from edgegait.files import atomic_path
from edgegait.training.evaluation import published, scoreboard
from edgegait.training.evaluation.results import Result

BLUE, ORANGE, GREY = "#1f66a8", "#d9730d", "#6b7280"


def write_report(results: Sequence[Result], path: Path) -> None:
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    text = page.render(results=results, section=_section)
    with atomic_path(path) as partial:
        partial.write_text(text, "utf-8", "replace")


def _section(result: Result) -> dict[str, object]:
    return {
        "tables": scoreboard.tables(result, narrow=False),
        "comparisons": scoreboard.comparisons(result),
        "by_angle": _plot(_by_angle, result, (10, 4)),
        "calibration": _plot(_calibration, result, (4.8, 4.4)) if result["calibration"] else None,
        "blocks": _plot(_blocks, result, (4.8, 4.4)),
    }


def _plot(draw: Callable[[Axes, Result], None], result: Result, size: tuple[float, float]) -> str:
    with rc_context(
        {"svg.hashsalt": "edgegait", "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(size, layout="constrained")
        draw(figure.add_subplot(), result)
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()


def _by_angle(axes: Axes, result: Result) -> None:
    for label, breakdown, colour, shift in (
        ("angle given", result["angle_given"], BLUE, -1),
        ("angle estimated", result["angle_estimated"], ORANGE, 1),
    ):
        if breakdown:
            points = [
                (view, ccr) for view, one in breakdown["by_view"].items() if (ccr := one["ccr"])
            ]
            views, values, low, high = np.array(
                [(view + shift, ccr["value"], ccr["low"], ccr["high"]) for view, ccr in points]
            ).T
            spread = (values - low, high - values)
            axes.errorbar(views, values, spread, fmt="o", color=colour, elinewidth=1, label=label)
    if result["comparable_with_paper"]:
        _published(axes)
    last = max(270, *result["angle_estimated"]["by_view"])
    axes.set(xlabel="Viewing angle (degrees)", ylabel="CCR", xticks=range(0, last + 1, 15))
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)


def _published(axes: Axes) -> None:
    # No angle between 90 and 180 was published, so no line is drawn across.
    views = np.insert(np.array(published.VIEWS, float), 7, np.nan)
    for label, ccrs, style, colour in (
        ("the paper, on OU-MVLP", published.PAPER, ".-", "black"),
        ("GaitSet, on OU-MVLP", published.GAITSET, ".--", GREY),
    ):
        values = np.insert(list(ccrs.values()), 7, np.nan)
        axes.plot(views, values, style, color=colour, linewidth=1, label=label)


def _calibration(axes: Axes, result: Result) -> None:
    said, found, walks = np.array(
        [(one["p_female"], one["share_female"], one["walks"]) for one in result["calibration"]]
    ).T
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    axes.plot(said, found, color=BLUE, linewidth=1)
    axes.scatter(said, found, 12 + 200 * walks / walks.max(), color=BLUE)
    axes.set(xlabel="p_female", ylabel="Share that were women's walks", aspect="equal")


def _blocks(axes: Axes, result: Result) -> None:
    shares = np.reshape(result["block_importance"], (HEIGHT // 8, WIDTH // 8)) * 100
    image = axes.imshow(shares, cmap="Blues", vmin=0, extent=(0, WIDTH, HEIGHT, 0))
    axes.figure.colorbar(image, label="Share of the trees' gain (%)")
    axes.add_patch(Ellipse((44, 9.5), 14, 17, fill=False, color=ORANGE))
    for xs, ys in (
        ([44, 44, 26], [18, 66, 126]),
        ([44, 62], [66, 126]),
        ([30, 44, 58], [64, 25, 64]),
    ):
        axes.plot(xs, ys, color=ORANGE, linewidth=1)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
