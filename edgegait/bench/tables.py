"""A result, or a comparison of two, as tables for a person."""

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from edgegait.bench.results import Result, case_name, machine_name

_SPREAD = ("median", "p99", "worst")
_BUSY = 1.25


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str


def figure(value: float | None) -> str:
    """Three digits, and never an exponent."""
    if value is None:
        return "-"
    return f"{value:,.{3 if value < 1 else 2 if value < 10 else 1 if value < 100 else 0}f}"


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.{2 if ratio < 10 else 1}f}x"


def heading(result: Result) -> Iterator[str]:
    machine, before, after = result["machine"], result["before"], result["after"]
    governor = machine["governor"] or "none"
    yield f"{machine_name(result)}, {machine['cores']} cores, governor {governor}"
    yield ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    state = f"Load {before['load']:g} at the start"
    if before["celsius"] and after["celsius"]:
        state += f"; {before['celsius']:g} C, then {after['celsius']:g} C"
    if after["throttling"] is not None:
        state += f"; throttling: {', '.join(after['throttling']) or 'none'}"
    yield state
    if any(loop["wall_ms"]["mean"] > _BUSY * loop["cpu_ms"] for loop in result["loops"]):
        yield "Other programs interrupted this run: trust only the CPU times"


def of_result(result: Result) -> Iterator[Table]:
    if result["loops"]:
        yield from _loops({case_name(loop): loop for loop in result["loops"]})
    for subject, rows in itertools.groupby(result["peers"], itemgetter("on")):
        yield Table(
            ["ours", "ms", "peer", "ms", "ratio"],
            [_against_peer(row) for row in rows],
            f"Mean CPU time, one thread: {subject}",
        )
    for subject, rows in itertools.groupby(result["masks"], itemgetter("on")):
        scores = [[row["method"], figure(row["f_measure"])] for row in rows]
        yield Table(["masks of", "F-measure against the truth"], scores, subject)


def of_comparison(comparison: Result) -> Iterator[Table]:
    for measure, rows in itertools.groupby(comparison["figures"], itemgetter("measure")):
        cells = [
            [row["case"], figure(row["first"]), figure(row["second"]), times(row["ratio"])]
            for row in rows
        ]
        yield Table(["", "first", "second", "first / second"], cells, measure)


def _against_peer(row: dict[str, Any]) -> list[str]:
    ours, peer = figure(row["ours_ms"]), figure(row["peer_ms"])
    return [row["ours"], ours, row["peer"], peer, times(row["ratio"])]


def _loops(loops: dict[str, Any]) -> Iterator[Table]:
    yield Table(
        ["", "CPU", *_SPREAD, "fps", "core"],
        [
            [
                name,
                figure(loop["cpu_ms"]),
                *(figure(loop["wall_ms"][key]) for key in _SPREAD),
                figure(loop["fps"]),
                f"{loop['core_share']:.2%}",
            ]
            for name, loop in loops.items()
        ],
        "The whole loop: ms a frame, and the share of one core at 30 fps",
    )
    yield Table(
        ["", "latency", "worst", "core", "cold start", "peak MB"],
        [
            [
                name,
                figure(loop["live"]["latency_ms"]["median"]),
                figure(loop["live"]["latency_ms"]["worst"]),
                f"{loop['live']['core_share']:.2%}",
                figure(loop["live"]["cold_start_ms"]),
                figure(loop["live"]["peak_mb"]),
            ]
            for name, loop in loops.items()
        ],
        "Live at 30 fps in a new process: ms from capture to events",
    )
    for size, cases in itertools.groupby(loops.items(), lambda case: case[1]["size"]):
        stages = {name.partition(", ")[2]: loop["stages_ms"] for name, loop in cases}
        rows = [
            [stage, *(_microseconds(case[stage]) for case in stages.values())]
            for stage in next(iter(stages.values()))
        ]
        yield Table(["", *stages], rows, f"Stages at {size}: median / p99 / worst, µs")


def _microseconds(spread: dict[str, float]) -> str:
    return " / ".join(f"{1e3 * spread[key]:.0f}" for key in _SPREAD)
