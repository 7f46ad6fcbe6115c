"""Bar charts of a result or a comparison, drawn with OpenCV so that a base install can."""

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import cv2
import numpy as np

from edgegait.bench.results import Result, case_name, machine_name
from edgegait.bench.tables import figure, stage_names, times
from edgegait.frame import Pixels

WIDTH, MARGIN, ROW = 1400, 30, 28
BARS_LEFT, BARS_WIDTH = 470, 660
# Okabe and Ito's colours as BGR, which colour-blind viewers can tell apart.
COLOURS = (
    (178, 114, 0),
    (0, 159, 230),
    (115, 158, 0),
    (167, 121, 204),
    (233, 180, 86),
    (0, 94, 213),
    (130, 130, 130),
    (66, 228, 240),
    (0, 0, 0),
)


class Bar(NamedTuple):
    """`parts` are stacked, in the colours of the legend."""

    label: str
    parts: Sequence[float]
    note: str


class Chart(NamedTuple):
    title: str
    legend: Sequence[str]
    bars: Sequence[Bar]


def of_result(result: Result) -> Iterator[Chart]:
    if result["loops"]:
        stages, bars = stage_names(result["loops"]), []
        for loop in result["loops"]:
            parts = [loop["stages_ms"].get(stage, {}).get("mean", 0) for stage in stages]
            bars.append(Bar(case_name(loop), parts, f"{figure(sum(parts))} ms"))
        yield Chart(f"Mean time a frame: {machine_name(result)}", stages, bars)
    for peer, rows in itertools.groupby(result["peers"], itemgetter("peer")):
        bars = []
        for row in rows:
            note = f"{figure(row['peer_ms'])} ms, {times(row['ratio'])} ours"
            bars.append(Bar(row["on"], [row["ours_ms"]], f"{figure(row['ours_ms'])} ms"))
            bars.append(Bar("", [0, row["peer_ms"]], note))
        yield Chart("Mean CPU time a frame, one thread", ["edgegait", peer], bars)
    for row in result["runs"]:
        bar = Bar(row["on"], [row["peak_mb"]], f"{figure(row['peak_mb'])} MB")
        yield Chart(f"Peak memory of run, which starts in {figure(row['start_ms'])} ms", [], [bar])


def of_comparison(comparison: Result) -> Iterator[Chart]:
    legend = [f"{side}: {comparison[side]}" for side in ("first", "second")]
    for measure, rows in itertools.groupby(comparison["figures"], itemgetter("measure")):
        bars = []
        for row in rows:
            bars.append(Bar(row["case"], [row["first"] or 0], figure(row["first"])))
            bars.append(Bar("", [0, row["second"] or 0], figure(row["second"])))
        yield Chart(measure, legend, bars)


def as_png(charts: Iterator[Chart]) -> bytes:
    picture = np.vstack([_draw(chart) for chart in charts])
    return cv2.imencode(".png", picture)[1].tobytes()


def _draw(chart: Chart) -> Pixels:
    canvas = np.full((ROW * (len(chart.bars) + 4), WIDTH, 3), 255, np.uint8)
    _write(canvas, chart.title, MARGIN, ROW // 2, 0.75)
    left = MARGIN
    for name, colour in zip(chart.legend, itertools.cycle(COLOURS)):
        canvas[2 * ROW - 4 : 2 * ROW + 12, left : left + 16] = colour
        left = _write(canvas, name, left + 22, 2 * ROW - 10) + 24
    scale = BARS_WIDTH / max(sum(bar.parts) for bar in chart.bars)
    for top, bar in zip(itertools.count(3 * ROW, ROW), chart.bars):
        _write(canvas, bar.label[:48], MARGIN, top)
        edges = (BARS_LEFT + np.ceil(scale * np.cumsum([0, *bar.parts]))).astype(int).tolist()
        for (start, end), colour in zip(itertools.pairwise(edges), itertools.cycle(COLOURS)):
            canvas[top + 4 : top + ROW - 4, start:end] = colour
        _write(canvas, bar.note, edges[-1] + 8, top)
    return canvas


def _write(canvas: Pixels, text: str, left: int, top: int, scale: float = 0.55) -> int:
    """Returns where the text ends."""
    font, text = cv2.FONT_HERSHEY_SIMPLEX, text.encode(errors="replace").decode()
    cv2.putText(canvas, text, (left, top + ROW - 8), font, scale, (30, 30, 30), 1, cv2.LINE_AA)
    return left + cv2.getTextSize(text, font, scale, 1)[0][0]
